package agent

import (
	"context"
	"fmt"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/agent"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/ownership"
	"github.com/tenure-operator/tenure/internal/watch"
)

// newWorkloadCache returns a cache of its own, so that its filter binds no other controller.
func newWorkloadCache(mgr manager.Manager) (cache.Cache, error) {
	owned, err := labels.Parse(shared.OwnerLabel)
	if err != nil {
		return nil, fmt.Errorf("selecting by the owner label: %w", err)
	}
	workloads, err := cache.New(mgr.GetConfig(), cache.Options{
		HTTPClient:           mgr.GetHTTPClient(),
		Scheme:               mgr.GetScheme(),
		Mapper:               mgr.GetRESTMapper(),
		DefaultLabelSelector: owned,
		DefaultTransform:     withoutSpec,
	})
	if err != nil {
		return nil, fmt.Errorf("making the cache of Jobs and pods: %w", err)
	}
	return workloads, mgr.Add(workloads)
}

func withoutSpec(obj any) (any, error) {
	switch obj := obj.(type) {
	case *batchv1.Job:
		return &batchv1.Job{ObjectMeta: objects.Slim(obj).ObjectMeta, Status: obj.Status}, nil
	case *corev1.Pod:
		return &corev1.Pod{ObjectMeta: objects.Slim(obj).ObjectMeta, Status: obj.Status}, nil
	}
	return obj, nil
}

func watches(mgr manager.Manager, workloads cache.Cache, owned *watch.Set) func(*builder.Builder, schema.GroupKind) {
	return func(b *builder.Builder, kind schema.GroupKind) {
		jobOwner := func(_ context.Context, job *batchv1.Job) []reconcile.Request {
			named := &objects.Metadata{ObjectMeta: job.ObjectMeta}
			named.SetGroupVersionKind(agent.JobKind)
			return watch.OwnerOf(named, kind)
		}
		b.WatchesRawSource(source.Kind(workloads, &batchv1.Job{}, handler.TypedEnqueueRequestsFromMapFunc(jobOwner), whenChanged(jobState)))
		b.WatchesRawSource(source.Kind(workloads, &corev1.Pod{}, handler.TypedEnqueueRequestsFromMapFunc(podOwner), whenChanged(podState)))
		b.WatchesRawSource(sweepable(owned, kind))
		b.Watches(&installer.AgentConfig{}, handler.EnqueueRequestsFromMapFunc(awaitingConfig(mgr.GetClient())))
	}
}

// whenChanged lets an update through only if it changes the part of the object that state returns.
func whenChanged[T client.Object, State any](state func(T) State) predicate.TypedPredicate[T] {
	return predicate.TypedFuncs[T]{UpdateFunc: func(e event.TypedUpdateEvent[T]) bool {
		return e.ObjectOld.GetUID() != e.ObjectNew.GetUID() || !equality.Semantic.DeepEqual(state(e.ObjectOld), state(e.ObjectNew))
	}}
}

func jobState(job *batchv1.Job) agent.Progress {
	progress := agent.Assess(job, nil)
	progress.Awaited = nil
	return progress
}

func podState(pod *corev1.Pod) [2]string {
	return [2]string{string(pod.Status.Phase), agent.ObstacleOf(pod)}
}

func podOwner(_ context.Context, pod *corev1.Pod) []reconcile.Request {
	if name := pod.Annotations[shared.ActionAnnotation]; name != "" {
		return []reconcile.Request{{Namespace: pod.Namespace, Name: name}}
	}
	return nil
}

// sweepable wakes an action for the only changes to a part that the sweep cares about: it appears, or gains
// or loses a keep mark.
func sweepable(owned *watch.Set, kind schema.GroupKind) source.Source {
	return source.Func(func(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		owned.Subscribe(func(before, after *objects.Metadata) {
			if after == nil || before != nil && ownership.KeptBy(before) == ownership.KeptBy(after) {
				return
			}
			for _, request := range watch.OwnerOf(after, kind) {
				queue.Add(request)
			}
		})
		return nil
	})
}

// awaitingConfig wakes the actions that are due to start with a config.
func awaitingConfig(actions client.Reader) handler.MapFunc {
	return func(ctx context.Context, config client.Object) []reconcile.Request {
		list := &installer.AgentActionList{}
		if err := actions.List(ctx, list, client.InNamespace(config.GetNamespace()), client.UnsafeDisableDeepCopy); err != nil {
			log.FromContext(ctx).Error(err, "Listing the actions of a config failed")
		}
		var requests []reconcile.Request
		for i := range list.Items {
			if action := &list.Items[i]; agent.ConfigName(action) == config.GetName() && agent.Due(action) {
				requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(action)})
			}
		}
		return requests
	}
}
