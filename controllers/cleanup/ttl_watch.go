package cleanup

import (
	"cmp"
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/expiry"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/ownership"
	"github.com/tenure-operator/tenure/internal/platform"
	"github.com/tenure-operator/tenure/internal/watch"
)

// watchRetry is how soon a kind whose watch did not start is waited for again.
const watchRetry = 5 * time.Second

// ttlWatch follows every object that has a TTL label, through one label-filtered metadata watch a kind.
type ttlWatch struct {
	*platform.Platform

	set  *watch.Set
	wake func(shared.ObjectRef)

	mu sync.Mutex
	// followed has the kinds that are wanted, and is true for those whose first list has been taken in.
	followed map[schema.GroupVersionKind]bool
	entries  map[shared.ObjectRef]*entry
}

// entry is what is remembered of one TTL on one object.
type entry struct {
	since     time.Time
	countdown *expiry.Countdown
	// last is set, under the watch's lock, once the object has left the watch.
	last *objects.Metadata

	// The rest belongs to the worker that has the object.
	deleted, recorded bool
	told              [8]byte
}

// mayLeaveRecord reports whether an object that has left the watch could live on with its expiry annotation.
func (e *entry) mayLeaveRecord() bool {
	return !e.deleted && e.last.DeletionTimestamp == nil && (e.recorded || e.last.Annotations[shared.ExpiryAnnotation] != "")
}

// timed is an object and its expiry at one moment.
type timed struct {
	*entry

	ref    shared.ObjectRef
	object *objects.Metadata
	expiry expiry.Expiry
	// unrecorded is true if the expiry annotation has to be written, and unlabelled if it may have to be removed.
	unrecorded, unlabelled bool
}

func (t *timed) endedBy(now time.Time) bool { return !t.expiry.At.IsZero() && !t.expiry.At.After(now) }

func newTTLWatch(ctx context.Context, services *platform.Platform, wake func(shared.ObjectRef)) *ttlWatch {
	trim := func(obj *objects.Metadata) *objects.Metadata { return ownership.OnlyMarks(obj) }
	w := &ttlWatch{
		Platform: services,
		set:      watch.NewSet(ctx, services.Metadata, services.Catalog, watch.Options{Label: shared.TTLLabel, Trim: trim}),
		wake:     wake,
		followed: map[schema.GroupVersionKind]bool{},
		entries:  map[shared.ObjectRef]*entry{},
	}
	w.set.Subscribe(w.observe)
	return w
}

func (w *ttlWatch) observe(before, after *objects.Metadata) {
	obj := cmp.Or(after, before)
	ref := shared.RefTo(obj)
	w.mu.Lock()
	defer w.mu.Unlock()
	switch known := w.entries[ref]; {
	case after == nil && known != nil:
		known.last = before
	case after == nil, !w.followed[obj.GroupVersionKind()]:
		return
	case known == nil || known.last != nil || !known.countdown.Follows(after):
		now := w.Clock.Now()
		w.entries[ref] = &entry{since: now, countdown: expiry.Start(after, now)}
	}
	w.wake(ref)
}

// read returns the state of an object, or nil if there is nothing to do about it.
func (w *ttlWatch) read(ref shared.ObjectRef, now time.Time) *timed {
	obj := w.set.Get(ref)
	w.mu.Lock()
	defer w.mu.Unlock()
	known := w.entries[ref]
	switch {
	case known == nil:
		return nil
	case known.last != nil && !known.mayLeaveRecord():
		delete(w.entries, ref)
		return nil
	case known.last != nil:
		return &timed{entry: known, ref: ref, object: known.last, unlabelled: true}
	case obj == nil || !known.countdown.Follows(obj): // observe is about to be told.
		return nil
	case known.deleted || obj.DeletionTimestamp != nil || !w.followed[obj.GroupVersionKind()]:
		return nil
	}
	t := &timed{entry: known, ref: ref, object: obj}
	t.expiry, t.unrecorded = known.countdown.Read(obj, now)
	return t
}

// drop forgets an object that has left the watch, unless it has come back.
func (w *ttlWatch) drop(t *timed) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.entries[t.ref] == t.entry {
		delete(w.entries, t.ref)
	}
}

// followKinds keeps a watch on every kind that can have a TTL, until ctx ends.
func (w *ttlWatch) followKinds(ctx context.Context) {
	changed := make(chan struct{}, 1)
	signal := func() {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
	w.Catalog.OnChange(func(*kinds.Snapshot) { signal() })
	w.Everything.Subscribe(func(before, after *objects.Metadata) {
		if cmp.Or(after, before).GroupVersionKind() == kinds.APIService {
			signal()
		}
	})

	for ctx.Err() == nil {
		var retry <-chan time.Time
		if err := w.updateKinds(ctx); err != nil && ctx.Err() == nil {
			log.FromContext(ctx).Error(err, "Finding the kinds that can have a TTL failed")
			retry = w.Clock.After(watchRetry)
		}
		select {
		case <-ctx.Done():
		case <-changed:
		case <-retry:
		}
	}
}

func (w *ttlWatch) updateKinds(ctx context.Context) error {
	if err := w.Everything.Ensure(ctx, kinds.APIService.GroupKind()); err != nil {
		return err
	}
	served, err := w.Catalog.Snapshot(ctx)
	if err != nil {
		return err
	}
	eligible := expiry.Kinds(served, w.Everything.All(kinds.APIService.GroupKind()))

	w.mu.Lock()
	defer w.mu.Unlock()
	wanted := map[schema.GroupKind]bool{}
	for _, kind := range eligible {
		wanted[kind.GroupKind()] = true
	}
	for gvk := range w.followed {
		// A watch stays on its version for as long as that is served.
		if _, found := served.Lookup(gvk); found && wanted[gvk.GroupKind()] {
			delete(wanted, gvk.GroupKind())
		} else {
			delete(w.followed, gvk)
		}
	}
	for _, kind := range eligible {
		if wanted[kind.GroupKind()] {
			w.followed[kind.GroupVersionKind] = false
			go w.follow(ctx, kind.GroupVersionKind)
		}
	}
	return nil
}

// follow starts one kind's watch, and takes in its first list. A kind that is slow or broken delays no other.
func (w *ttlWatch) follow(ctx context.Context, gvk schema.GroupVersionKind) {
	for logged := false; ; logged = true {
		err := w.set.Ensure(ctx, gvk.GroupKind())
		if w.settle(gvk, err == nil) || ctx.Err() != nil {
			return
		}
		if !logged {
			log.FromContext(ctx).Error(err, "TTLs on this kind wait until it can be watched", "kind", gvk.GroupKind().String())
		}
		select {
		case <-ctx.Done():
		case <-w.Clock.After(watchRetry):
		}
	}
}

// settle reports whether there is no more to do for a kind: it is followed now, or is no longer wanted.
func (w *ttlWatch) settle(gvk schema.GroupVersionKind, listed bool) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if settled, wanted := w.followed[gvk]; settled || !wanted {
		return true
	}
	if listed {
		w.followed[gvk] = true
		for _, obj := range w.set.All(gvk.GroupKind()) {
			w.entries[shared.RefTo(obj)] = &entry{since: w.Clock.Now(), countdown: expiry.Resume(obj)}
			w.wake(shared.RefTo(obj))
		}
	}
	return listed
}
