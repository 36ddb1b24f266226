package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tenure-operator/tenure/internal/lifetime"
	"github.com/tenure-operator/tenure/internal/plugin/inspect"
	"github.com/tenure-operator/tenure/internal/plugin/render"
	"github.com/tenure-operator/tenure/internal/plugin/session"
)

func (p *plugin) upcoming() *cobra.Command {
	var within string
	command := p.withOutput(p.withAllNamespaces(&cobra.Command{
		Use:     "upcoming",
		Short:   "List what policies and TTLs will delete, in order of time",
		Example: "  kubectl tenure upcoming -A --within 7d",
		Args:    cobra.NoArgs,
		RunE: p.connected(session.Fresh, func(ctx context.Context, s *session.Session, _ []string) error {
			span, err := lifetime.ParseDuration(within)
			if err != nil {
				return fmt.Errorf("--within: %w", err)
			}
			timeline, err := inspect.Upcoming(ctx, s, p.scope(s), span)
			if err != nil {
				return err
			}
			return p.show(timeline, render.Timeline)
		}),
	}))
	command.Flags().StringVar(&within, "within", "24h", "How far to look ahead, such as 90m, 7d or 2w.")
	return command
}
