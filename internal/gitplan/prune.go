package gitplan

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/utils/ptr"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/apply"
	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/internal/objects"
)

// Prune is the judgement on the objects that a track owns and no longer declares.
type Prune struct {
	// Proposal holds those that are to go, and the reason to wait for approval if there is one.
	deletion.Proposal

	// Spared stay by a rule, and Failed because they could not be shown safe to delete.
	Spared, Failed []shared.Finding
}

// Settled reports whether nothing is left that may yet have to be deleted.
func (p *Prune) Settled() bool {
	return len(p.Doomed)+len(p.Failed) == 0 &&
		!slices.ContainsFunc(p.Spared, func(f shared.Finding) bool { return f.Reason == gittrackv1.ReasonInDoubt })
}

// Note adds the gate's answers for objects that it did not delete.
func (p *Prune) Note(results []deletion.Result) {
	for _, result := range results {
		switch result.Verdict {
		case deletion.Spared:
			p.Spared = append(p.Spared, result.Finding)
		case deletion.Failed:
			p.Failed = append(p.Failed, result.Finding)
		case deletion.Deleted, deletion.Gone:
		}
	}
}

// Leftovers returns the track's objects that the commit does not declare, with no request.
func (p *Planner) Leftovers() []*objects.Metadata {
	return p.Begin(true).Select(func(obj *objects.Metadata) bool { return !p.Declared.Declares(shared.RefTo(obj)) })
}

// PruneBase returns the number of objects that a prune of leftovers is measured against. To be true it must
// be taken, and stored in the status, before anything new is applied.
func (p *Planner) PruneBase(leftovers []*objects.Metadata) int {
	return deletion.Base(p.Track.TrackStatus().PruneBase, len(p.Begin(true).Mine()), len(leftovers))
}

// JudgePrune decides which of the leftovers go, and whether that needs approval.
func (p *Planner) JudgePrune(ctx context.Context, leftovers []*objects.Metadata, base int) *Prune {
	prune, spec := &Prune{}, p.Track.TrackSpec()
	var candidates []*objects.Metadata
	var refs []shared.ObjectRef
	for _, obj := range leftovers {
		switch ref := shared.RefTo(obj); {
		case !ptr.Deref(spec.Prune, false):
			prune.Spared = append(prune.Spared, finding(ref, gittrackv1.ReasonPruneOff, "spec.prune is false"))
		case p.Declared.Doubts(ref):
			prune.Spared = append(prune.Spared, finding(ref, gittrackv1.ReasonInDoubt, "a manifest in status.failures may be meant for it"))
		default:
			candidates, refs = append(candidates, obj), append(refs, ref)
		}
	}
	if len(candidates) == 0 {
		return prune
	}

	claims, err := p.claims(ctx, refs)
	candidates = slices.DeleteFunc(candidates, func(obj *objects.Metadata) bool {
		ref := shared.RefTo(obj)
		switch claim, claimed := claims[ref]; {
		case err != nil:
			prune.Failed = append(prune.Failed, finding(ref, deletion.ReasonDoubt, "another track may declare it: %v", err))
		case claim.doubt != nil:
			prune.Failed = append(prune.Failed, finding(ref, deletion.ReasonDoubt, "%s may declare it: %v", claim.by, claim.doubt))
		case claimed:
			prune.Spared = append(prune.Spared, finding(ref, gittrackv1.ReasonHandOver, "%s declares it", claim.by))
			base--
		default:
			return false
		}
		return true
	})
	var stopped []deletion.Result
	prune.Proposal, stopped = p.Begin(true).Propose(ctx, deletion.Prune, deletion.Removal{
		Doomed: candidates, Undecided: len(prune.Failed), Owned: base, MaxDeletions: spec.MaxDeletions, Standing: p.Track.TrackStatus().Held,
	})
	prune.Note(stopped)
	return prune
}

// Deletions joins the prune with the recreations that need approval, so that a track has one hold.
func (p *Prune) Deletions(results []apply.Result) deletion.Proposal {
	all := p.Proposal
	all.Doomed = slices.Clip(all.Doomed)
	for _, result := range results {
		if result.Action != apply.NeedsApproval {
			continue
		}
		if all.Doomed = append(all.Doomed, result.Live); all.Reason == "" {
			all.Reason = fmt.Sprintf("it would recreate %s, and lose what that holds", shared.RefTo(result.Live))
		}
	}
	return all
}

// Blocked reports whether deletions must wait because the rest of the commit has not applied. What replaces
// an object must be there before the object goes.
func (d *Declaration) Blocked(results []apply.Result) bool {
	return len(d.Failures) > 0 || slices.ContainsFunc(results, func(result apply.Result) bool {
		return result.Err != nil && result.Action != apply.NeedsApproval && result.Action != apply.Contested
	})
}

func finding(ref shared.ObjectRef, reason, format string, args ...any) shared.Finding {
	return shared.Finding{Object: ref, Reason: reason, Message: fmt.Sprintf(format, args...)}
}
