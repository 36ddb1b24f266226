package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Match selects objects by either any or all of a list of filters.
//
// +kubebuilder:pruning:PreserveUnknownFields
type Match struct {
	// any selects an object that passes at least one filter.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	Any []Filter `json:"any,omitempty"`
	// all selects an object that passes every filter.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	All []Filter `json:"all,omitempty"`
}

// Filter is one entry of a Match.
//
// +kubebuilder:pruning:PreserveUnknownFields
type Filter struct {
	// resources describes the objects that pass.
	Resources Resources `json:"resources"`
}

// Resources describes objects. An object must meet every field that is given. In a glob, "*" stands for any
// text and "?" for one character.
//
// +kubebuilder:pruning:PreserveUnknownFields
type Resources struct {
	// kinds are spelt as for Kyverno ("Pod", "apps/v1/Deployment") or kubectl ("deploy", "jobs.batch").
	// +optional
	// +nullable
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=384
	Kinds []string `json:"kinds,omitempty"`
	// names are globs, one of which the object's name must match.
	// +optional
	// +nullable
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=253
	Names []string `json:"names,omitempty"`
	// namespaces are globs, one of which the object's namespace must match. For a Namespace, that is its name.
	// +optional
	// +nullable
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=63
	Namespaces []string `json:"namespaces,omitempty"`
	// annotations must all be on the object. Keys and values are globs.
	// +optional
	// +nullable
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	// +kubebuilder:validation:MaxProperties=64
	Annotations map[string]string `json:"annotations,omitempty"`
	// selector tests the object's labels.
	// +optional
	// +nullable
	Selector *Selector `json:"selector,omitempty"`
	// namespaceSelector tests the labels of the object's namespace. For a Namespace, those are its own.
	// +optional
	// +nullable
	NamespaceSelector *Selector `json:"namespaceSelector,omitempty"`
}

// Selector is a label selector that allows globs in matchLabels.
//
// +kubebuilder:pruning:PreserveUnknownFields
// +structType=atomic
type Selector struct {
	// matchLabels must all be present. Keys and values are globs.
	// +optional
	// +nullable
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	// +kubebuilder:validation:MaxProperties=64
	MatchLabels map[string]string `json:"matchLabels,omitempty"`
	// matchExpressions must all hold.
	// +optional
	// +nullable
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	MatchExpressions []Requirement `json:"matchExpressions,omitempty"`
}

// Requirement is a test of one label.
//
// +kubebuilder:pruning:PreserveUnknownFields
type Requirement struct {
	// key is the label's name.
	// +kubebuilder:validation:MaxLength=317
	Key string `json:"key"`
	// operator relates the label to values.
	// +kubebuilder:validation:Enum=In;NotIn;Exists;DoesNotExist
	Operator metav1.LabelSelectorOperator `json:"operator"`
	// values are needed for In and NotIn, and not allowed otherwise.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=63
	Values []string `json:"values,omitempty"`
}
