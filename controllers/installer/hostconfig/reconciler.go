// Package hostconfig reconciles K8sInstallerConfigs into Secrets that hold host scripts.
package hostconfig

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/byoh"
	"github.com/tenure-operator/tenure/internal/hostscript"
	"github.com/tenure-operator/tenure/internal/pass"
	"github.com/tenure-operator/tenure/internal/platform"
	"github.com/tenure-operator/tenure/internal/status"
)

// +kubebuilder:rbac:groups=installer.tenure.dev,resources=k8sinstallerconfigs,verbs=patch
// +kubebuilder:rbac:groups=installer.tenure.dev,resources=k8sinstallerconfigs/status;k8sinstallerconfigs/finalizers,verbs=update
// +kubebuilder:rbac:groups="",resources=secrets,verbs=create;patch;delete

const (
	// workers is enough to keep an API server busy. More cost memory, since each holds copies of the scripts.
	workers      = 16
	machineIndex = "machine"
)

var configKind = v1alpha1.GroupVersion.WithKind("K8sInstallerConfig")

type reconciler struct {
	*platform.Platform

	configs client.Reader
	fleet   *byoh.Fleet
}

// Setup adds to mgr the controller of configs, and that of the Secrets which outlive them.
func Setup(mgr manager.Manager, services *platform.Platform) error {
	api, err := dynamic.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return fmt.Errorf("making the client for BYOH's kinds: %w", err)
	}
	machines, secrets := make(wakeUps), make(wakeUps)
	r := &reconciler{Platform: services, configs: mgr.GetClient()}
	r.fleet = byoh.NewFleet(api, services.Catalog, byoh.Listeners{Machine: machines.send, Secret: secrets.send})

	configs := pass.Controller[*v1alpha1.K8sInstallerConfig]{
		Kind: &v1alpha1.K8sInstallerConfig{}, Workers: workers, Work: r.work, Forget: services.Applier.Forget,
		Watch: func(b *builder.Builder, kind schema.GroupKind) {
			b.WatchesRawSource(services.Owned.OwnerSource(kind)).WatchesRawSource(machines.source(r.configsOf))
		},
	}
	return errors.Join(
		mgr.GetFieldIndexer().IndexField(context.Background(), configs.Kind, machineIndex, func(obj client.Object) []string {
			return []string{byoh.OwnerName(obj)}
		}),
		mgr.Add(r.fleet),
		configs.Register(mgr, services),
		r.registerLeftovers(mgr, secrets),
	)
}

func (r *reconciler) work(ctx context.Context, p *pass.Pass, config *v1alpha1.K8sInstallerConfig) (pass.Outcome, error) {
	if config.DeletionTimestamp != nil {
		return pass.Outcome{}, r.finalize(ctx, p, config)
	}
	p.EchoRun()

	owner := byoh.Owner{Name: machineName(config)}
	if owner.Name != "" {
		var err error
		if owner, err = r.fleet.Owner(ctx, config.Namespace, owner.Name); err != nil {
			return pass.Outcome{}, err
		}
	}
	if err := owner.Paused(config); err != nil {
		return pass.Outcome{}, err
	}
	target, err := chooseTarget(config, owner)
	if err != nil {
		unpublish(config)
		return pass.Outcome{}, err
	}

	scripts, err := r.scripts(ctx, config, target)
	if unsupported, ok := errors.AsType[*hostscript.UnsupportedError](err); ok {
		return pass.Outcome{}, r.withdraw(ctx, p, config, status.Stalled(v1alpha1.ReasonUnsupportedHost, "%w", unsupported))
	}
	if err != nil {
		return pass.Outcome{}, err
	}
	if err := p.AddFinalizer(ctx); err != nil {
		return pass.Outcome{}, err
	}
	target.Digest = scripts.Digest()
	return r.publish(ctx, p.Owner, config, owner, target, scripts)
}

// scripts renders for target. Once they are used, those in the Secret stand, whatever a later Tenure would render.
func (r *reconciler) scripts(ctx context.Context, config *v1alpha1.K8sInstallerConfig, target v1alpha1.RenderedScripts) (hostscript.Scripts, error) {
	spec := config.Spec
	spec.Host, spec.KubernetesVersion = &target.Host, target.KubernetesVersion
	fresh, renderErr := hostscript.Render(&spec)
	if target.Used && target.Digest != "" && target.Digest != fresh.Digest() {
		stored, err := r.storedScripts(ctx, config)
		if err != nil || stored.Digest() == target.Digest {
			return stored, err
		}
	}
	if renderErr != nil {
		unpublish(config)
		return fresh, status.Stalled(shared.ReasonInvalidSpec, "%w", renderErr)
	}
	return fresh, nil
}

// configsOf includes the machine's namesake, which may have lost its owner reference in a restore.
func (r *reconciler) configsOf(ctx context.Context, machine types.NamespacedName) []reconcile.Request {
	var configs v1alpha1.K8sInstallerConfigList
	if err := r.configs.List(ctx, &configs, client.InNamespace(machine.Namespace), client.MatchingFields{machineIndex: machine.Name}); err != nil {
		log.FromContext(ctx).Error(err, "Finding a machine's configs failed", "machine", machine)
	}
	requests := []reconcile.Request{{NamespacedName: machine}}
	for i := range configs.Items {
		requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&configs.Items[i])})
	}
	return requests
}

// wakeUps carries names from the fleet to a controller.
type wakeUps chan event.TypedGenericEvent[types.NamespacedName]

func (w wakeUps) send(key types.NamespacedName) {
	w <- event.TypedGenericEvent[types.NamespacedName]{Object: key}
}

func (w wakeUps) source(requests handler.TypedMapFunc[types.NamespacedName, reconcile.Request]) source.Source {
	return source.Channel(w, handler.TypedEnqueueRequestsFromMapFunc(requests))
}
