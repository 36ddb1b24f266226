package pass

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/tenure-operator/tenure/apis/shared"
)

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// Waker asks for passes from outside the controllers, and never blocks. The zero value is ready to use.
type Waker struct {
	mu     sync.RWMutex
	queues map[schema.GroupKind]queue
}

// Watch connects the Waker to the controller of a kind. It suits Controller.Watch.
func (w *Waker) Watch(b *builder.Builder, kind schema.GroupKind) {
	b.WatchesRawSource(source.Func(func(_ context.Context, q queue) error {
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.queues == nil {
			w.queues = map[schema.GroupKind]queue{}
		}
		w.queues[kind] = q
		return nil
	}))
}

// Wake asks for a pass of a resource. A controller that has yet to start will come to every resource anyway.
func (w *Waker) Wake(resource shared.ObjectRef) {
	w.mu.RLock()
	defer w.mu.RUnlock()
	if q := w.queues[resource.GroupKind()]; q != nil {
		q.Add(reconcile.Request{Namespace: resource.Namespace, Name: resource.Name})
	}
}
