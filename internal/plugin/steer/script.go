package steer

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/internal/hostscript"
	"github.com/tenure-operator/tenure/internal/plugin/inspect"
	"github.com/tenure-operator/tenure/internal/plugin/session"
	"github.com/tenure-operator/tenure/internal/resources"
)

// Script returns one of a config's scripts, ready to run. It will run as root, so it is given only if the Secret
// holds the very text that the operator rendered for the present spec.
func Script(ctx context.Context, s *session.Session, config *installer.K8sInstallerConfig, uninstall bool, downloadPath string) (string, error) {
	stored := config.Status.InstallationSecret
	if summary := inspect.Summarize(config); stored == nil || config.Status.Scripts == nil || !uninstall && summary.State != resources.Ready {
		return "", fmt.Errorf("%s has no script to give: %s", resources.Name(summary.Resource), summary.Message)
	}
	var secret corev1.Secret
	if err := s.User.Get(ctx, client.ObjectKey{Namespace: config.Namespace, Name: stored.Name}, &secret); err != nil {
		return "", err
	}
	scripts := hostscript.Scripts{Install: string(secret.Data[installer.InstallKey]), Uninstall: string(secret.Data[installer.UninstallKey])}
	if scripts.Digest() != config.Status.Scripts.Digest {
		return "", fmt.Errorf("the Secret %s does not hold the scripts that Tenure rendered: try again once it has put them back", stored.Name)
	}
	if uninstall {
		return hostscript.Expand(scripts.Uninstall, downloadPath)
	}
	return hostscript.Expand(scripts.Install, downloadPath)
}
