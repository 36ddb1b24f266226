package gitplan

import (
	"context"
	"slices"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/apply"
	"github.com/tenure-operator/tenure/internal/status"
)

// Pruned is the reason, in a preview's sample, of an object that would be deleted.
const Pruned = "Pruned"

// Plan is what a track would do with a commit.
type Plan struct {
	// Results has one entry for each of the Declaration's Objects, as checked by the API server.
	Results []apply.Result
	Prune   *Prune
}

// Plan works out what a sync would do, and changes nothing. The applier's index must hold the kinds that the
// track has objects of: see Index and RecordedKinds.
func (p *Planner) Plan(ctx context.Context) *Plan {
	plan := &Plan{Results: make([]apply.Result, len(p.Declared.Objects))}
	var unsettled []int
	for i := range p.Declared.Objects {
		var ran bool
		if plan.Results[i], ran = p.AlreadyRan(&p.Declared.Objects[i]); !ran {
			unsettled = append(unsettled, i)
		}
	}
	p.Declared.Apply(ctx, p.Begin(true), unsettled, plan.Results)
	leftovers := p.Leftovers()
	plan.Prune = p.JudgePrune(ctx, leftovers, p.PruneBase(leftovers))
	return plan
}

// Apply sends some of the Objects through a session, and puts their results at the same indexes.
func (d *Declaration) Apply(ctx context.Context, session *apply.Session, indexes []int, results []apply.Result) {
	if len(indexes) == 0 {
		return
	}
	manifests := make([]apply.Manifest, len(indexes))
	for i, at := range indexes {
		manifests[i] = d.Objects[at].Manifest
	}
	for i, result := range session.Apply(ctx, manifests...) {
		results[indexes[i]] = result
	}
}

// Preview sums the plan up for a status.
func (plan *Plan) Preview(declared *Declaration) *gittrackv1.Preview {
	var created, changed, pruned status.Tally
	for i, result := range plan.Results {
		object := &declared.Objects[i]
		switch {
		case result.Action == apply.NeedsApproval:
			changed.Add(finding(object.Ref(), string(apply.Recreated), "%s", object.Position))
		case !result.Wrote():
		case result.Action == apply.Created:
			created.Add(finding(object.Ref(), string(result.Action), "%s", object.Position))
		default:
			changed.Add(finding(object.Ref(), string(result.Action), "%s", object.Position))
		}
	}
	for _, obj := range plan.Prune.Doomed {
		pruned.Add(shared.Finding{Object: shared.RefTo(obj), Reason: Pruned})
	}
	return &gittrackv1.Preview{
		Create: created.Count,
		Change: changed.Count,
		Prune:  pruned.Count,
		Hold:   status.Bound(plan.Prune.Deletions(plan.Results).Reason),
		Sample: slices.Concat(created.Sample, changed.Sample, pruned.Sample),
	}
}
