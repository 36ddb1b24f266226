package agent

import (
	"cmp"
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/internal/status"
)

// ConfigName returns the name of the config that the action would run with.
func ConfigName(action *installer.AgentAction) string {
	if named := action.Spec.AgentConfig; named != nil {
		return named.Name
	}
	return installer.DefaultAgentConfig
}

// Config returns the settings that the action runs with. They are empty if it names no config and its namespace
// has no default one. The reader must have no cache, or a config that was made a moment ago would be skipped.
func Config(ctx context.Context, reader client.Reader, action *installer.AgentAction) (installer.AgentConfigSpec, error) {
	config, name := &installer.AgentConfig{}, ConfigName(action)
	switch err := reader.Get(ctx, client.ObjectKey{Namespace: action.Namespace, Name: name}, config); {
	case apierrors.IsNotFound(err) && action.Spec.AgentConfig != nil:
		return config.Spec, status.Waiting(installer.ReasonConfigNotFound,
			"AgentConfig %s does not exist, and the action does not start without it: create it, or change spec.agentConfig.name", name)
	case client.IgnoreNotFound(err) != nil:
		return config.Spec, fmt.Errorf("reading AgentConfig %s: %w", name, err)
	}
	return config.Spec, nil
}

// IsConfigNotFound reports whether an error from Config means that the named config does not exist.
func IsConfigNotFound(err error) bool {
	_, reason := status.Classify(err)
	return reason == installer.ReasonConfigNotFound
}

// FirstRetention takes each TTL from the first of the choices that has it.
func FirstRetention(choices ...installer.Retention) installer.Retention {
	var first installer.Retention
	for _, choice := range choices {
		first.TTLSecondsAfterFinished = cmp.Or(first.TTLSecondsAfterFinished, choice.TTLSecondsAfterFinished)
		first.TTLSecondsAfterFailure = cmp.Or(first.TTLSecondsAfterFailure, choice.TTLSecondsAfterFailure)
	}
	return first
}

// HasBothTTLs reports whether there is nothing left to default.
func HasBothTTLs(ttls installer.Retention) bool {
	return ttls.TTLSecondsAfterFinished != nil && ttls.TTLSecondsAfterFailure != nil
}
