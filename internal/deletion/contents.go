package deletion

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/ownership"
)

// fewNamespaces is the most that are searched one by one. For more, one list of each kind is cheaper.
const fewNamespaces = 4

// isContainer reports whether deleting obj deletes every object under it.
func isContainer(obj *objects.Metadata) bool {
	kind := shared.RefTo(obj).GroupKind()
	return kind == kinds.Namespace.GroupKind() || kind == kinds.CRD.GroupKind()
}

// search is one list to look through, on behalf of some containers.
type search struct {
	kind      kinds.Kind
	namespace string
	// containers gives the index of each container that the list concerns: by name for Namespaces, and
	// under "" for a CRD.
	containers map[string]int
	byName     bool
}

// checkContents returns, for each container, what stops its deletion, or nil. Objects in leaving go too, so
// they protect nothing.
func (r *Run) checkContents(ctx context.Context, containers, leaving []*objects.Metadata) []*Result {
	stops := make([]*Result, len(containers))
	if len(containers) == 0 {
		return stops
	}
	doubtAll := func(err error) []*Result {
		for i, container := range containers {
			stops[i] = failed(container, ReasonDoubt, err)
		}
		return stops
	}

	// A cached catalog could lack the very kind that holds the kept object.
	served, err := r.gate.Catalog.Refresh(ctx)
	if err != nil {
		return doubtAll(err)
	}
	searches := planSearches(served, containers, stops)
	leavingUIDs := sets.New[types.UID]()
	for _, obj := range leaving {
		leavingUIDs.Insert(obj.UID)
	}
	found := make([]map[int]*Result, len(searches))
	if err := r.gate.Limiter.Each(ctx, len(searches), func(i int) {
		found[i] = r.search(ctx, searches[i], containers, leavingUIDs)
	}); err != nil {
		return doubtAll(err)
	}
	for _, results := range found {
		for i, stop := range results {
			if stops[i] == nil || stops[i].Verdict == Failed && stop.Verdict == Spared {
				stops[i] = stop
			}
		}
	}
	return stops
}

// planSearches lists where to look, and fills in stops for the containers that cannot be searched in full.
func planSearches(served *kinds.Snapshot, containers []*objects.Metadata, stops []*Result) []search {
	var searches []search
	stored := served.Stored()
	namespaces := map[string]int{}
	for i, container := range containers {
		if container.Kind == kinds.Namespace.Kind {
			namespaces[container.Name] = i
			if len(served.Unavailable) > 0 {
				stops[i] = failed(container, ReasonDoubt, fmt.Errorf("API group %s does not answer, so what it holds here is unknown", served.Unavailable[0]))
			}
			continue
		}
		plural, group, _ := strings.Cut(container.Name, ".")
		if at := slices.IndexFunc(stored, func(k kinds.Kind) bool { return k.Group == group && k.Plural == plural }); at >= 0 {
			searches = append(searches, search{kind: stored[at], containers: map[string]int{"": i}})
		} else {
			stops[i] = failed(container, ReasonDoubt, fmt.Errorf("no version of %s is served, so what it holds is unknown", container.Name))
		}
	}

	for _, kind := range stored {
		switch {
		case !kind.Namespaced, kind.Group == "" && kind.Kind == "Event":
		case len(namespaces) > fewNamespaces:
			searches = append(searches, search{kind: kind, namespace: metav1.NamespaceAll, containers: namespaces, byName: true})
		default:
			for _, name := range slices.Sorted(maps.Keys(namespaces)) {
				searches = append(searches, search{kind: kind, namespace: name, containers: map[string]int{name: namespaces[name]}, byName: true})
			}
		}
	}
	return searches
}

func (r *Run) search(ctx context.Context, s search, containers []*objects.Metadata, leaving sets.Set[types.UID]) map[int]*Result {
	stops := map[int]*Result{}
	for obj, err := range objects.ListMetadata(ctx, r.gate.Inspector, s.kind.GroupVersionKind, client.InNamespace(s.namespace)) {
		if apierrors.IsNotFound(err) {
			break // The kind has just been removed, with all of its objects.
		}
		if err != nil {
			for _, i := range s.containers {
				stops[i] = failed(containers[i], ReasonDoubt, fmt.Errorf("listing %s under it: %w", s.kind.GroupKind(), err))
			}
			break
		}
		key := ""
		if s.byName {
			key = obj.Namespace
		}
		if i, concerned := s.containers[key]; concerned && stops[i] == nil {
			if stop := r.protects(ctx, obj, containers[i], leaving); stop != nil {
				stops[i] = stop
			}
		}
	}
	return stops
}

// protects returns what stops container's deletion on account of obj, or nil.
func (r *Run) protects(ctx context.Context, obj, container *objects.Metadata, leaving sets.Set[types.UID]) *Result {
	inUse := func(message string) *Result {
		stop := spared(container, ReasonInUse, message)
		stop.Protector = shared.RefTo(obj)
		return stop
	}
	if ownership.HasKeepMark(obj) {
		return inUse(fmt.Sprintf("a %s under it has the mark %s", obj.Kind, shared.KeepLabel))
	}
	owner, owned := ownership.Of(obj)
	if !owned || !ownership.IsTrack(owner) || obj.DeletionTimestamp != nil || leaving.Has(obj.UID) {
		return nil
	}
	switch alive, err := r.owners.Alive(ctx, owner); {
	case err != nil:
		return failed(container, ReasonDoubt, err)
	case alive:
		return inUse(fmt.Sprintf("a %s under it belongs to a %s", obj.Kind, owner.Kind))
	}
	return nil
}
