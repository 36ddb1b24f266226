package shared

import (
	"cmp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// ObjectRef names an object. It has no version and no UID, so it stays true across upgrades and restores.
type ObjectRef struct {
	// group is the API group, and is empty for the core group.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Group string `json:"group,omitempty"`

	// kind is the object's kind.
	// +kubebuilder:validation:MaxLength=63
	Kind string `json:"kind"`

	// namespace is empty for a cluster-scoped object.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Namespace string `json:"namespace,omitempty"`

	// name is the object's name.
	// +kubebuilder:validation:MaxLength=1024
	Name string `json:"name"`
}

// Identified is an object that knows its kind, such as an unstructured or a metadata-only one.
// +kubebuilder:object:generate=false
type Identified interface {
	metav1.Object
	GetObjectKind() schema.ObjectKind
}

// RefTo names obj.
func RefTo(obj Identified) ObjectRef {
	gvk := obj.GetObjectKind().GroupVersionKind()
	return ObjectRef{Group: gvk.Group, Kind: gvk.Kind, Namespace: obj.GetNamespace(), Name: obj.GetName()}
}

// GroupKind returns the object's group and kind.
func (r ObjectRef) GroupKind() schema.GroupKind {
	return schema.GroupKind{Group: r.Group, Kind: r.Kind}
}

// String gives the form "Deployment.apps/shop/web", with no namespace part for a cluster-scoped object.
// The owner mark stores it.
func (r ObjectRef) String() string {
	if r.Namespace == "" {
		return r.GroupKind().String() + "/" + r.Name
	}
	return r.GroupKind().String() + "/" + r.Namespace + "/" + r.Name
}

// Compare orders references by group, kind, namespace and name.
func (r ObjectRef) Compare(other ObjectRef) int {
	return cmp.Or(
		strings.Compare(r.Group, other.Group),
		strings.Compare(r.Kind, other.Kind),
		strings.Compare(r.Namespace, other.Namespace),
		strings.Compare(r.Name, other.Name),
	)
}
