package pass

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/identity"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/platform"
	"github.com/tenure-operator/tenure/internal/resources"
	"github.com/tenure-operator/tenure/internal/status"
)

const (
	firstRetry = 100 * time.Millisecond
	lastRetry  = time.Minute
	// policyRecheck costs no request: the policies are looked up in a cache.
	policyRecheck = 2 * time.Second
	saveTimeout   = 10 * time.Second
)

// Outcome is how a pass ended.
type Outcome struct {
	// Reason and Message go in the Ready condition if the work returned no error. With no Reason the
	// conditions stay as they are.
	Reason, Message string
	// Again is the longest to wait for the next pass. It holds even with an error. Zero means no timer.
	Again time.Duration
	// Unobserved keeps status.observedGeneration where it was, for a spec that others must not yet rely on.
	Unobserved bool
}

// Controller describes the controller of one kind.
type Controller[T shared.Resource] struct {
	// Kind is an empty object of the kind. For twins, T is the interface that both implement.
	Kind T
	// Workers is how many resources are reconciled at once.
	Workers int
	// Work does a pass. It fills in its own fields of obj's status and leaves the spec alone; the conditions
	// follow from what it returns (see status.Classify). ctx ends when obj's spec changes.
	Work func(ctx context.Context, p *Pass, obj T) (Outcome, error)
	// Forget, if set, is called once a resource is gone.
	Forget func(owner shared.ObjectRef)
	// Watch, if set, adds the other things that wake the controller.
	Watch func(b *builder.Builder, kind schema.GroupKind)
}

// Register adds the controller to mgr.
func (c Controller[T]) Register(mgr manager.Manager, services *platform.Platform) error {
	gvk, err := apiutil.GVKForObject(c.Kind, mgr.GetScheme())
	if err != nil {
		return fmt.Errorf("registering a controller: %w", err)
	}
	r := &reconciler[T]{
		Controller: c,
		kind:       gvk.GroupKind(),
		cache:      mgr.GetClient(),
		services:   services,
		tracker:    newTracker(),
		backoff:    workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](firstRetry, lastRetry),
	}
	b := builder.ControllerManagedBy(mgr).
		For(c.Kind, builder.WithPredicates(r.tracker.predicate())).
		WithOptions(controller.Options{
			MaxConcurrentReconciles: c.Workers,
			RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](firstRetry, lastRetry),
			LogConstructor:          func(request *reconcile.Request) logr.Logger { return logger(mgr, gvk.Kind, request) },
		})
	b.WatchesRawSource(services.Everything.Source(r.allIfPolicy))
	if c.Watch != nil {
		c.Watch(b, r.kind)
	}
	return b.Complete(r)
}

// logger names the resource once. The default does so three times, on every line of every deletion.
func logger(mgr manager.Manager, kind string, request *reconcile.Request) logr.Logger {
	named := mgr.GetLogger().WithValues("controller", strings.ToLower(kind))
	if request == nil {
		return named
	}
	return named.WithValues("namespace", request.Namespace, "name", request.Name)
}

type reconciler[T shared.Resource] struct {
	Controller[T]

	kind     schema.GroupKind
	cache    client.Reader
	services *platform.Platform
	tracker  *tracker
	backoff  workqueue.TypedRateLimiter[reconcile.Request]
}

