package gitplan

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/manifest"
)

// scope says where the objects of a kind live.
type scope int

const (
	notServed scope = iota
	namespaced
	clusterWide
)

func scopeOf(served *kinds.Snapshot, gvk schema.GroupVersionKind) scope {
	switch kind, found := served.Lookup(gvk); {
	case !found:
		return notServed
	case kind.Namespaced:
		return namespaced
	}
	return clusterWide
}

// names says which objects a folder declares, and which it may have been meant to.
type names struct {
	read             *manifest.Result
	defaultNamespace string
	scopes           map[schema.GroupVersionKind]scope
	// first and second are the documents that declare an object.
	first, second map[shared.ObjectRef]*manifest.Document
	// tracks are those that declare a track.
	tracks []*manifest.Document
	// doubted holds, in lower case, the names of objects whose kind or namespace is unknown. "" is any name.
	doubted sets.Set[string]
}

func namesIn(track gittrackv1.Track, read *manifest.Result, served *kinds.Snapshot) *names {
	n := &names{
		read:             read,
		defaultNamespace: cmp.Or(track.GetNamespace(), track.TrackSpec().TargetNamespace),
		scopes:           map[schema.GroupVersionKind]scope{},
		first:            make(map[shared.ObjectRef]*manifest.Document, len(read.Documents)),
		second:           map[shared.ObjectRef]*manifest.Document{},
		doubted:          sets.New[string](),
	}
	for _, failure := range read.Failures {
		n.doubted.Insert(strings.ToLower(failure.Name))
	}
	for i := range read.Documents {
		document := &read.Documents[i]
		gvk := schema.FromAPIVersionAndKind(document.APIVersion, document.Kind)
		n.scopes[gvk] = scopeOf(served, gvk)
		ref := n.refTo(document)
		if n.first[ref] == nil {
			n.first[ref] = document
		} else if n.second[ref] == nil {
			n.second[ref] = document
		}
		if gvk.GroupVersion() == gittrackv1.GroupVersion {
			n.tracks = append(n.tracks, document)
		}
		if n.scopes[gvk] == notServed || n.scopes[gvk] == namespaced && ref.Namespace == "" {
			n.doubted.Insert(strings.ToLower(ref.Name))
		}
	}
	return n
}

func (n *names) refTo(document *manifest.Document) shared.ObjectRef {
	gvk := schema.FromAPIVersionAndKind(document.APIVersion, document.Kind)
	ref := shared.ObjectRef{Group: gvk.Group, Kind: gvk.Kind, Name: document.Name}
	if n.scopes[gvk] != clusterWide {
		ref.Namespace = cmp.Or(document.Namespace, n.defaultNamespace)
	}
	return ref
}

// Declares reports whether a document names the object, under any API version.
func (n *names) Declares(ref shared.ObjectRef) bool { return n.first[ref] != nil }

// Doubts reports whether a broken document, or one of a kind that is not served, may be meant for the object.
func (n *names) Doubts(ref shared.ObjectRef) bool {
	return n.doubted.Has("") || n.doubted.Has(strings.ToLower(ref.Name))
}

// Fits reports whether the declared kinds are still served, or not served, as they were.
func (n *names) Fits(served *kinds.Snapshot) bool {
	for gvk, known := range n.scopes {
		if scopeOf(served, gvk) != known {
			return false
		}
	}
	return true
}

// Kinds returns the kinds of the declared objects.
func (n *names) Kinds() sets.Set[schema.GroupKind] {
	declared := sets.New[schema.GroupKind]()
	for gvk := range n.scopes {
		declared.Insert(gvk.GroupKind())
	}
	return declared
}
