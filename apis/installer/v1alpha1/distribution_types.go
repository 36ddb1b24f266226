package v1alpha1

import (
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/tenure-operator/tenure/apis/shared"
)

// AllKeys stands, in copyLabels or copyAnnotations, for every key that does not steer Tenure or a tool like it.
const AllKeys = "*"

// Condition reasons of a Distribution.
const (
	// ReasonDistributed means that every target has every copy.
	ReasonDistributed = "Distributed"
	// ReasonSourceNotFound means that a source does not exist. Its copies stay as they are.
	ReasonSourceNotFound = "SourceNotFound"
	// ReasonSourceRefused means that a source is a service account's token, or is itself a copy.
	ReasonSourceRefused = "SourceRefused"
	// ReasonNamespaceNotFound means that a listed namespace does not exist.
	ReasonNamespaceNotFound = "NamespaceNotFound"
	// ReasonCopyContested means that something keeps changing a copy, so that its repairs are slowed.
	ReasonCopyContested = "Contested"
	// ReasonCopyTerminating means that a finalizer holds a deleted copy, which is made again once it is gone.
	ReasonCopyTerminating = "Terminating"
)

// DistributionSpec says what to keep in which namespaces.
type DistributionSpec struct {
	shared.Account `json:",inline"`

	// targetNamespaces names namespaces that get copies. One that is missing makes Ready false.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=5000
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=63
	TargetNamespaces []string `json:"targetNamespaces,omitempty"`

	// namespaceSelector adds every namespace that its matchLabels and matchExpressions select, and {} selects
	// all. The account must be allowed to list namespaces.
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	// +structType=atomic
	NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector,omitempty"`

	// secrets are the Secrets to copy from the distribution's own namespace.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=100
	Secrets []Source `json:"secrets,omitempty"`

	// configMaps are the ConfigMaps to copy from the distribution's own namespace.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=100
	ConfigMaps []Source `json:"configMaps,omitempty"`

	// roleBindings are made in every target, the distribution's own namespace too if it is one.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=100
	RoleBindings []RoleBinding `json:"roleBindings,omitempty"`

	// copyLabels lists the labels that copies take from their sources. They take no others. "*" stands for
	// all but those by which Tenure, Argo CD, Flux, Helm and the like track or keep an object.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=317
	CopyLabels []string `json:"copyLabels,omitempty"`

	// copyAnnotations does the same for annotations.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=317
	CopyAnnotations []string `json:"copyAnnotations,omitempty"`

	// adopt takes over, in place, an object that has a copy's name. Without it, that is a conflict.
	// +optional
	Adopt bool `json:"adopt,omitempty"`

	// maxDeletions, a count or a percentage of the copies, holds any larger withdrawal for approval. Without
	// it, a withdrawal is held if it would take every copy, or more than half and at least five.
	// +optional
	// +kubebuilder:validation:XIntOrString
	MaxDeletions *intstr.IntOrString `json:"maxDeletions,omitempty"`

	// suspend stops copying, repair and withdrawal. Deleting the distribution still removes its copies.
	// +optional
	Suspend bool `json:"suspend,omitempty"`
}

// Source names a Secret or a ConfigMap.
type Source struct {
	// name is the name of the source, and of its copies.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
}

// RoleBinding describes the binding that each target gets.
type RoleBinding struct {
	// name is the binding's name.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`

	// roleRef names a ClusterRole, or a Role that each target has. A change makes the bindings anew.
	RoleRef rbacv1.RoleRef `json:"roleRef"`

	// subjects get the role. A service account with no namespace is the one of that name in each target.
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=256
	Subjects []rbacv1.Subject `json:"subjects"`
}

// DistributionStatus says how the copies stand.
type DistributionStatus struct {
	shared.Status `json:",inline"`

	// targets counts the namespaces that are to have copies, but for missing and terminating ones.
	// +optional
	Targets int32 `json:"targets"`

	// copies counts the copies that they are to have.
	// +optional
	Copies int32 `json:"copies"`

	// synced counts those that are equal to their source.
	// +optional
	Synced int32 `json:"synced"`

	// missingNamespaces names the listed namespaces that do not exist.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=5000
	// +kubebuilder:validation:items:MaxLength=63
	MissingNamespaces []string `json:"missingNamespaces,omitempty"`

	// failures gives the first of the sources that cannot be used, and of the copies that cannot be made or removed.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=20
	Failures []shared.Finding `json:"failures,omitempty"`

	// spared gives the first of the copies that are no longer wanted, and that a keep mark protects.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=20
	Spared []shared.Finding `json:"spared,omitempty"`

	// held describes a withdrawal that waits for approval.
	// +optional
	Held *shared.Hold `json:"held,omitempty"`

	// withdrawalBase is how many copies there were when a withdrawal could not be judged. That withdrawal is
	// measured against it, so that copies made since do not make it look smaller.
	// +optional
	WithdrawalBase *int32 `json:"withdrawalBase,omitempty"`
}

// Distribution keeps Secrets, ConfigMaps and RoleBindings in other namespaces.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=tenure,shortName=dist
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Targets",type=integer,JSONPath=`.status.targets`
// +kubebuilder:printcolumn:name="Copies",type=integer,JSONPath=`.status.copies`
// +kubebuilder:printcolumn:name="Synced",type=integer,JSONPath=`.status.synced`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Distribution struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec says what to keep where.
	Spec DistributionSpec `json:"spec"`

	// status says how the copies stand.
	// +optional
	// +kubebuilder:default={observedGeneration:-1}
	Status DistributionStatus `json:"status,omitzero"`
}

// SharedStatus implements shared.Resource.
func (d *Distribution) SharedStatus() *shared.Status { return &d.Status.Status }

// DistributionList is a list of Distributions.
//
// +kubebuilder:object:root=true
type DistributionList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Distribution `json:"items"`
}

func init() { register(&Distribution{}, &DistributionList{}) }
