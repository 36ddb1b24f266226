package gittrack

import (
	"context"
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/tenure-operator/tenure/internal/apply"
	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/internal/gitplan"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/ownership"
	"github.com/tenure-operator/tenure/internal/status"
)

// judgement is a Prune, kept so that a hold or a spared Namespace costs no requests at each wake-up.
// Only the pass that made it may delete by it.
type judgement struct {
	*gitplan.Prune

	made time.Time
	// base is the number of objects that it was measured against.
	base int
	// leftovers says of each object that was judged whether a mark of its own spared it.
	leftovers map[types.UID]bool
}

func (j *judgement) prune() *gitplan.Prune {
	if j == nil {
		return &gitplan.Prune{}
	}
	return j.Prune
}

func (j *judgement) covers(state map[types.UID]bool) bool {
	return j != nil && maps.Equal(j.leftovers, state)
}

func stateOf(leftovers []*objects.Metadata) map[types.UID]bool {
	state := make(map[types.UID]bool, len(leftovers))
	for _, obj := range leftovers {
		state[obj.UID] = obj.DeletionTimestamp != nil || ownership.KeptBy(obj) != ""
	}
	return state
}

// judge brings the judgement up to date, and with it the number that the prune is measured against.
func (w *work) judge(ctx context.Context, leftovers []*objects.Metadata) {
	m, state := w.memory, stateOf(leftovers)
	if !m.judgement.covers(state) {
		m.judgement = &judgement{Prune: &gitplan.Prune{}, made: w.started, leftovers: state}
		if len(leftovers) > 0 {
			m.judgement.base = w.planner.PruneBase(leftovers)
			m.judgement.Prune = w.planner.JudgePrune(ctx, leftovers, m.judgement.base)
		}
	}
	// The pass that made the judgement may have failed to write the status. With a kind unseen, its count is too low.
	if !m.judgement.Settled() && len(w.unseen) == 0 {
		w.status.PruneBase = new(status.Int32(m.judgement.base))
	}
}

// reserveBase notes what a prune is to be measured against, if there may be one that this pass cannot judge.
func (w *work) reserveBase(leftovers []*objects.Metadata, mayPrune bool) {
	m := w.memory
	switch {
	case w.status.PruneBase != nil:
	case len(w.unseen) > 0:
		// The index lacks some of the track's objects, which the last pass has counted.
		w.status.PruneBase = new(max(status.Int32(w.planner.PruneBase(nil)), w.status.ObjectsInSync-w.status.ObjectsIgnored))
	case len(w.status.Kinds) == 0 && !m.discovered, // Leftovers may yet be discovered, of kinds that nothing watches.
		!mayPrune && len(leftovers) > 0 && (!m.judgement.covers(stateOf(leftovers)) || !m.judgement.Settled()):
		w.status.PruneBase = new(status.Int32(w.planner.PruneBase(nil)))
	}
}

// prepare stores what must outlast a crash in the middle of applying: the kinds, and the size and the hold of
// the prune as they are before new objects make it look smaller.
func (w *work) prepare(ctx context.Context, mayPrune bool) error {
	leftovers := w.planner.Leftovers()
	w.reserveBase(leftovers, mayPrune)
	w.recordKinds(leftovers, gitplan.RecordedKinds(w.track))
	if mayPrune {
		w.judge(ctx, leftovers)
		if w.status.Held == nil && !w.awaitsGit.Load() && ctx.Err() == nil {
			_ = w.pass.Release(ctx, &w.status.Held, w.memory.judgement.Proposal) // A new hold has no approval; prune reports it.
		}
	}
	return w.pass.Save(ctx)
}

// prune deletes what has left git, and recreates what needed approval, once the rest has applied and any hold
// is released. It returns the problem of a hold that stands.
func (w *work) prune(ctx context.Context) error {
	m, leftovers := w.memory, w.planner.Leftovers()
	w.recordKinds(leftovers, sets.KeySet(w.unseen))
	w.judge(ctx, leftovers)
	if w.awaitsGit.Load() || ctx.Err() != nil {
		m.judgement = nil
		return nil
	}
	deletions := m.judgement.Deletions(m.results)
	mayGo := len(deletions.Doomed) > 0 &&
		(deletions.Reason == "" || deletion.Approved(w.track, w.status.Held) && deletions.Covered(w.track, w.status.Held))
	switch {
	case mayGo && m.declared.Blocked(m.results):
		// An approval is not used up until it can be acted on.
		w.status.Held = deletions.Hold(w.track, w.status.Held)
		return nil
	case mayGo && !m.judgement.made.Equal(w.started):
		m.judgement = nil
		return w.prune(ctx)
	}
	if err := w.pass.Release(ctx, &w.status.Held, deletions); err != nil {
		return err
	}

	if err := w.recreate(ctx); err != nil {
		return err
	}
	if doomed := m.judgement.Doomed; len(doomed) > 0 {
		results := w.planner.Begin(false).Remove(ctx, deletion.Prune, doomed...)
		w.done.notePrune(results)
		m.judgement.Proposal = deletion.Proposal{}
		m.judgement.Note(results)
		leftovers = w.planner.Leftovers()
		m.judgement.leftovers = stateOf(leftovers)
		w.recordKinds(leftovers, sets.KeySet(w.unseen))
	}
	if m.judgement.Settled() && len(w.unseen) == 0 {
		w.status.PruneBase = nil
	}
	return nil
}

// recreate deletes the objects whose recreation has just been approved, and makes them again.
func (w *work) recreate(ctx context.Context) error {
	m := w.memory
	var doomed []*objects.Metadata
	var indexes []int
	for i, result := range m.results {
		if result.Action == apply.NeedsApproval {
			doomed, indexes = append(doomed, result.Live), append(indexes, i)
		}
	}
	if len(doomed) == 0 {
		return nil
	}
	results := w.planner.Begin(false).Remove(ctx, deletion.Recreate, doomed...)
	m.judgement.Note(results)
	for _, i := range indexes {
		m.results[i] = apply.Result{}
	}
	return w.applyChanged(ctx)
}
