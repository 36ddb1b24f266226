// Package installer defaults and validates the kinds of the installer group.
package installer

import (
	"context"
	"errors"

	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/internal/admit"
	"github.com/tenure-operator/tenure/internal/agent"
)

// +kubebuilder:webhook:path=/mutate-installer-tenure-dev-v1alpha1-agentaction,mutating=true,failurePolicy=fail,sideEffects=None,groups=installer.tenure.dev,resources=agentactions,verbs=create;update,versions=v1alpha1,name=agentactions.installer.tenure.dev,admissionReviewVersions=v1
// +kubebuilder:webhook:path=/validate-installer-tenure-dev-v1alpha1-agentaction,mutating=false,failurePolicy=fail,sideEffects=None,groups=installer.tenure.dev,resources=agentactions,verbs=create;update,versions=v1alpha1,name=agentactions.installer.tenure.dev,admissionReviewVersions=v1
// +kubebuilder:webhook:path=/mutate-installer-tenure-dev-v1alpha1-agentconfig,mutating=true,failurePolicy=fail,sideEffects=None,groups=installer.tenure.dev,resources=agentconfigs,verbs=create;update,versions=v1alpha1,name=agentconfigs.installer.tenure.dev,admissionReviewVersions=v1
// +kubebuilder:webhook:path=/validate-installer-tenure-dev-v1alpha1-agentconfig,mutating=false,failurePolicy=fail,sideEffects=None,groups=installer.tenure.dev,resources=agentconfigs,verbs=create;update,versions=v1alpha1,name=agentconfigs.installer.tenure.dev,admissionReviewVersions=v1

// Agents admits AgentActions and AgentConfigs.
type Agents struct {
	// Defaults are the operator's TTLs.
	Defaults installer.Retention
	// Configs reads AgentConfigs, with no cache.
	Configs client.Reader
}

// Register adds the webhooks of both kinds to mgr.
func (w Agents) Register(mgr manager.Manager) error {
	return errors.Join(
		builder.WebhookManagedBy(mgr, &installer.AgentAction{}).
			WithDefaulter(admit.Defaulter[*installer.AgentAction](w.defaultAction)).
			WithValidator(admit.Validator[*installer.AgentAction](w.validateAction)).Complete(),
		builder.WebhookManagedBy(mgr, &installer.AgentConfig{}).
			WithDefaulter(admit.Defaulter[*installer.AgentConfig](w.defaultConfig)).
			WithValidator(admit.Validator[*installer.AgentConfig](validateAgentConfig)).Complete(),
	)
}

func (w Agents) defaultConfig(ctx context.Context, config *installer.AgentConfig) error {
	stored, err := admit.StoredSpec[installer.Retention](ctx)
	config.Spec.Retention = agent.FirstRetention(config.Spec.Retention, stored, w.Defaults)
	return err
}

func (w Agents) defaultAction(ctx context.Context, action *installer.AgentAction) error {
	stored, err := admit.StoredSpec[installer.Retention](ctx)
	if action.Spec.Retention = agent.FirstRetention(action.Spec.Retention, stored); err != nil || agent.HasBothTTLs(action.Spec.Retention) {
		return err
	}
	if len(checkConfigName(action.Spec)) > 0 {
		return nil // Validation refuses it, and names the field.
	}
	config, err := agent.Config(ctx, w.Configs, action)
	if agent.IsConfigNotFound(err) {
		// Helm and kubectl may send an action just before its config. It waits, and gets that config's TTLs.
		return nil
	}
	action.Spec.Retention = agent.FirstRetention(action.Spec.Retention, config.Retention, w.Defaults)
	return err
}
