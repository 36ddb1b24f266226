package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tenure-operator/tenure/internal/plugin/inspect"
	"github.com/tenure-operator/tenure/internal/plugin/render"
	"github.com/tenure-operator/tenure/internal/plugin/session"
)

func (p *plugin) status() *cobra.Command {
	return p.withOutput(p.withAllNamespaces(&cobra.Command{
		Use:     "status",
		Short:   "List everything that Tenure runs, with holds and failures first",
		Example: "  kubectl tenure status -A",
		Args:    cobra.NoArgs,
		RunE: p.connected(session.Cached, func(ctx context.Context, s *session.Session, _ []string) error {
			overview, err := inspect.Status(ctx, s, p.scope(s))
			if err != nil {
				return err
			}
			return p.show(overview, render.Overview)
		}),
	}))
}
