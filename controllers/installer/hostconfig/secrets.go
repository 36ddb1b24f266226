package hostconfig

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/apply"
	"github.com/tenure-operator/tenure/internal/byoh"
	"github.com/tenure-operator/tenure/internal/hostscript"
	"github.com/tenure-operator/tenure/internal/pass"
	"github.com/tenure-operator/tenure/internal/status"
)

// conflictRecheck is needed because no watch covers a stranger's Secret.
const conflictRecheck = 15 * time.Second

// secret is one Secret of a config.
type secret struct {
	name string
	data map[string][]byte
	// reference is nil for the Secret that must outlive the config.
	reference *metav1.OwnerReference
	// announce is the field of the status that names it.
	announce **v1alpha1.ScriptSecretRef
}

// publish writes the Secrets, and only then tells BYOH of them.
func (r *reconciler) publish(ctx context.Context, self shared.ObjectRef, config *v1alpha1.K8sInstallerConfig, owner byoh.Owner,
	target v1alpha1.RenderedScripts, scripts hostscript.Scripts,
) (pass.Outcome, error) {
	secrets := []secret{{
		name:      config.Name,
		data:      map[string][]byte{v1alpha1.InstallKey: []byte(scripts.Install), v1alpha1.UninstallKey: []byte(scripts.Uninstall)},
		reference: metav1.NewControllerRef(config, configKind),
		announce:  &config.Status.InstallationSecret,
	}}
	if owner.Name != "" {
		secrets = append(secrets, secret{
			name:     byoh.UninstallationSecretName(config.Name),
			data:     map[string][]byte{v1alpha1.UninstallKey: []byte(scripts.Uninstall)},
			announce: &config.Status.UninstallationSecret,
		})
	}
	cluster := config.Labels[byoh.ClusterLabel]
	if cluster == "" && owner.Machine != nil {
		cluster = owner.Machine.Cluster
	}

	for _, s := range secrets {
		manifest, err := s.manifest(config.Namespace, cluster)
		if err != nil {
			return pass.Outcome{}, err
		}
		session := r.Applier.Begin(apply.Options{Owner: self, Actor: r.Operator, OwnerReference: s.reference, ExactData: true})
		if result := session.Apply(ctx, manifest)[0]; result.Err != nil {
			unpublish(config)
			return unsynced(s.name, result)
		}
	}
	for _, s := range secrets {
		*s.announce = &v1alpha1.ScriptSecretRef{Name: s.name, Namespace: config.Namespace}
	}
	config.Status.Ready, config.Status.Scripts = true, &target
	return pass.Outcome{Reason: v1alpha1.ReasonScriptsReady, Message: "Secret " + config.Name + " holds the scripts"}, nil
}

// unpublish keeps BYOH from handing a host a Secret that may not hold this config's scripts.
func unpublish(config *v1alpha1.K8sInstallerConfig) {
	config.Status.Ready, config.Status.InstallationSecret, config.Status.UninstallationSecret = false, nil, nil
}

func (s secret) manifest(namespace, cluster string) (apply.Manifest, error) {
	body := corev1ac.Secret(s.name, namespace).WithType(byoh.SecretType).WithData(s.data)
	if cluster != "" {
		body.WithLabels(map[string]string{byoh.ClusterLabel: cluster})
	}
	source, err := json.Marshal(body)
	if err != nil {
		return apply.Manifest{}, fmt.Errorf("encoding Secret %s: %w", s.name, err)
	}
	manifest, err := apply.Parse(source)
	manifest.Strategy = apply.StrategyRecreate // An edit may have made it immutable.
	return manifest, err
}

func unsynced(name string, result apply.Result) (pass.Outcome, error) {
	switch result.Action {
	case apply.Conflict:
		return pass.Outcome{Again: conflictRecheck}, status.Stalled(shared.ReasonConflict,
			"Secret %s exists and is not this config's, so it is left alone: delete it, or give the config another name", name)
	case apply.Contested, apply.Terminating:
		return pass.Outcome{Again: result.RetryAfter}, status.Waiting(shared.ReasonRetrying, "Secret %s: %w", name, result.Err)
	default:
		return pass.Outcome{}, fmt.Errorf("writing Secret %s: %w", name, result.Err)
	}
}

// storedScripts returns what the Secret holds now, which is nothing if it is gone.
func (r *reconciler) storedScripts(ctx context.Context, config *v1alpha1.K8sInstallerConfig) (hostscript.Scripts, error) {
	var live corev1.Secret
	if err := r.Operator.Get(ctx, client.ObjectKeyFromObject(config), &live); client.IgnoreNotFound(err) != nil {
		return hostscript.Scripts{}, fmt.Errorf("reading Secret %s: %w", config.Name, err)
	}
	return hostscript.Scripts{Install: string(live.Data[v1alpha1.InstallKey]), Uninstall: string(live.Data[v1alpha1.UninstallKey])}, nil
}
