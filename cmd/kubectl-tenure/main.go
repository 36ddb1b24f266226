// Command kubectl-tenure shows what Tenure will delete and why, and steers it.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/tenure-operator/tenure/internal/plugin/terminal"
)

// version is set by the linker.
var version = "dev"

// exitCode ends a command that has printed its answer, and whose answer is not plain success.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

func main() {
	// A command ends within moments, and would spend many of them collecting a heap of a few megabytes.
	debug.SetGCPercent(400)

	// Libraries would log what the cluster says, past the terminal's guard.
	klog.SetLogger(logr.Discard())
	log.SetLogger(logr.Discard())

	p := &plugin{flags: genericclioptions.NewConfigFlags(true).WithDiscoveryQPS(-1), out: terminal.New(os.Stdout), log: terminal.New(os.Stderr)}
	root := p.root()
	// kubectl completes a plugin's arguments through a program of this name.
	if strings.HasPrefix(filepath.Base(os.Args[0]), "kubectl_complete-") {
		root.SetArgs(append([]string{cobra.ShellCompRequestCmd}, os.Args[1:]...))
	}
	command, err := root.ExecuteContextC(context.Background())
	os.Exit(p.finish(command, cmp.Or(p.out.Flush(), err)))
}

func (p *plugin) root() *cobra.Command {
	root := &cobra.Command{
		Use:               "kubectl-tenure",
		Short:             "See what Tenure will delete and why, and steer it",
		Version:           version,
		Annotations:       map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl tenure"},
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{HiddenDefaultCmd: true},
	}
	p.flags.AddFlags(root.PersistentFlags())
	root.PersistentFlags().VisitAll(func(f *pflag.Flag) {
		f.Hidden = !slices.Contains([]string{"namespace", "context", "kubeconfig", "as", "request-timeout"}, f.Name)
	})
	p.completeFlags(root)
	root.AddCommand(p.status(), p.why(), p.upcoming(), p.plan(), p.tree(), p.approve(), p.run(), p.suspend(), p.resume(), p.script())
	return root
}

// finish reports an error, and returns the exit status.
func (p *plugin) finish(command *cobra.Command, err error) int {
	defer func() { _ = p.log.Flush() }()
	if code, answered := errors.AsType[exitCode](err); answered || err == nil {
		return int(code)
	}
	for line := range strings.SplitSeq(err.Error(), "\n") {
		p.log.Linef(terminal.Red, "error: %s", line)
	}
	if command.Name() == "plan" {
		return 2
	}
	return 1
}
