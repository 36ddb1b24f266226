package cleanup

import (
	"context"
	"sync"
	"time"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/internal/identity"
	"github.com/tenure-operator/tenure/internal/platform"
)

const (
	// ttlWorkers is how many batches are worked on at once. Their requests share the operator's one bound.
	ttlWorkers = 8
	// notice is how long before its expiry an object gets an event.
	notice = time.Hour
	// longestSleep bounds the life of the timer of an object that is gone, and any drift from the wall clock.
	longestSleep = time.Hour

	firstTTLRetry = 250 * time.Millisecond
	lastTTLRetry  = 5 * time.Minute
	// stallRecheck costs no request: what is missing is looked up in a cache.
	stallRecheck = 2 * time.Second
)

// TTLs deletes objects of any kind when their TTL label says so. It is a manager.Runnable for the leader.
//
// Each object has an exact timer. Those that fire together are handled as one batch, so that the gate's
// checks, such as the search under namespaces, are made once for all of them.
type TTLs struct {
	*platform.Platform

	labelled *ttlWatch
	queue    workqueue.TypedRateLimitingInterface[shared.ObjectRef]
	// taking lets one worker at a time empty the queue.
	taking sync.Mutex
}

// Start works until ctx ends.
func (r *TTLs) Start(ctx context.Context) error {
	ctx = log.IntoContext(ctx, log.FromContext(ctx).WithValues("controller", "ttl"))
	r.queue = workqueue.NewTypedRateLimitingQueueWithConfig(
		workqueue.NewTypedItemExponentialFailureRateLimiter[shared.ObjectRef](firstTTLRetry, lastTTLRetry),
		workqueue.TypedRateLimitingQueueConfig[shared.ObjectRef]{Clock: r.Clock})
	r.labelled = newTTLWatch(ctx, r.Platform, r.queue.Add)

	var workers sync.WaitGroup
	for range ttlWorkers {
		workers.Go(func() {
			for batch := r.take(); batch != nil && ctx.Err() == nil; batch = r.take() {
				r.reconcile(ctx, batch)
			}
		})
	}
	r.labelled.followKinds(ctx)
	r.queue.ShutDown()
	workers.Wait()
	return nil
}

// take waits for work, and returns all that there is. It returns nil after shutdown.
func (r *TTLs) take() []shared.ObjectRef {
	r.taking.Lock()
	defer r.taking.Unlock()
	var batch []shared.ObjectRef
	for batch == nil || r.queue.Len() > 0 {
		ref, shutdown := r.queue.Get()
		if shutdown {
			return nil
		}
		batch = append(batch, ref)
	}
	return batch
}

func (r *TTLs) reconcile(ctx context.Context, batch []shared.ObjectRef) {
	admin, err := r.admin(ctx)
	if err != nil {
		r.stall(ctx, batch, err)
		return
	}

	var expired, living []*timed
	now := r.Clock.Now()
	for _, ref := range batch {
		switch t := r.labelled.read(ref, now); {
		case t == nil:
			r.finish(ref, false)
		case t.endedBy(now):
			expired = append(expired, t)
		default:
			living = append(living, t)
		}
	}

	r.expire(ctx, admin, expired)
	_ = r.Limiter.Each(ctx, len(living), func(i int) { // It fails only at shutdown.
		t := living[i]
		err := r.tend(ctx, admin, t)
		if err != nil && ctx.Err() == nil {
			log.FromContext(ctx).Error(err, "Recording an expiry failed", "object", t.ref.String())
		}
		r.finish(t.ref, err != nil)
	})
}

// admin returns who acts on TTLs, unless nothing checks who sets them.
func (r *TTLs) admin(ctx context.Context) (identity.Actor, error) {
	if err := identity.RequirePolicies(ctx, r.Everything); err != nil {
		return identity.Actor{}, err
	}
	return r.Actors.As(ctx, r.Actors.Admin)
}

// stall keeps a worker waiting with its batch, so that a long stall is neither busy nor loud.
func (r *TTLs) stall(ctx context.Context, batch []shared.ObjectRef, cause error) {
	log.FromContext(ctx).Error(cause, "TTLs are not acted on")
	for cause != nil && ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-r.Clock.After(stallRecheck):
			_, cause = r.admin(ctx)
		}
	}
	for _, ref := range batch {
		r.queue.Add(ref)
		r.queue.Done(ref)
	}
}

func (r *TTLs) finish(ref shared.ObjectRef, retry bool) {
	if retry {
		r.queue.AddRateLimited(ref)
	} else {
		r.queue.Forget(ref)
	}
	r.queue.Done(ref)
}

// mayPass reports whether what stopped a deletion can end with no change to the object, and so with no event.
func mayPass(result deletion.Result) bool {
	return result.Verdict == deletion.Failed || result.Reason == deletion.ReasonOwned || result.Reason == deletion.ReasonInUse
}
