package cleanup

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/kinds"
)

// kindWaiters wakes the policies that name an unresolved kind when the cluster's kinds change. The others
// have no need of it, and sleep on.
type kindWaiters struct {
	mu      sync.Mutex
	latest  *kinds.Snapshot
	waiting map[reconcile.Request]struct{}
	wake    func(reconcile.Request)
}

func newKindWaiters(catalog *kinds.Catalog) *kindWaiters {
	w := &kindWaiters{waiting: map[reconcile.Request]struct{}{}}
	catalog.OnChange(func(served *kinds.Snapshot) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.latest = served
		for request := range w.waiting {
			w.wake(request)
		}
		clear(w.waiting)
	})
	return w
}

// add wakes the policy once there is a snapshot other than the one that it has seen.
func (w *kindWaiters) add(policy shared.ObjectRef, seen *kinds.Snapshot) {
	request := reconcile.Request{Namespace: policy.Namespace, Name: policy.Name}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.latest != nil && w.latest != seen {
		w.wake(request)
		return
	}
	w.waiting[request] = struct{}{}
}

func (w *kindWaiters) watch(b *builder.Builder, _ schema.GroupKind) {
	b.WatchesRawSource(source.Func(func(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.wake = queue.Add
		return nil
	}))
}
