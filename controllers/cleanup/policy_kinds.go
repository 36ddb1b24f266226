package cleanup

import (
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/pass"
)

// kindWaiters wakes the policies that name an unresolved kind when the cluster's kinds change. The others
// have no need of it, and sleep on.
type kindWaiters struct {
	pass.Waker

	mu      sync.Mutex
	latest  *kinds.Snapshot
	waiting sets.Set[shared.ObjectRef]
}

func newKindWaiters(catalog *kinds.Catalog) *kindWaiters {
	w := &kindWaiters{waiting: sets.New[shared.ObjectRef]()}
	catalog.OnChange(func(served *kinds.Snapshot) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.latest = served
		for policy := range w.waiting {
			w.Wake(policy)
		}
		clear(w.waiting)
	})
	return w
}

// add wakes the policy once there is a snapshot other than the one that it has seen.
func (w *kindWaiters) add(policy shared.ObjectRef, seen *kinds.Snapshot) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.latest != nil && w.latest != seen {
		w.Wake(policy)
		return
	}
	w.waiting.Insert(policy)
}
