package pass

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/objects"
)

// tracker connects the passes of one kind with the watch on that kind: it ends a pass whose spec is outdated,
// and remembers what a pass wrote until the watch has seen it.
type tracker struct {
	mu      sync.Mutex
	flights map[client.ObjectKey]*flight
	written map[client.ObjectKey]shared.Resource
}

// flight is one running pass.
type flight struct {
	tracker     *tracker
	key         client.ObjectKey
	cancel      context.CancelCauseFunc
	lastWritten shared.Resource

	// judged is the spec that the pass works from, and seen is the newest state that the watch has given since it began.
	judged *revision
	seen   *revision
}

type revision struct {
	uid        types.UID
	generation int64
	version    string
	deleted    bool
}

func revisionOf(obj client.Object, deleted bool) *revision {
	return &revision{obj.GetUID(), obj.GetGeneration(), obj.GetResourceVersion(), deleted}
}

func newTracker() *tracker {
	return &tracker{flights: map[client.ObjectKey]*flight{}, written: map[client.ObjectKey]shared.Resource{}}
}

// begin must come before the resource is read, so that no change falls between the two.
func (t *tracker) begin(ctx context.Context, key client.ObjectKey) (context.Context, *flight) {
	ctx, cancel := context.WithCancelCause(ctx)
	t.mu.Lock()
	defer t.mu.Unlock()
	f := &flight{tracker: t, key: key, cancel: cancel, lastWritten: t.written[key]}
	t.flights[key] = f
	return ctx, f
}

func (f *flight) judge(obj client.Object) {
	f.tracker.mu.Lock()
	defer f.tracker.mu.Unlock()
	f.judged = revisionOf(obj, false)
	f.cancelIfOutdated()
}

func (f *flight) wrote(obj shared.Resource) {
	f.tracker.mu.Lock()
	defer f.tracker.mu.Unlock()
	version := obj.GetResourceVersion()
	if version != f.judged.version && (f.seen == nil || objects.Newer(version, f.seen.version)) {
		f.tracker.written[f.key] = obj
	}
}

func (f *flight) end() {
	f.cancel(nil)
	f.tracker.mu.Lock()
	defer f.tracker.mu.Unlock()
	delete(f.tracker.flights, f.key)
}

func (f *flight) cancelIfOutdated() {
	if f.judged == nil || f.seen == nil || objects.Newer(f.judged.version, f.seen.version) {
		return
	}
	if f.seen.deleted || f.seen.uid != f.judged.uid || f.seen.generation != f.judged.generation {
		f.cancel(ErrSuperseded)
	}
}

func (t *tracker) observe(obj client.Object, deleted bool) {
	key := client.ObjectKeyFromObject(obj)
	t.mu.Lock()
	defer t.mu.Unlock()
	if written := t.written[key]; written != nil && (deleted || !objects.Newer(written.GetResourceVersion(), obj.GetResourceVersion())) {
		delete(t.written, key)
	}
	if f := t.flights[key]; f != nil {
		f.seen = revisionOf(obj, deleted)
		f.cancelIfOutdated()
	}
}

// predicate feeds the tracker, and lets through every change but a status write.
func (t *tracker) predicate() predicate.Predicate {
	return predicate.Funcs{
		DeleteFunc: func(e event.DeleteEvent) bool {
			t.observe(e.Object, true)
			return true
		},
		UpdateFunc: func(e event.UpdateEvent) bool {
			t.observe(e.ObjectNew, false)
			return needsPass(e.ObjectOld, e.ObjectNew)
		},
	}
}

func needsPass(before, after client.Object) bool {
	return before.GetUID() != after.GetUID() ||
		before.GetGeneration() != after.GetGeneration() ||
		!maps.Equal(before.GetAnnotations(), after.GetAnnotations()) ||
		!maps.Equal(before.GetLabels(), after.GetLabels()) ||
		!reflect.DeepEqual(before.GetOwnerReferences(), after.GetOwnerReferences()) ||
		slices.Contains(before.GetFinalizers(), shared.Finalizer) && !slices.Contains(after.GetFinalizers(), shared.Finalizer) ||
		observedGeneration(after) < observedGeneration(before) // The status was lost.
}

func observedGeneration(obj client.Object) int64 {
	if resource, ok := obj.(shared.Resource); ok {
		return resource.SharedStatus().ObservedGeneration
	}
	return 0
}
