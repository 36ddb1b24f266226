package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/plugin/inspect"
	"github.com/tenure-operator/tenure/internal/plugin/render"
	"github.com/tenure-operator/tenure/internal/plugin/session"
	"github.com/tenure-operator/tenure/internal/plugin/steer"
	"github.com/tenure-operator/tenure/internal/plugin/terminal"
	"github.com/tenure-operator/tenure/internal/resources"
)

// plugin is what the commands share.
type plugin struct {
	flags *genericclioptions.ConfigFlags
	// out takes the answer, and log takes progress, questions and errors.
	out, log *terminal.Printer

	output        string
	allNamespaces bool
	wait          bool
	timeout       time.Duration
}

// namesObject takes KIND/NAME or KIND NAME.
func namesObject(command *cobra.Command, args []string) error {
	if len(args) < 1 || len(args) > 2 {
		return fmt.Errorf("name one object: %s", command.UseLine())
	}
	return nil
}

// connected gives a command its session.
func (p *plugin) connected(from session.Discovery, run func(ctx context.Context, s *session.Session, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		s, err := p.open(command.Context(), from)
		if err != nil {
			return err
		}
		return run(command.Context(), s, args)
	}
}

func (p *plugin) open(ctx context.Context, from session.Discovery) (*session.Session, error) {
	return session.Open(ctx, p.flags, "kubectl-tenure/"+version, from)
}

// onResource makes a command work on the one resource that its arguments name.
func (p *plugin) onResource(command *cobra.Command, wanted []resources.Kind, run func(context.Context, *session.Session, shared.Resource) error) *cobra.Command {
	command.Args, command.ValidArgsFunction = namesObject, p.completeResource(wanted)
	command.RunE = p.connected(session.Cached, func(ctx context.Context, s *session.Session, args []string) error {
		resource, err := s.Resource(ctx, args, wanted)
		if err != nil {
			return err
		}
		return run(ctx, s, resource)
	})
	return command
}

func (p *plugin) withOutput(command *cobra.Command) *cobra.Command {
	formats := []string{"json", "yaml"}
	command.Flags().FuncP("output", "o", "Print the answer in this `format`: json or yaml.", func(format string) error {
		if p.output = strings.ToLower(format); !slices.Contains(formats, p.output) {
			return errors.New("the formats are json and yaml")
		}
		return nil
	})
	_ = command.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp)) // The flag exists.
	return command
}

func (p *plugin) withAllNamespaces(command *cobra.Command) *cobra.Command {
	command.Flags().BoolVarP(&p.allNamespaces, "all-namespaces", "A", false, "Look in every namespace.")
	return command
}

func (p *plugin) withWait(command *cobra.Command) *cobra.Command {
	command.Flags().BoolVar(&p.wait, "wait", true, "Wait for the result, and exit with 1 unless the resource is then ready.")
	command.Flags().DurationVar(&p.timeout, "timeout", 10*time.Minute, "How long to wait. 0 means for ever.")
	return command
}

func (p *plugin) scope(s *session.Session) string {
	if p.allNamespaces {
		return metav1.NamespaceAll
	}
	return s.Namespace
}

// show prints an answer in the format that was asked for.
func (p *plugin) show[T any](answer T, inWords func(*terminal.Printer, T)) error {
	switch p.output {
	case "json":
		return p.out.JSON(answer)
	case "yaml":
		return p.out.YAML(answer)
	}
	inWords(p.out, answer)
	return nil
}

// follow waits for what was asked of a resource, shows its progress, and ends with its result.
func (p *plugin) follow(ctx context.Context, resource shared.Resource, asked string, await func(context.Context, steer.Progress) (shared.Resource, error)) error {
	p.log.Linef(terminal.Faint, "%s: %s", resources.Name(resources.Ref(resource)), asked)
	if err := p.log.Flush(); err != nil || !p.wait {
		return err
	}
	if p.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, p.timeout)
		defer cancel()
	}
	ended, err := await(ctx, func(now inspect.Summary) {
		render.Summary(p.log, now)
		_ = p.log.Flush() // Progress that cannot be shown stops nothing.
	})
	if err != nil {
		return err
	}
	result := inspect.Summarize(ended)
	if err := p.show(result, render.Summary); err != nil || result.State == resources.Ready {
		return err
	}
	return exitCode(1)
}
