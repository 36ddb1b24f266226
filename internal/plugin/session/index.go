package session

import (
	"context"
	"maps"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/agent"
	"github.com/tenure-operator/tenure/internal/apply"
	"github.com/tenure-operator/tenure/internal/distribution"
	"github.com/tenure-operator/tenure/internal/gitplan"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/ownership"
	"github.com/tenure-operator/tenure/internal/resources"
)

// index is an apply.Index of one owner's objects. Where the operator watches a kind, it lists it once.
type index struct {
	served    *kinds.Snapshot
	label     string
	namespace string
	// readers are tried in turn, for as long as a list is forbidden.
	readers []client.Reader
	// fallback names the namespaces to look in one by one, if a kind may not be listed across the cluster.
	fallback []string
	caveats  *Caveats

	mu      sync.Mutex
	lists   map[schema.GroupKind]func() error
	objects map[shared.ObjectRef]*objects.Metadata
}

func (x *index) Ensure(ctx context.Context, kind schema.GroupKind) error {
	x.mu.Lock()
	list := x.lists[kind]
	if list == nil {
		list = sync.OnceValue(func() error { return x.fill(ctx, kind) })
		x.lists[kind] = list
	}
	x.mu.Unlock()
	return list()
}

func (x *index) fill(ctx context.Context, gk schema.GroupKind) error {
	kind, found := x.served.Preferred(gk)
	if !found || x.namespace != "" && !kind.Namespaced {
		return nil
	}
	err := x.list(ctx, kind, x.namespace)
	if !apierrors.IsForbidden(err) || len(x.fallback) == 0 {
		return err
	}
	x.caveats.Missed(gk.String()+" outside the target namespaces", err)
	for _, namespace := range x.fallback {
		if err := x.list(ctx, kind, namespace); err != nil {
			x.caveats.Missed(Place(gk, namespace), err)
		}
	}
	return nil
}

func (x *index) list(ctx context.Context, kind kinds.Kind, namespace string) (err error) {
	for _, reader := range x.readers {
		var obj *objects.Metadata
		err = nil
		for obj, err = range objects.ListMetadata(ctx, reader, kind.GroupVersionKind, client.InNamespace(namespace), client.MatchingLabels{shared.OwnerLabel: x.label}) {
			if err == nil {
				x.Record(obj)
			}
		}
		if !apierrors.IsForbidden(err) {
			break
		}
	}
	return err
}

func (x *index) Get(ref shared.ObjectRef) *objects.Metadata {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.objects[ref]
}

func (x *index) Labelled(value string) []*objects.Metadata {
	x.mu.Lock()
	defer x.mu.Unlock()
	if value != x.label {
		return nil
	}
	return slices.Collect(maps.Values(x.objects))
}

func (x *index) Record(obj *objects.Metadata) {
	trimmed := apply.Trim(obj)
	x.mu.Lock()
	defer x.mu.Unlock()
	x.objects[shared.RefTo(obj)] = trimmed
}

// Applier returns an applier whose index holds the owner's objects, of all the kinds that it can have.
// It lists them as the user, and as each of others where that is forbidden.
func (s *Session) Applier(ctx context.Context, owner shared.Resource, caveats *Caveats, others ...client.Reader) (*apply.Applier, error) {
	served, err := s.Catalog.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	owned := &index{
		served: served, label: ownership.Label(resources.Ref(owner)), namespace: owner.GetNamespace(), readers: append([]client.Reader{s.User}, others...),
		caveats: caveats, lists: map[schema.GroupKind]func() error{}, objects: map[shared.ObjectRef]*objects.Metadata{},
	}
	if d, distributes := owner.(*installer.Distribution); distributes {
		owned.namespace, owned.fallback = metav1.NamespaceAll, d.Spec.TargetNamespaces
	}
	applier := &apply.Applier{Gate: s.Gate(), Owned: owned, Autoscalers: s.Narrowing(owner.GetNamespace(), caveats), Clock: clock.RealClock{}}
	for kind, err := range gitplan.Index(ctx, applier, served, kindsOwnedBy(owner, served)) {
		if track, fromGit := owner.(gittrackv1.Track); fromGit && len(track.TrackStatus().Kinds) == 0 && apierrors.IsForbidden(err) {
			caveats.Notef("Kinds that may not be listed were not searched for objects of an earlier track of this name.")
		} else {
			caveats.Missed(kind.String(), err)
		}
	}
	return applier, nil
}

func kindsOwnedBy(owner shared.Resource, served *kinds.Snapshot) sets.Set[schema.GroupKind] {
	possible := []schema.GroupVersionKind{kinds.Secret}
	switch owner := owner.(type) {
	case gittrackv1.Track:
		recorded := gitplan.RecordedKinds(owner)
		if len(recorded) == 0 {
			// A new track inherits the objects of an earlier one of its name, whatever their kinds.
			for _, kind := range served.Stored() {
				recorded.Insert(kind.GroupKind())
			}
		}
		return recorded
	case *installer.Distribution:
		possible = distribution.CopyKinds
	case *installer.AgentAction:
		possible = agent.PartKinds
	}
	owned := sets.New[schema.GroupKind]()
	for _, kind := range possible {
		owned.Insert(kind.GroupKind())
	}
	return owned
}
