package watch

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/ownership"
)

// Source feeds a controller from the Set. wake is asked about the old and the new state of each changed object.
func (s *Set) Source(wake func(context.Context, *objects.Metadata) []reconcile.Request) source.Source {
	return source.Func(func(ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		s.Subscribe(func(before, after *objects.Metadata) {
			for _, obj := range []*objects.Metadata{before, after} {
				if obj == nil {
					continue
				}
				for _, request := range wake(ctx, obj) {
					queue.Add(request)
				}
			}
		})
		return nil
	})
}

// OwnerSource wakes the owner, if it is of the given kind, of each object that changes.
func (s *Set) OwnerSource(kind schema.GroupKind) source.Source {
	return s.Source(func(_ context.Context, obj *objects.Metadata) []reconcile.Request { return OwnerOf(obj, kind) })
}

// OwnerOf returns the request that wakes obj's owner, if it has one of the given kind.
func OwnerOf(obj *objects.Metadata, kind schema.GroupKind) []reconcile.Request {
	if owner, owned := ownership.Claimant(obj); owned && owner.GroupKind() == kind {
		return []reconcile.Request{{Namespace: owner.Namespace, Name: owner.Name}}
	}
	return nil
}
