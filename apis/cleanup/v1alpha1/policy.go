package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tenure-operator/tenure/apis/shared"
)

// Policy is a CleanupPolicy or a ClusterCleanupPolicy. Only the first has a namespace.
// +kubebuilder:object:generate=false
type Policy interface {
	shared.Resource
	// PolicySpec returns the spec, for reading and writing.
	PolicySpec() *CleanupPolicySpec
	// PolicyStatus returns the status, for reading and writing.
	PolicyStatus() *CleanupPolicyStatus
}

// CleanupPolicy deletes matching objects in its own namespace, on a schedule.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=cleanup,categories=tenure
// +kubebuilder:subresource:status
// +kubebuilder:pruning:PreserveUnknownFields
// +kubebuilder:printcolumn:name="Schedule",type=string,JSONPath=".spec.schedule"
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=".status.conditions[?(@.type==\"Ready\")].status"
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=".status.conditions[?(@.type==\"Ready\")].reason"
// +kubebuilder:printcolumn:name="Deleted",type=integer,JSONPath=".status.lastRun.deleted"
// +kubebuilder:printcolumn:name="Last run",type=date,JSONPath=".status.lastExecutionTime"
// +kubebuilder:printcolumn:name="Next run",type=string,JSONPath=".status.nextExecutionTime"
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=".metadata.creationTimestamp"
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=".status.conditions[?(@.type==\"Ready\")].message"
type CleanupPolicy struct {
	metav1.TypeMeta `json:",inline"`
	// metadata is the standard object metadata.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec says what to delete, and when.
	Spec CleanupPolicySpec `json:"spec"`
	// status reports the last run and the next.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status CleanupPolicyStatus `json:"status,omitzero"`
}

// PolicySpec implements Policy.
func (p *CleanupPolicy) PolicySpec() *CleanupPolicySpec { return &p.Spec }

// PolicyStatus implements Policy.
func (p *CleanupPolicy) PolicyStatus() *CleanupPolicyStatus { return &p.Status }

// SharedStatus implements shared.Resource.
func (p *CleanupPolicy) SharedStatus() *shared.Status { return &p.Status.Status }

// CleanupPolicyList is a list of CleanupPolicy.
//
// +kubebuilder:object:root=true
type CleanupPolicyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []CleanupPolicy `json:"items"`
}

// ClusterCleanupPolicy deletes matching objects anywhere in the cluster, on a schedule.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName=clustercleanup,categories=tenure
// +kubebuilder:subresource:status
// +kubebuilder:pruning:PreserveUnknownFields
// +kubebuilder:printcolumn:name="Schedule",type=string,JSONPath=".spec.schedule"
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=".status.conditions[?(@.type==\"Ready\")].status"
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=".status.conditions[?(@.type==\"Ready\")].reason"
// +kubebuilder:printcolumn:name="Deleted",type=integer,JSONPath=".status.lastRun.deleted"
// +kubebuilder:printcolumn:name="Last run",type=date,JSONPath=".status.lastExecutionTime"
// +kubebuilder:printcolumn:name="Next run",type=string,JSONPath=".status.nextExecutionTime"
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=".metadata.creationTimestamp"
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=".status.conditions[?(@.type==\"Ready\")].message"
type ClusterCleanupPolicy struct {
	metav1.TypeMeta `json:",inline"`
	// metadata is the standard object metadata.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec says what to delete, and when.
	Spec CleanupPolicySpec `json:"spec"`
	// status reports the last run and the next.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status CleanupPolicyStatus `json:"status,omitzero"`
}

// PolicySpec implements Policy.
func (p *ClusterCleanupPolicy) PolicySpec() *CleanupPolicySpec { return &p.Spec }

// PolicyStatus implements Policy.
func (p *ClusterCleanupPolicy) PolicyStatus() *CleanupPolicyStatus { return &p.Status }

// SharedStatus implements shared.Resource.
func (p *ClusterCleanupPolicy) SharedStatus() *shared.Status { return &p.Status.Status }

// ClusterCleanupPolicyList is a list of ClusterCleanupPolicy.
//
// +kubebuilder:object:root=true
type ClusterCleanupPolicyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ClusterCleanupPolicy `json:"items"`
}
