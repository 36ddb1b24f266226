package inspect

import (
	"cmp"
	"context"
	"slices"
	"strings"

	kstatus "github.com/fluxcd/cli-utils/pkg/kstatus/status"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/apply"
	"github.com/tenure-operator/tenure/internal/health"
	"github.com/tenure-operator/tenure/internal/ownership"
	"github.com/tenure-operator/tenure/internal/plugin/session"
)

// Tree is an owner and its objects.
type Tree struct {
	Owner   Summary `json:"owner"`
	Objects []Leaf  `json:"objects"`
	session.Caveats
}

// Leaf is one object and its health, as kstatus judges it.
type Leaf struct {
	Object  shared.ObjectRef `json:"object"`
	Health  kstatus.Status   `json:"health"`
	Message string           `json:"message,omitempty"`
	// KeptBy is the mark that stops its deletion, if it has one.
	KeptBy string `json:"keptBy,omitempty"`
}

// Objects finds an owner's objects, in order of namespace.
func Objects(ctx context.Context, s *session.Session, owner shared.Resource) (*Tree, error) {
	tree := &Tree{Owner: Summarize(owner), Objects: []Leaf{}}
	// A cached catalog could lack the kind of some of them.
	served, err := s.Catalog.Refresh(ctx)
	if err != nil {
		return nil, err
	}
	applier, err := s.Applier(ctx, owner, &tree.Caveats)
	if err != nil {
		return nil, err
	}
	mine := applier.Begin(apply.Options{Owner: tree.Owner.Resource, DryRun: true}).Mine()
	for i, verdict := range new(health.Monitor).Check(ctx, s.User, s.Limiter, served, mine) {
		leaf := Leaf{Object: shared.RefTo(mine[i]), Health: verdict.Status, KeptBy: ownership.KeptBy(mine[i])}
		if !verdict.Healthy() {
			leaf.Message = verdict.Message
		}
		tree.Objects = append(tree.Objects, leaf)
	}
	slices.SortFunc(tree.Objects, func(a, b Leaf) int {
		return cmp.Or(strings.Compare(a.Object.Namespace, b.Object.Namespace), a.Object.Compare(b.Object))
	})
	return tree, context.Cause(ctx)
}
