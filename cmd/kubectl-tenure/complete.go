package main

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/plugin/session"
	"github.com/tenure-operator/tenure/internal/plugin/terminal"
	"github.com/tenure-operator/tenure/internal/resources"
)

// completeResource offers the wanted kinds, or with none every kind, and then the names of their objects.
func (p *plugin) completeResource(wanted []resources.Kind) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		switch kind, _, slashed := strings.Cut(typed, "/"); {
		case len(args) == 0 && slashed:
			return offer(p.names(command.Context(), kind), kind+"/", typed)
		case len(args) == 0:
			offers, directive := offer(p.kindNames(command.Context(), wanted), "", typed)
			return offers, directive | cobra.ShellCompDirectiveNoSpace
		case len(args) == 1 && !strings.Contains(args[0], "/"):
			return offer(p.names(command.Context(), args[0]), "", typed)
		}
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
}

func (p *plugin) completeNames(kind string) cobra.CompletionFunc {
	return func(command *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return offer(p.names(command.Context(), kind), "", typed)
	}
}

func (p *plugin) completeFlags(root *cobra.Command) {
	// Registering fails only for a flag that does not exist.
	_ = root.RegisterFlagCompletionFunc("namespace", p.completeNames("namespaces"))
	_ = root.RegisterFlagCompletionFunc("context", func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		config, _ := p.flags.ToRawKubeConfigLoader().RawConfig()
		return offer(slices.Sorted(maps.Keys(config.Contexts)), "", typed)
	})
}

func offer(words []string, prefix, typed string) ([]string, cobra.ShellCompDirective) {
	var offers []string
	for _, word := range words {
		if word = terminal.Escape(prefix + word); strings.HasPrefix(word, typed) {
			offers = append(offers, word)
		}
	}
	return offers, cobra.ShellCompDirectiveNoFileComp
}

// kindNames and names return what they can: a shell has no place for an error.
func (p *plugin) kindNames(ctx context.Context, wanted []resources.Kind) []string {
	var names []string
	for _, kind := range wanted {
		names = append(names, strings.ToLower(kind.Kind)+"/")
	}
	if len(wanted) > 0 {
		return names
	}
	s, err := p.open(ctx, session.Cached)
	if err != nil {
		return nil
	}
	served, err := s.Catalog.Snapshot(ctx)
	if err != nil {
		return nil
	}
	for _, kind := range served.Stored() {
		names = append(names, strings.ToLower(kind.GroupKind().String())+"/")
	}
	return names
}

func (p *plugin) names(ctx context.Context, kind string) []string {
	s, err := p.open(ctx, session.Cached)
	if err != nil {
		return nil
	}
	mapping, err := s.Mapping(kind)
	if err != nil {
		return nil
	}
	var names []string
	for obj, err := range objects.ListMetadata(ctx, s.User, mapping.GroupVersionKind, client.InNamespace(s.Namespace)) {
		if err == nil {
			names = append(names, obj.Name)
		}
	}
	return names
}
