package match

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tenure-operator/tenure/internal/kinds"
)

// filter is one compiled "resources" entry.
type filter struct {
	path *field.Path

	kinds        []kinds.Kind
	limitsKinds  bool
	kindsInDoubt bool

	names, namespaces           globs
	annotations                 pairs
	selector, namespaceSelector *selector
}

func (f *filter) narrows() bool { return f.testsObject() || f.testsNamespace() }

func (f *filter) testsObject() bool {
	return len(f.names) > 0 || len(f.annotations) > 0 || f.selector != nil
}

func (f *filter) testsNamespace() bool { return len(f.namespaces) > 0 || f.namespaceSelector != nil }

// clause is filters that must all pass.
type clause []*filter

func (c clause) all(test func(*filter) bool) bool {
	return !slices.ContainsFunc(c, func(f *filter) bool { return !test(f) })
}

func (c clause) narrows() bool { return slices.ContainsFunc(c, (*filter).narrows) }

// narrowedBy reports whether the exclusions keep some objects of each of the clause's kinds.
func (c clause) narrowedBy(exclude []clause, scope string) bool {
	for _, kind := range c.kinds() {
		if !slices.ContainsFunc(exclude, func(excluded clause) bool { return excluded.reaches(kind, scope) }) {
			return false
		}
	}
	return slices.ContainsFunc(exclude, clause.narrows)
}

// reaches reports whether an exclusion can cover any object of a kind. scope is the policy's namespace, if it has one.
func (c clause) reaches(kind kinds.Kind, scope string) bool {
	inAnyNamespace := scope == "" && (kind.Namespaced || kind.GroupKind() == kinds.Namespace.GroupKind())
	return c.mayHaveKind(kind.GroupKind()) && (inAnyNamespace || c.hasNamespace(scope))
}

func (c clause) selectsNamespaces() bool {
	return slices.ContainsFunc(c, func(f *filter) bool { return f.namespaceSelector != nil })
}

func (f *filter) hasKind(kind schema.GroupKind) bool {
	return !f.limitsKinds || slices.ContainsFunc(f.kinds, func(k kinds.Kind) bool { return k.GroupKind() == kind })
}

func (c clause) hasKind(kind schema.GroupKind) bool {
	return c.all(func(f *filter) bool { return f.hasKind(kind) })
}

// mayHaveKind is the test for an exclusion: a kind that was not resolved could have meant any.
func (c clause) mayHaveKind(kind schema.GroupKind) bool {
	return c.all(func(f *filter) bool { return f.kindsInDoubt || f.hasKind(kind) })
}

// hasNamespace tests a namespace's name. An object in no namespace fails every test of one.
func (c clause) hasNamespace(name string) bool {
	return c.all(func(f *filter) bool { return !f.testsNamespace() || name != "" && f.namespaces.admit(name) })
}

func (c clause) spellsOutNamespace(name string) bool {
	return slices.ContainsFunc(c, func(f *filter) bool { return slices.Contains(f.namespaces, glob(name)) })
}

func (c clause) hasNamespaceLabels(set map[string]string) bool {
	return c.all(func(f *filter) bool { return f.namespaceSelector.matches(set) })
}

func (c clause) hasMetadata(obj metav1.Object) bool {
	return c.all(func(f *filter) bool {
		return f.names.admit(obj.GetName()) && f.selector.matches(obj.GetLabels()) && f.annotations.foundIn(obj.GetAnnotations())
	})
}
