package match

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/ownership"
)

const (
	// fewNamespaces is the most that are listed one by one. For more, one list across the cluster is cheaper.
	fewNamespaces = 16
	// bodyPage is smaller than a page of metadata, since a decoded body takes many times its size.
	bodyPage = 200
)

// Found is the result of a scan.
type Found struct {
	// Selected are the objects that the policy takes, each once.
	Selected []Selected
	// Doubted are those that could not be judged.
	Doubted []Doubted
	// Unread are the lists that failed.
	Unread []Unread
	// Read counts the lists that did not.
	Read int
}

// Selected is an object, with only its marks, and the first time at which the policy takes it.
type Selected struct {
	Object *objects.Metadata
	At     time.Time
}

// Doubted is an object, and why it could not be judged.
type Doubted struct {
	Object shared.ObjectRef
	Err    error
}

// Unread is a list that failed. Its namespace is empty if it was across the cluster.
type Unread struct {
	Kind      schema.GroupKind
	Namespace string
	Err       error
}

// Scan judges, as Judge does, every object that the policy could select. The API server does as much of the
// filtering as it can. Of the objects that do not match, no more than a page is in memory at a time.
func (m *Matcher) Scan(ctx context.Context, cluster *Cluster, times ...time.Time) (Found, error) {
	s := &scan{Matcher: m, cluster: cluster, times: times, seen: sets.New[types.UID]()}
	if m.scope == "" && slices.ContainsFunc(slices.Concat(m.include, m.exclude), clause.selectsNamespaces) {
		cluster.listNamespaces(ctx)
	}
	for _, included := range m.include {
		for _, kind := range included.kinds() {
			s.search(ctx, included, kind)
		}
	}
	return s.found, context.Cause(ctx)
}

type scan struct {
	*Matcher

	cluster *Cluster
	times   []time.Time
	seen    sets.Set[types.UID]
	found   Found
}

func (s *scan) search(ctx context.Context, c clause, kind kinds.Kind) {
	if s.scope != "" || !kind.Namespaced {
		s.record(kind, s.scope, s.list(ctx, c, kind, s.scope))
		return
	}

	var namespaces []string
	known := false
	if slices.ContainsFunc(c, (*filter).testsNamespace) {
		namespaces, known = s.namespaces(ctx, c, kind)
	}
	if !known || len(namespaces) > fewNamespaces {
		err := s.list(ctx, c, kind, metav1.NamespaceAll)
		if !apierrors.IsForbidden(err) {
			s.record(kind, metav1.NamespaceAll, err)
			return
		}
		// The account may still have rights in some namespaces.
		if namespaces, known = s.namespaces(ctx, c, kind); !known {
			if namespaces = s.worthListing(c, kind, s.cluster.candidates(ctx)); len(namespaces) == 0 {
				s.record(kind, metav1.NamespaceAll, err)
			}
		}
	}
	for _, namespace := range namespaces {
		s.record(kind, namespace, s.list(ctx, c, kind, namespace))
	}
}

// namespaces returns where a clause can find a kind, if the spec or the account's rights let that be known.
func (s *scan) namespaces(ctx context.Context, c clause, kind kinds.Kind) ([]string, bool) {
	if i := slices.IndexFunc(c, func(f *filter) bool { return f.namespaces.exact() }); i >= 0 {
		var names []string
		for _, name := range c[i].namespaces {
			names = append(names, string(name))
		}
		return s.worthListing(c, kind, names), true
	}
	all := s.cluster.listNamespaces(ctx)
	names := slices.DeleteFunc(slices.Collect(maps.Keys(all)), func(name string) bool { return !c.hasNamespaceLabels(all[name]) })
	return s.worthListing(c, kind, names), all != nil
}

// worthListing leaves out the namespaces that the clause does not reach, and those that are excluded whole.
func (s *scan) worthListing(c clause, kind kinds.Kind, names []string) []string {
	return slices.DeleteFunc(sets.List(sets.New(names...)), func(name string) bool {
		return !s.reaches(s.cluster, c, name) || slices.ContainsFunc(s.exclude, func(excluded clause) bool {
			return excluded.mayHaveKind(kind.GroupKind()) && excluded.hasNamespace(name) &&
				!excluded.selectsNamespaces() && !slices.ContainsFunc(excluded, (*filter).testsObject)
		})
	})
}

func (s *scan) record(kind kinds.Kind, namespace string, err error) {
	switch {
	case err == nil:
		s.found.Read++
	case !slices.ContainsFunc(s.found.Unread, func(u Unread) bool { return u.Namespace == namespace && u.Kind == kind.GroupKind() }):
		s.found.Unread = append(s.found.Unread, Unread{Kind: kind.GroupKind(), Namespace: namespace, Err: err})
	}
}

func (s *scan) list(ctx context.Context, c clause, kind kinds.Kind, namespace string) error {
	options := append(c.serverFilters(), client.InNamespace(namespace))
	if s.NeedsBody() {
		return judgeAll(ctx, s, objects.List(ctx, s.cluster.Reader, kind.GroupVersionKind, append(options, client.Limit(bodyPage))...))
	}
	return judgeAll(ctx, s, objects.ListMetadata(ctx, s.cluster.Reader, kind.GroupVersionKind, options...))
}

// judgeAll selects nothing from a list that breaks off: a part of it could pass a limit that the whole is over.
func judgeAll[T client.Object](ctx context.Context, s *scan, list iter.Seq2[T, error]) error {
	earlier := len(s.found.Selected)
	for obj, err := range list {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			for _, selected := range s.found.Selected[earlier:] {
				s.seen.Delete(selected.Object.UID)
			}
			s.found.Selected = s.found.Selected[:earlier]
			return err
		}
		if s.seen.Has(obj.GetUID()) {
			continue
		}
		switch verdict, err := s.Judge(ctx, s.cluster, obj, s.times...); {
		case err != nil:
			s.found.Doubted = append(s.found.Doubted, Doubted{Object: shared.RefTo(obj), Err: err})
		case verdict.Selected:
			s.found.Selected = append(s.found.Selected, Selected{Object: ownership.OnlyMarks(obj), At: verdict.At})
		default:
			continue
		}
		s.seen.Insert(obj.GetUID())
	}
	return nil
}

// kinds returns those that every filter allows, each once.
func (c clause) kinds() []kinds.Kind {
	var allowed []kinds.Kind
	seen := sets.New[schema.GroupKind]()
	for _, f := range c {
		for _, kind := range f.kinds {
			if gk := kind.GroupKind(); c.hasKind(gk) && !seen.Has(gk) {
				seen.Insert(gk)
				allowed = append(allowed, kind)
			}
		}
	}
	return allowed
}

// serverFilters never leave out an object that passes the clause.
func (c clause) serverFilters() []client.ListOption {
	var options []client.ListOption
	wanted := labels.NewSelector()
	for _, f := range c {
		if f.selector != nil {
			requirements, _ := f.selector.plain.Requirements()
			wanted = wanted.Add(requirements...)
		}
		if len(f.names) == 1 && f.names.exact() {
			options = append(options, client.MatchingFields{metav1.ObjectNameField: string(f.names[0])})
		}
	}
	return append(options, client.MatchingLabelsSelector{Selector: wanted})
}
