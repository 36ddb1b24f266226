package hostconfig

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/byoh"
	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/ownership"
	"github.com/tenure-operator/tenure/internal/pass"
)

// finalize needs neither the machine nor the Cluster, which may both be gone.
func (r *reconciler) finalize(ctx context.Context, p *pass.Pass, config *v1alpha1.K8sInstallerConfig) error {
	if !hasPublished(config) {
		return nil
	}
	if !slices.Contains(config.Finalizers, metav1.FinalizerOrphanDependents) {
		if err := r.removeScripts(ctx, p.Owner, config); err != nil {
			return err
		}
	}
	if err := r.release(ctx, p.Owner); err != nil {
		return err
	}
	return p.RemoveFinalizer(ctx)
}

// withdraw removes scripts that were made for another host than the config's present one, and returns problem.
func (r *reconciler) withdraw(ctx context.Context, p *pass.Pass, config *v1alpha1.K8sInstallerConfig, problem error) error {
	if err := r.removeScripts(ctx, p.Owner, config); err != nil {
		return err
	}
	config.Status.Scripts = nil
	return problem
}

// removeScripts deletes the config's own Secret, unless a deletion with --cascade=orphan has set it free.
func (r *reconciler) removeScripts(ctx context.Context, self shared.ObjectRef, config *v1alpha1.K8sInstallerConfig) error {
	found, err := r.secretOf(ctx, self, config.Name)
	if found == nil || !metav1.IsControlledBy(found, config) {
		return err
	}
	return r.remove(ctx, self, found, func(_ context.Context, live *unstructured.Unstructured) (bool, error) {
		return metav1.IsControlledBy(live, config), nil
	})
}

// release marks the uninstallation Secret as a leftover, which goes once no host needs it.
func (r *reconciler) release(ctx context.Context, self shared.ObjectRef) error {
	found, err := r.secretOf(ctx, self, byoh.UninstallationSecretName(self.Name))
	if found == nil {
		return err
	}
	return r.markLeftover(ctx, found)
}

// secretOf returns the Secret of that name if it is the config's, and otherwise nil.
func (r *reconciler) secretOf(ctx context.Context, config shared.ObjectRef, name string) (*objects.Metadata, error) {
	if err := r.Owned.Ensure(ctx, kinds.Secret.GroupKind()); err != nil {
		return nil, err
	}
	found := r.Owned.Get(shared.ObjectRef{Kind: kinds.Secret.Kind, Namespace: config.Namespace, Name: name})
	if found != nil {
		if owner, _ := ownership.Of(found); owner != config {
			found = nil
		}
	}
	return found, nil
}

// remove counts a Secret that is gone, or that the gate spares, as done.
func (r *reconciler) remove(ctx context.Context, config shared.ObjectRef, doomed *objects.Metadata,
	stillWanted func(context.Context, *unstructured.Unstructured) (bool, error),
) error {
	order := deletion.Order{Cause: deletion.Withdraw, Owner: config, Actor: r.Operator, StillWanted: stillWanted}
	if result := r.Gate.Open(order).Delete(ctx, doomed)[0]; result.Verdict == deletion.Failed {
		return fmt.Errorf("deleting Secret %s: %w", doomed.Name, result.Err)
	}
	return nil
}
