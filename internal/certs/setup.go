package certs

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// SetupWithManager runs the Keeper, on every replica. Its rights are in config/rbac/certificates.yaml, apart from
// the others because an installation with cert-manager does without them.
func (k *Keeper) SetupWithManager(mgr manager.Manager) error {
	live, err := client.New(mgr.GetConfig(), client.Options{HTTPClient: mgr.GetHTTPClient(), Mapper: mgr.GetRESTMapper()})
	if err != nil {
		return err
	}
	k.client = client.WithFieldOwner(live, "tenure-certificates")

	// The watches only wake the Keeper. They have a cache of their own, since it may see just one Secret.
	secret := &corev1.Secret{}
	watches, err := cache.New(mgr.GetConfig(), cache.Options{
		HTTPClient: mgr.GetHTTPClient(),
		Mapper:     mgr.GetRESTMapper(),
		ByObject: map[client.Object]cache.ByObject{secret: {
			Namespaces: map[string]cache.Config{k.Namespace: {}},
			Field:      fields.OneTermEqualSelector("metadata.name", SecretName),
		}},
	})
	if err != nil {
		return err
	}
	if err := mgr.Add(onEveryReplica{watches}); err != nil {
		return err
	}

	keeper := builder.ControllerManagedBy(mgr).Named("certificates").WithOptions(controller.Options{
		NeedLeaderElection: new(false),
		RateLimiter:        workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](100*time.Millisecond, 10*time.Second),
	})
	for _, kind := range append(configurationKinds(), secret) {
		keeper.WatchesRawSource(source.Kind(watches, kind, handler.EnqueueRequestsFromMapFunc(k.wake)))
	}
	return keeper.Complete(k)
}

func (k *Keeper) wake(_ context.Context, changed client.Object) []reconcile.Request {
	if changed.GetName() != SecretName && !slices.Contains(k.Configurations, changed.GetName()) {
		return nil
	}
	return []reconcile.Request{{Namespace: k.Namespace, Name: SecretName}}
}

// onEveryReplica runs a cache whether or not this replica leads.
type onEveryReplica struct{ manager.Runnable }

func (onEveryReplica) NeedLeaderElection() bool { return false }
