package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/plugin/render"
	"github.com/tenure-operator/tenure/internal/plugin/session"
	"github.com/tenure-operator/tenure/internal/plugin/steer"
	"github.com/tenure-operator/tenure/internal/plugin/terminal"
	"github.com/tenure-operator/tenure/internal/resources"
)

func (p *plugin) suspend() *cobra.Command {
	return p.setSuspend(&cobra.Command{Use: "suspend KIND/NAME", Short: "Stop a track, a policy or a distribution"}, true, "suspended")
}

func (p *plugin) resume() *cobra.Command {
	return p.setSuspend(&cobra.Command{Use: "resume KIND/NAME", Short: "Let a suspended resource go on"}, false, "resumed")
}

func (p *plugin) setSuspend(command *cobra.Command, suspend bool, done string) *cobra.Command {
	return p.onResource(command, resources.Holding, func(ctx context.Context, s *session.Session, resource shared.Resource) error {
		var caveats session.Caveats
		if err := steer.Suspend(ctx, s, resource, suspend, &caveats); err != nil {
			return err
		}
		p.out.Linef(terminal.Plain, "%s %s", resources.Name(resources.Ref(resource)), done)
		render.Caveats(p.log, &caveats)
		return nil
	})
}
