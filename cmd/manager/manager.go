package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/leaderelection"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics/filters"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/tenure-operator/tenure/internal/census"
	"github.com/tenure-operator/tenure/internal/fence"
	"github.com/tenure-operator/tenure/internal/platform"
)

// The metrics endpoint asks the API server who its client is, and whether it may read metrics.
// +kubebuilder:rbac:groups=authentication.k8s.io,resources=tokenreviews,verbs=create
// +kubebuilder:rbac:groups=authorization.k8s.io,resources=subjectaccessreviews,verbs=create

const (
	leaseName     = "tenure"
	leaseDuration = 15 * time.Second
	renewDeadline = 10 * time.Second
)

// shutdownTimeout leaves room for the shutdown delay within a pod's usual 30 seconds of grace.
const shutdownTimeout = 20 * time.Second

func newManager(ctx context.Context, o *options) (manager.Manager, error) {
	config, err := ctrl.GetConfig()
	if err != nil {
		return nil, fmt.Errorf("finding the cluster: %w", err)
	}
	config.UserAgent = "tenure/" + version
	config.WarningHandlerWithContext = log.NewKubeAPIWarningLogger(log.KubeAPIWarningLoggerOptions{Deduplicate: true})

	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme)
	for _, name := range o.enabledGroups {
		builder.Register(o.groups[name].addToScheme)
	}
	if err := builder.AddToScheme(scheme); err != nil {
		return nil, fmt.Errorf("registering the kinds: %w", err)
	}

	webhooks, keeper := newWebhookServer(o)
	lock := fence.NewLock(renewDeadline)
	mgr, err := ctrl.NewManager(config, ctrl.Options{
		Scheme:                              scheme,
		Cache:                               cache.Options{DefaultTransform: cache.TransformStripManagedFields()},
		LeaderElection:                      o.leaderElect,
		LeaderElectionID:                    leaseName,
		LeaderElectionResourceLockInterface: lock,
		LeaseDuration:                       new(leaseDuration),
		RenewDeadline:                       new(renewDeadline),
		LeaderElectionReleaseOnCancel:       true,
		GracefulShutdownTimeout:             new(shutdownTimeout + o.shutdownDelay),
		HealthProbeBindAddress:              o.probeAddress,
		Metrics: metricsserver.Options{
			BindAddress:    o.metricsAddress,
			SecureServing:  true,
			FilterProvider: filters.WithAuthenticationAndAuthorization,
		},
		WebhookServer: webhooks,
	})
	if err != nil {
		return nil, fmt.Errorf("making the manager: %w", err)
	}

	if o.leaderElect {
		// The lock needs the manager, to record its events.
		lock.Interface, err = leaderelection.NewResourceLock(rest.CopyConfig(config), mgr, leaderelection.Options{
			LeaderElection: true, LeaderElectionID: leaseName, LeaderElectionNamespace: o.Namespace, RenewDeadline: renewDeadline,
		})
		if err != nil {
			return nil, fmt.Errorf("setting up leader election: %w", err)
		}
		o.Fence = lock.Guard
	}
	if keeper != nil {
		if err := keeper.SetupWithManager(mgr); err != nil {
			return nil, fmt.Errorf("setting up the webhooks' certificate: %w", err)
		}
	}
	services, err := platform.New(ctx, mgr, o.Options)
	if err != nil {
		return nil, err
	}
	for _, name := range o.enabledGroups {
		if err := o.groups[name].setup(mgr, services); err != nil {
			return nil, fmt.Errorf("setting up the %s group: %w", name, err)
		}
	}
	// Ready means able to serve admission, which a replica that is not the leader is too.
	return mgr, errors.Join(
		census.Register(mgr),
		mgr.AddHealthzCheck("ping", healthz.Ping),
		mgr.AddReadyzCheck("webhooks", mgr.GetWebhookServer().StartedChecker()),
	)
}
