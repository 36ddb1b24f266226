package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/ownership"
	"github.com/tenure-operator/tenure/internal/plugin/preview"
	"github.com/tenure-operator/tenure/internal/plugin/render"
	"github.com/tenure-operator/tenure/internal/plugin/session"
	"github.com/tenure-operator/tenure/internal/resources"
)

func (p *plugin) plan() *cobra.Command {
	var files []string
	options := preview.Options{Diffs: true}
	command := p.withOutput(&cobra.Command{
		Use:   "plan (-f FILE | KIND/NAME)",
		Short: "Show what a track, a policy or a distribution would create, change and delete",
		Long: "Show what a track, a policy or a distribution would create, change and delete. Nothing is changed.\n\n" +
			"The exit status is 0 if it would do nothing, 1 if it would do something, and 2 if anything failed.",
		Example:           "  kubectl tenure plan -f policy.yaml\n  kubectl tenure plan gittrack/shop --from .",
		ValidArgsFunction: p.completeResource(resources.Holding),
		Args: func(_ *cobra.Command, args []string) error {
			if len(files) > 0 == (len(args) > 0) {
				return errors.New("give either -f FILE or KIND/NAME")
			}
			return nil
		},
		RunE: p.connected(session.Fresh, func(ctx context.Context, s *session.Session, args []string) error {
			subjects, err := p.subjects(ctx, s, files, args)
			if err != nil {
				return err
			}
			if options.From != "" && !slices.ContainsFunc(subjects, func(r shared.Resource) bool { return ownership.IsTrack(resources.Ref(r)) }) {
				return errors.New("--from is only for tracks")
			}
			plans, err := preview.Of(ctx, s, options, subjects...)
			if err != nil {
				return err
			}
			return cmp.Or(p.show(plans, render.Plans), diffStatus(plans))
		}),
	})
	command.Flags().StringArrayVarP(&files, "filename", "f", nil, "A file or a folder of resources, or - for standard input.")
	command.Flags().BoolVar(&options.Now, "now", false, "Judge a policy for a run that starts now, and not for its next tick.")
	withCheckout(command, &options.From)
	return command
}

func withCheckout(command *cobra.Command, from *string) {
	command.Flags().StringVar(from, "from", "", "The root `folder` of a local checkout, to read in place of a track's repository.")
	_ = command.MarkFlagDirname("from") // The flag exists.
}

// subjects returns the resources to plan, and leaves the session's catalog fresh.
func (p *plugin) subjects(ctx context.Context, s *session.Session, files, args []string) ([]shared.Resource, error) {
	documents, err := preview.ReadFiles(ctx, files, os.Stdin)
	if err != nil {
		return nil, err
	}
	if _, err := s.Catalog.Refresh(ctx); err != nil {
		return nil, err
	}
	if len(args) > 0 {
		resource, err := s.Resource(ctx, args, resources.Holding)
		return []shared.Resource{resource}, err
	}
	var caveats session.Caveats
	admitted, err := preview.Admit(ctx, s, documents, &caveats)
	render.Caveats(p.log, &caveats)
	return admitted, cmp.Or(err, p.log.Flush())
}

// diffStatus follows kubectl diff.
func diffStatus(plans []*preview.Plan) error {
	switch {
	case slices.ContainsFunc(plans, func(plan *preview.Plan) bool { return !plan.Complete() }):
		return exitCode(2)
	case slices.ContainsFunc(plans, func(plan *preview.Plan) bool { return len(plan.Changes) > 0 }):
		return exitCode(1)
	}
	return nil
}
