package hostconfig

import (
	"cmp"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/byoh"
	"github.com/tenure-operator/tenure/internal/status"
)

// hasPublished goes by the finalizer, which comes just before the first Secret and, unlike the status, survives a
// restore and a clusterctl move.
func hasPublished(config *v1alpha1.K8sInstallerConfig) bool {
	return controllerutil.ContainsFinalizer(config, shared.Finalizer)
}

// machineName returns the config's ByoMachine, or "". A restore can drop the owner reference, and BYOH never puts it back.
func machineName(config *v1alpha1.K8sInstallerConfig) string {
	name := byoh.OwnerName(config)
	if name == "" && config.Spec.Host == nil && hasPublished(config) && config.Annotations[byoh.VersionAnnotation] != "" {
		return config.Name
	}
	return name
}

// chooseTarget returns the host and the version to render for, or what is awaited. The digest is the published one.
func chooseTarget(config *v1alpha1.K8sInstallerConfig, owner byoh.Owner) (target v1alpha1.RenderedScripts, err error) {
	if owner.Name == "" {
		if config.Spec.Host == nil {
			return target, status.Waiting(v1alpha1.ReasonWaitingForHost,
				"waiting for a host: set spec.host and spec.kubernetesVersion, or let a ByoMachine make this config from a template")
		}
		return v1alpha1.RenderedScripts{Host: *config.Spec.Host, KubernetesVersion: config.Spec.KubernetesVersion}, nil
	}

	awaited := owner.Awaited()
	if published := config.Status.Scripts; published != nil && (published.Used || owner.Used() || awaited != nil) {
		target = *published
		target.Used = published.Used || owner.Used()
		return target, nil
	}
	if awaited != nil {
		return target, awaited
	}
	if owner.Used() && !hasPublished(config) {
		return target, status.Waiting(v1alpha1.ReasonWaitingForMachine,
			"ByoMachine %s does not wait for an installation Secret: it is installed already, or is being deleted", owner.Name)
	}
	target = v1alpha1.RenderedScripts{
		Host:              owner.Machine.Host,
		KubernetesVersion: cmp.Or(config.Annotations[byoh.VersionAnnotation], config.Spec.KubernetesVersion),
		Used:              owner.Used(),
	}
	target.Host.OSImage = fmt.Sprintf("%.256s", target.Host.OSImage) // The status holds no more.
	if target.KubernetesVersion == "" {
		return target, status.Stalled(shared.ReasonInvalidSpec,
			"there is no Kubernetes version: set the annotation %s, as BYOH does, or spec.kubernetesVersion", byoh.VersionAnnotation)
	}
	return target, nil
}
