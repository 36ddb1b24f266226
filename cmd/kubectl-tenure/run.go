package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/plugin/session"
	"github.com/tenure-operator/tenure/internal/plugin/steer"
	"github.com/tenure-operator/tenure/internal/resources"
)

func (p *plugin) run() *cobra.Command {
	command := p.withOutput(p.withWait(&cobra.Command{
		Use:     "run KIND/NAME",
		Short:   "Sync, run or retry now, and wait for the result",
		Example: "  kubectl tenure run gittrack/shop\n  kubectl tenure run agentaction/migrate --timeout 1h",
	}))
	return p.onResource(command, resources.All, func(ctx context.Context, s *session.Session, resource shared.Resource) error {
		request, err := steer.Run(ctx, s, resource)
		if err != nil {
			return err
		}
		return p.follow(ctx, resource, "run requested", func(ctx context.Context, progress steer.Progress) (shared.Resource, error) {
			return steer.AwaitRun(ctx, s, resource, request, progress)
		})
	})
}
