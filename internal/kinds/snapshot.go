// Package kinds knows which kinds the cluster serves, and notices when that changes.
package kinds

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Kinds that Tenure treats specially.
var (
	Namespace      = schema.GroupVersionKind{Version: "v1", Kind: "Namespace"}
	Secret         = schema.GroupVersionKind{Version: "v1", Kind: "Secret"}
	ConfigMap      = schema.GroupVersionKind{Version: "v1", Kind: "ConfigMap"}
	ServiceAccount = schema.GroupVersionKind{Version: "v1", Kind: "ServiceAccount"}
	CRD            = schema.GroupVersionKind{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition"}
	APIService     = schema.GroupVersionKind{Group: "apiregistration.k8s.io", Version: "v1", Kind: "APIService"}
)

// Kind is one version of a kind that the cluster serves.
type Kind struct {
	schema.GroupVersionKind
	Plural     string
	Singular   string
	ShortNames []string
	Namespaced bool
	Verbs      []string
	// HasStatus is true if the kind has the status subresource.
	HasStatus bool
}

// Resource returns the kind's address in the API.
func (k Kind) Resource() schema.GroupVersionResource {
	return k.GroupVersion().WithResource(k.Plural)
}

// Supports reports whether the kind has all of the verbs.
func (k Kind) Supports(verbs ...string) bool {
	return !slices.ContainsFunc(verbs, func(verb string) bool { return !slices.Contains(k.Verbs, verb) })
}

// Snapshot is what the cluster served at one moment. It never changes.
type Snapshot struct {
	// All has each kind once, at its preferred version, ordered by group and kind.
	All []Kind
	// Unavailable names the API groups that did not answer, and whose kinds may be missing.
	Unavailable []string

	versions  map[schema.GroupVersionKind]Kind
	preferred map[schema.GroupKind]Kind
}

// NewSnapshot builds a Snapshot from the answers of discovery.
func NewSnapshot(groups []*metav1.APIGroup, lists []*metav1.APIResourceList, unavailable []string) *Snapshot {
	s := &Snapshot{
		Unavailable: slices.Compact(slices.Sorted(slices.Values(unavailable))),
		versions:    map[schema.GroupVersionKind]Kind{},
		preferred:   map[schema.GroupKind]Kind{},
	}
	resources := map[string][]metav1.APIResource{}
	for _, list := range lists {
		resources[list.GroupVersion] = list.APIResources
	}
	for _, group := range groups {
		for _, version := range slices.Concat([]metav1.GroupVersionForDiscovery{group.PreferredVersion}, group.Versions) {
			listed := resources[version.GroupVersion]
			for _, resource := range listed {
				hasStatus := slices.ContainsFunc(listed, func(other metav1.APIResource) bool { return other.Name == resource.Name+"/status" })
				s.add(schema.GroupVersion{Group: group.Name, Version: version.Version}, resource, hasStatus)
			}
		}
	}
	slices.SortFunc(s.All, func(a, b Kind) int {
		return cmp.Or(strings.Compare(a.Group, b.Group), strings.Compare(a.Kind, b.Kind))
	})
	return s
}

func (s *Snapshot) add(version schema.GroupVersion, resource metav1.APIResource, hasStatus bool) {
	if strings.Contains(resource.Name, "/") {
		return
	}
	kind := Kind{
		GroupVersionKind: version.WithKind(resource.Kind),
		Plural:           resource.Name,
		Singular:         resource.SingularName,
		ShortNames:       resource.ShortNames,
		Namespaced:       resource.Namespaced,
		Verbs:            resource.Verbs,
		HasStatus:        hasStatus,
	}
	s.versions[kind.GroupVersionKind] = kind
	if _, known := s.preferred[kind.GroupKind()]; !known {
		s.preferred[kind.GroupKind()] = kind
		s.All = append(s.All, kind)
	}
}

// Lookup finds a kind at one version. Unlike a REST mapper, it takes only the exact spelling.
func (s *Snapshot) Lookup(gvk schema.GroupVersionKind) (Kind, bool) {
	kind, found := s.versions[gvk]
	return kind, found
}

// Preferred finds a kind at its preferred version.
func (s *Snapshot) Preferred(gk schema.GroupKind) (Kind, bool) {
	kind, found := s.preferred[gk]
	return kind, found
}

// Stored returns the kinds whose objects can be listed and deleted, each once. Events are served under two
// groups, and are given under the core one.
func (s *Snapshot) Stored() []Kind {
	return slices.DeleteFunc(slices.Clone(s.All), func(k Kind) bool {
		return !k.Supports("list", "delete") || k.Group == "events.k8s.io"
	})
}
