package distribution

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/distribution"
	"github.com/tenure-operator/tenure/internal/identity"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/ownership"
)

// byCopy indexes distributions by the kinds and names of their copies, which are those of their sources too.
const byCopy = "copy"

func copyKeys(obj client.Object) []string {
	var keys []string
	if d, ok := obj.(*installer.Distribution); ok {
		for _, declared := range distribution.Declared(d) {
			keys = append(keys, declared.Kind+"/"+declared.Name)
		}
	}
	return keys
}

func (r *reconciler) watch(b *builder.Builder, kind schema.GroupKind) {
	b.WatchesRawSource(r.Owned.OwnerSource(kind)).WatchesRawSource(r.Everything.Source(r.concerned))
}

// concerned returns the distributions that depend on a namespace, an account or a namesake of a copy.
func (r *reconciler) concerned(ctx context.Context, obj *objects.Metadata) []reconcile.Request {
	switch obj.GroupVersionKind() {
	case kinds.Namespace:
		return r.where(ctx, func(d *installer.Distribution) bool { return targets(d, obj) })
	case kinds.ServiceAccount:
		account := identity.Account{Namespace: obj.Namespace, Name: obj.Name}
		return r.where(ctx, func(d *installer.Distribution) bool {
			return identity.Resolve(d.Namespace, d.Spec.Account, r.Actors.Admin) == account
		})
	case kinds.Secret, kinds.ConfigMap, distribution.RoleBinding:
		// It is a source, or someone else's object in the place of a copy. Copies have a watch of their own.
		namespace := r.Everything.Get(shared.ObjectRef{Kind: kinds.Namespace.Kind, Name: obj.Namespace})
		return r.where(ctx, func(d *installer.Distribution) bool {
			return d.Namespace == obj.Namespace ||
				namespace != nil && obj.Labels[shared.OwnerLabel] != ownership.Label(distribution.Owner(d)) && targets(d, namespace)
		}, client.MatchingFields{byCopy: obj.Kind + "/" + obj.Name})
	}
	return nil
}

func targets(d *installer.Distribution, namespace *objects.Metadata) bool {
	selector, _ := distribution.Selector(&d.Spec) // A bad one matches nothing, and the pass reports it.
	return slices.Contains(d.Spec.TargetNamespaces, namespace.Name) || selector.Matches(labels.Set(namespace.Labels))
}

func (r *reconciler) where(ctx context.Context, concerned func(*installer.Distribution) bool, options ...client.ListOption) []reconcile.Request {
	list := &installer.DistributionList{}
	if err := r.distributions.List(ctx, list, append(options, client.UnsafeDisableDeepCopy)...); err != nil && ctx.Err() == nil {
		log.FromContext(ctx).Error(err, "Listing distributions failed")
	}
	var requests []reconcile.Request
	for i := range list.Items {
		if d := &list.Items[i]; concerned(d) {
			requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(d)})
		}
	}
	return requests
}
