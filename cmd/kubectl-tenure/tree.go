package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/plugin/inspect"
	"github.com/tenure-operator/tenure/internal/plugin/render"
	"github.com/tenure-operator/tenure/internal/plugin/session"
	"github.com/tenure-operator/tenure/internal/resources"
)

func (p *plugin) tree() *cobra.Command {
	command := p.withOutput(&cobra.Command{
		Use:     "tree KIND/NAME",
		Short:   "List an owner's objects and their health",
		Example: "  kubectl tenure tree gittrack/shop",
	})
	return p.onResource(command, resources.Owning, func(ctx context.Context, s *session.Session, owner shared.Resource) error {
		tree, err := inspect.Objects(ctx, s, owner)
		if err != nil {
			return err
		}
		return p.show(tree, render.Tree)
	})
}
