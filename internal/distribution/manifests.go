package distribution

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/apply"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/ownership"
	"github.com/tenure-operator/tenure/internal/status"
)

var (
	// Kind is the kind of a distribution.
	Kind = installer.GroupVersion.WithKind("Distribution").GroupKind()
	// RoleBinding is the one kind of copy that has no source.
	RoleBinding = rbacv1.SchemeGroupVersion.WithKind("RoleBinding")
	// CopyKinds lists the kinds that a distribution makes.
	CopyKinds = []schema.GroupVersionKind{kinds.Secret, kinds.ConfigMap, RoleBinding}
)

// steeringPrefixes start the keys that would have a copy deleted, or copied on, by Tenure or a tool like it.
var steeringPrefixes = []string{
	shared.MarkPrefix, "reflector.v1.k8s.emberstack.com/", "replicator.v1.mittwald.de/", "applyset.kubernetes.io/", "kapp.k14s.io/", "helm.sh/hook",
}

// Owner names the distribution as the owner of its copies.
func Owner(d *installer.Distribution) shared.ObjectRef {
	return shared.ObjectRef{Group: Kind.Group, Kind: Kind.Kind, Namespace: d.Namespace, Name: d.Name}
}

// Sources names the objects that the distribution copies.
func Sources(d *installer.Distribution) []shared.ObjectRef {
	var refs []shared.ObjectRef
	for _, source := range d.Spec.Secrets {
		refs = append(refs, shared.ObjectRef{Kind: kinds.Secret.Kind, Namespace: d.Namespace, Name: source.Name})
	}
	for _, source := range d.Spec.ConfigMaps {
		refs = append(refs, shared.ObjectRef{Kind: kinds.ConfigMap.Kind, Namespace: d.Namespace, Name: source.Name})
	}
	return refs
}

// Declared names what each target is to have, with no namespace.
func Declared(d *installer.Distribution) []shared.ObjectRef {
	refs := Sources(d)
	for i := range refs {
		refs[i].Namespace = ""
	}
	for _, binding := range d.Spec.RoleBindings {
		refs = append(refs, bindingRef(binding))
	}
	return refs
}

func bindingRef(binding installer.RoleBinding) shared.ObjectRef {
	return shared.ObjectRef{Group: RoleBinding.Group, Kind: RoleBinding.Kind, Name: binding.Name}
}

// refusal says why an object may not be a source, or returns nil.
func refusal(source *unstructured.Unstructured) error {
	if source.Object["type"] == string(corev1.SecretTypeServiceAccountToken) {
		return status.Stalled(installer.ReasonSourceRefused, "it is a service account's token, which is never copied: bind that account with spec.roleBindings instead")
	}
	if owner, owned := ownership.Claimant(source); owned && owner.GroupKind() == Kind {
		return status.Stalled(installer.ReasonSourceRefused, "it is a copy, and copies of copies could form a loop: add these targets to %s instead", owner)
	}
	return nil
}

func copyOf(source *unstructured.Unstructured, spec *installer.DistributionSpec) (apply.Manifest, error) {
	body := &unstructured.Unstructured{Object: map[string]any{}}
	for _, field := range []string{"apiVersion", "kind", "type", "immutable", "data", "binaryData"} {
		if value, present := source.Object[field]; present {
			body.Object[field] = value
		}
	}
	body.SetName(source.GetName())
	body.SetLabels(chosen(source.GetLabels(), spec.CopyLabels))
	body.SetAnnotations(chosen(source.GetAnnotations(), spec.CopyAnnotations))
	return manifestOf(body)
}

// chosen returns those of a source's labels or annotations that are asked for, or nil if there are none.
func chosen(marks map[string]string, asked []string) map[string]string {
	all := slices.Contains(asked, installer.AllKeys)
	maps.DeleteFunc(marks, func(key, value string) bool { return !slices.Contains(asked, key) && (!all || steers(key, value)) })
	if len(marks) == 0 {
		return nil
	}
	return marks
}

func steers(key, value string) bool {
	return ownership.IsTrackingMark(key) || ownership.KeptBy(&metav1.ObjectMeta{Labels: map[string]string{key: value}}) != "" ||
		slices.ContainsFunc(steeringPrefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}

func bindingOf(declared installer.RoleBinding) (apply.Manifest, error) {
	binding := &rbacv1.RoleBinding{Name: declared.Name, RoleRef: declared.RoleRef, Subjects: declared.Subjects}
	binding.RoleRef.APIGroup = rbacv1.GroupName
	binding.SetGroupVersionKind(RoleBinding)
	return manifestOf(binding)
}

func manifestOf(body metav1.Object) (apply.Manifest, error) {
	encoded, err := json.Marshal(body)
	if err != nil {
		return apply.Manifest{}, fmt.Errorf("encoding its copy: %w", err)
	}
	manifest, err := apply.Parse(encoded)
	manifest.Strategy = apply.StrategyRecreate
	return manifest, err
}