func (r *reconciler[T]) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	owner := shared.ObjectRef{Group: r.kind.Group, Kind: r.kind.Kind, Namespace: request.Namespace, Name: request.Name}
	ctx, flight := r.tracker.begin(ctx, request.NamespacedName)
	defer flight.end()

	obj, err := r.read(ctx, request.NamespacedName, flight)
	if apierrors.IsNotFound(err) {
		r.forget(request, owner)
		return reconcile.Result{}, nil
	}
	if err != nil {
		return reconcile.Result{}, err
	}

	p := &Pass{Owner: owner, client: r.services.Operator, events: r.services.Events, object: obj, stored: clone(obj), saved: clone(obj)}
	outcome, problem := r.work(ctx, p, obj)
	interrupted := ctx.Err() != nil || errors.Is(problem, ErrSuperseded)
	if !interrupted {
		r.report(obj, outcome, problem)
	}

	// What an interrupted pass did has still been done, and is stored. It is given no verdict.
	saving, cancel := context.WithTimeout(context.WithoutCancel(ctx), saveTimeout)
	defer cancel()
	err = p.Save(saving)
	flight.wrote(p.stored)
	switch {
	case interrupted, errors.Is(err, ErrSuperseded):
		return reconcile.Result{RequeueAfter: firstRetry}, nil
	case err != nil:
		problem = err
	}
	return r.requeue(ctx, request, outcome, problem)
}

// allIfPolicy wakes every resource when an admission policy has gone, so that none goes on saying that it is ready.
func (r *reconciler[T]) allIfPolicy(ctx context.Context, changed *objects.Metadata) []reconcile.Request {
	if ref := shared.RefTo(changed); !slices.Contains(identity.Policies, ref) || r.services.Everything.Get(ref) != nil {
		return nil
	}
	all, err := resources.KindOf(r.Kind).List(ctx, r.cache, client.UnsafeDisableDeepCopy)
	if err != nil && ctx.Err() == nil {
		log.FromContext(ctx).Error(err, "Listing the resources that must stall failed")
	}
	requests := make([]reconcile.Request, len(all))
	for i, resource := range all {
		requests[i].NamespacedName = client.ObjectKeyFromObject(resource)
	}
	return requests
}

// read returns the cached resource, or what the last pass wrote if the cache has not caught up with that.
func (r *reconciler[T]) read(ctx context.Context, key client.ObjectKey, flight *flight) (T, error) {
	obj := blank(r.Kind)
	if err := r.cache.Get(ctx, key, obj); err != nil {
		return obj, err
	}
	if written, ok := flight.lastWritten.(T); ok && objects.Newer(written.GetResourceVersion(), obj.GetResourceVersion()) {
		obj = clone(written)
	}
	flight.judge(obj)
	return obj, nil
}

func (r *reconciler[T]) work(ctx context.Context, p *Pass, obj T) (Outcome, error) {
	if err := identity.RequirePolicies(ctx, r.services.Everything); err != nil {
		return Outcome{Again: policyRecheck}, err
	}
	// A restore drops the status, and keeps the record.
	if annotations := obj.GetAnnotations(); annotations[shared.HandledRunAnnotation] == annotations[shared.RunAnnotation] {
		p.EchoRun()
	}
	return r.Work(ctx, p, obj)
}

func (r *reconciler[T]) report(obj T, outcome Outcome, problem error) {
	observed := obj.SharedStatus().ObservedGeneration
	switch {
	case problem != nil:
		status.Fail(obj, problem)
	case outcome.Reason != "":
		status.Succeed(obj, outcome.Reason, outcome.Message)
	}
	if outcome.Unobserved {
		obj.SharedStatus().ObservedGeneration = observed
	}
}

func (r *reconciler[T]) requeue(ctx context.Context, request reconcile.Request, outcome Outcome, problem error) (reconcile.Result, error) {
	if outlook, _ := status.Classify(problem); problem == nil || outlook != status.Transient {
		r.backoff.Forget(request)
		return reconcile.Result{RequeueAfter: outcome.Again}, nil
	}
	if outcome.Again <= 0 {
		return reconcile.Result{}, problem
	}
	// Returning the error would drop the timer, and backoff could then overshoot it.
	log.FromContext(ctx).Error(problem, "Pass failed")
	return reconcile.Result{RequeueAfter: min(outcome.Again, r.backoff.When(request))}, nil
}

func (r *reconciler[T]) forget(request reconcile.Request, owner shared.ObjectRef) {
	r.backoff.Forget(request)
	if r.Forget != nil {
		r.Forget(owner)
	}
}
