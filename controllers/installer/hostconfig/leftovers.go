package hostconfig

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/byoh"
	"github.com/tenure-operator/tenure/internal/identity"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/ownership"
)

// leftoverAnnotation is on an uninstallation Secret whose config was deleted. That a config is absent would not be
// enough to go by: a restore brings Secrets back before it. They come back before hosts too, so the value is the
// Secret's UID, and a restored leftover stays until a host has been seen to need it.
const leftoverAnnotation = shared.MarkPrefix + "leftover"

const leftoverWorkers = 8

// registerLeftovers adds the controller that deletes those Secrets. Its requests name Secrets.
func (r *reconciler) registerLeftovers(mgr manager.Manager, fromHosts wakeUps) error {
	request := func(_ context.Context, secret types.NamespacedName) []reconcile.Request {
		return []reconcile.Request{{NamespacedName: secret}}
	}
	ifLeftover := func(ctx context.Context, obj *objects.Metadata) []reconcile.Request {
		if obj.Kind != kinds.Secret.Kind || !isLeftover(obj) {
			return nil
		}
		return request(ctx, client.ObjectKeyFromObject(obj))
	}
	atStart := source.Func(func(ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		if err := r.Owned.Source(ifLeftover).Start(ctx, queue); err != nil {
			return err
		}
		_ = r.Owned.Ensure(ctx, kinds.Secret.GroupKind()) // A watch that fills late tells the source above.
		for _, secret := range r.Owned.All(kinds.Secret.GroupKind()) {
			if isLeftover(secret) {
				queue.Add(reconcile.Request{NamespacedName: client.ObjectKeyFromObject(secret)})
			}
		}
		return nil
	})
	onceGone := handler.Funcs{DeleteFunc: func(_ context.Context, e event.DeleteEvent, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) {
		queue.Add(reconcile.Request{Namespace: e.Object.GetNamespace(), Name: byoh.UninstallationSecretName(e.Object.GetName())})
	}}
	return builder.ControllerManagedBy(mgr).
		Named("uninstallationsecret").
		WithOptions(controller.Options{MaxConcurrentReconciles: leftoverWorkers}).
		Watches(&v1alpha1.K8sInstallerConfig{}, onceGone).
		WatchesRawSource(atStart).
		WatchesRawSource(fromHosts.source(request)).
		Complete(reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
			return reconcile.Result{}, r.sweep(ctx, request.NamespacedName)
		}))
}

// sweep deletes a leftover that no host needs, unless a new config of the same name has taken it up.
func (r *reconciler) sweep(ctx context.Context, key types.NamespacedName) error {
	secret := r.Owned.Get(shared.ObjectRef{Kind: kinds.Secret.Kind, Namespace: key.Namespace, Name: key.Name})
	if secret == nil || !isLeftover(secret) {
		return nil
	}
	config, _ := ownership.Of(secret)
	if config.GroupKind() != configKind.GroupKind() || byoh.UninstallationSecretName(config.Name) != key.Name {
		return nil
	}
	if err := identity.RequirePolicies(ctx, r.Everything); err != nil {
		return err
	}
	restored := secret.Annotations[leftoverAnnotation] != string(secret.UID)
	switch needed, err := r.fleet.HostNeeds(ctx, key.Namespace, config.Name); {
	case needed && restored:
		return r.markLeftover(ctx, secret)
	case err != nil, needed, restored:
		return err
	}
	if alive, err := ownership.NewOwners(r.Operator).Alive(ctx, config); err != nil || alive {
		return err
	}
	return r.remove(ctx, config, secret, nil)
}

func (r *reconciler) markLeftover(ctx context.Context, secret *objects.Metadata) error {
	patch := fmt.Appendf(nil, `{"metadata":{"uid":%q,"annotations":{%q:%[1]q}}}`, secret.UID, leftoverAnnotation)
	err := r.Operator.Patch(ctx, objects.Named(kinds.Secret, secret.Namespace, secret.Name), client.RawPatch(types.MergePatchType, patch))
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("releasing Secret %s: %w", secret.Name, err)
	}
	return nil
}

func isLeftover(secret *objects.Metadata) bool { return secret.Annotations[leftoverAnnotation] != "" }
