package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/internal/hostscript"
	"github.com/tenure-operator/tenure/internal/plugin/session"
	"github.com/tenure-operator/tenure/internal/plugin/steer"
	"github.com/tenure-operator/tenure/internal/resources"
)

func (p *plugin) script() *cobra.Command {
	var uninstall bool
	var downloadPath string
	kind := resources.InstallerConfig.GroupKind().String()
	command := &cobra.Command{
		Use:               "script NAME",
		Short:             "Print a K8sInstallerConfig's script, ready to pipe to a host",
		Example:           "  kubectl tenure script edge-1 | ssh edge-1 sudo bash",
		Args:              namesObject,
		ValidArgsFunction: p.completeNames(kind),
		RunE: p.connected(session.Cached, func(ctx context.Context, s *session.Session, args []string) error {
			if len(args) == 1 && !strings.Contains(args[0], "/") {
				args = []string{kind, args[0]}
			}
			resource, err := s.Resource(ctx, args, []resources.Kind{resources.InstallerConfig})
			config, found := resource.(*installer.K8sInstallerConfig)
			if err != nil || !found {
				return err
			}
			script, err := steer.Script(ctx, s, config, uninstall, downloadPath)
			if err == nil {
				p.out.Script(script)
			}
			return err
		}),
	}
	command.Flags().BoolVar(&uninstall, "uninstall", false, "Print the script that undoes the installation.")
	command.Flags().StringVar(&downloadPath, "download-path", hostscript.DefaultDownloadPath, "Where the host keeps what it downloads.")
	return command
}
