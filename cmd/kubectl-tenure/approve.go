package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/plugin/render"
	"github.com/tenure-operator/tenure/internal/plugin/session"
	"github.com/tenure-operator/tenure/internal/plugin/steer"
	"github.com/tenure-operator/tenure/internal/plugin/terminal"
	"github.com/tenure-operator/tenure/internal/resources"
	"github.com/tenure-operator/tenure/internal/status"
)

func (p *plugin) approve() *cobra.Command {
	var yes bool
	var from string
	command := p.withWait(&cobra.Command{
		Use:     "approve KIND/NAME",
		Short:   "Show everything that is held, ask, and release it",
		Example: "  kubectl tenure approve gittrack/shop",
	})
	command.Flags().BoolVar(&yes, "yes", false, "Approve without asking.")
	withCheckout(command, &from)

	return p.onResource(command, resources.Holding, func(ctx context.Context, s *session.Session, resource shared.Resource) error {
		review, err := steer.ReviewHold(ctx, s, resource, from)
		if err != nil {
			return err
		}
		render.Review(p.out, review)
		if err := p.out.Flush(); err != nil {
			return err
		}
		if !yes {
			if err := p.confirm(fmt.Sprintf("Delete %s? Type yes to go ahead: ", status.Count(len(review.Objects), "object"))); err != nil {
				return err
			}
			if err := review.Recheck(ctx, s, from); err != nil {
				return err
			}
		}
		if err := steer.Approve(ctx, s, resource, review); err != nil {
			return err
		}
		return p.follow(ctx, resource, "approved", func(ctx context.Context, progress steer.Progress) (shared.Resource, error) {
			return steer.AwaitApproval(ctx, s, resource, review, progress)
		})
	})
}

// confirm returns nil only if a person at a terminal, who has seen the output, answers yes.
func (p *plugin) confirm(question string) error {
	if !terminal.Is(os.Stdin) || !terminal.Is(os.Stdout) {
		return errors.New("nothing is approved, since there is no terminal to ask at: add --yes to approve without asking")
	}
	if err := p.out.Prompt(question); err != nil {
		return err
	}
	answer, err := bufio.NewReader(os.Stdin).ReadString('\n')
	if err != nil || !strings.EqualFold(strings.TrimSpace(answer), "yes") {
		return errors.New("nothing is approved")
	}
	return nil
}
