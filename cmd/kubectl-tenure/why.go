package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tenure-operator/tenure/internal/plugin/inspect"
	"github.com/tenure-operator/tenure/internal/plugin/render"
	"github.com/tenure-operator/tenure/internal/plugin/session"
)

func (p *plugin) why() *cobra.Command {
	return p.withOutput(&cobra.Command{
		Use:               "why KIND/NAME",
		Short:             "Say who owns an object, what will delete it and when, and what protects it",
		Example:           "  kubectl tenure why deployment/web -n shop",
		Args:              namesObject,
		ValidArgsFunction: p.completeResource(nil),
		RunE: p.connected(session.Cached, func(ctx context.Context, s *session.Session, args []string) error {
			address, err := s.Address(args)
			if err != nil {
				return err
			}
			explanation, err := inspect.Why(ctx, s, address)
			if err != nil {
				return err
			}
			return p.show(explanation, render.Explanation)
		}),
	})
}
