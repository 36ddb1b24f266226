package gittrack

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/apply"
	"github.com/tenure-operator/tenure/internal/gitplan"
	"github.com/tenure-operator/tenure/internal/identity"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/pass"
)

// work is one pass of one track.
type work struct {
	*Tracks

	pass    *pass.Pass
	track   gittrackv1.Track
	spec    *gittrackv1.GitTrackSpec
	status  *gittrackv1.GitTrackStatus
	memory  *memory
	label   string
	started time.Time

	actor   identity.Actor
	served  *kinds.Snapshot
	planner *gitplan.Planner
	// unseen holds the kinds that the track may have objects of, and that cannot be watched.
	unseen map[schema.GroupKind]error

	// awaitsGit is set when the pass has asked the git server a question, and cannot conclude without the answer.
	awaitsGit atomic.Bool
	// unfinished asks for a retry, with backoff.
	unfinished bool
	done       deeds
}

func (w *work) run(ctx context.Context) (pass.Outcome, error) {
	// The mode comes first because it needs no manifests: it must be possible to make a track safe to delete
	// while git is down.
	if err := w.observe(ctx); err != nil {
		return pass.Outcome{}, err
	}
	w.switchMode(ctx)
	if w.track.GetDeletionTimestamp() != nil {
		return pass.Outcome{}, w.modeProblem()
	}
	if w.spec.Suspend {
		return w.suspended()
	}

	// With a fetch that has failed or is still running, drift is repaired from the last good commit.
	unfetched := w.refresh(ctx)
	if w.memory.read == nil {
		return pass.Outcome{}, cmp.Or(w.modeProblem(), unfetched)
	}
	w.declare(ctx)
	if w.spec.DryRun {
		return w.preview(ctx, unfetched)
	}
	return w.sync(ctx, unfetched)
}

// observe watches the kinds in the status, and finds out whose rights the pass has.
func (w *work) observe(ctx context.Context) (err error) {
	if w.served, err = w.Catalog.Snapshot(ctx); err != nil {
		return err
	}
	w.unseen = gitplan.Index(ctx, w.Applier, w.served, gitplan.RecordedKinds(w.track))
	w.actor, err = w.Actors.For(ctx, w.track.GetNamespace(), w.spec.Account)
	return err
}

// declare brings the declaration up to date with the commit and with the kinds that are served.
func (w *work) declare(ctx context.Context) {
	m := w.memory
	if m.declared == nil || m.redeclare || !m.declared.Fits(w.served) {
		m.declared, m.redeclare = gitplan.Declare(w.track, m.read, w.served, m.declared), false
		m.results, m.versions = make([]apply.Result, len(m.declared.Objects)), make([]string, len(m.declared.Objects))
		m.recheck(w.started)
		m.backoff = 0
	}
	// A kind that cannot be watched shows in the results of its objects.
	gitplan.Index(ctx, w.Applier, w.served, m.declared.Kinds().Difference(gitplan.RecordedKinds(w.track)))
	w.planner = &gitplan.Planner{
		Track: w.track, Files: m.snapshot, Declared: m.declared, Served: w.served,
		Applier: w.Applier, Actor: w.actor, Roster: w.roster, Checkout: w.checkout,
	}
}

// sync applies the commit and then, unless the source is in doubt, prunes.
func (w *work) sync(ctx context.Context, unfetched error) (pass.Outcome, error) {
	w.status.Preview = nil
	defer w.announce(ctx)
	if err := w.prepare(ctx, unfetched == nil); err != nil {
		return pass.Outcome{}, err
	}
	if err := w.apply(ctx); err != nil {
		return pass.Outcome{}, err
	}
	var held error
	if unfetched == nil {
		w.discover(ctx)
		held = w.prune(ctx)
	}
	if ctx.Err() != nil {
		return pass.Outcome{}, context.Cause(ctx)
	}
	w.reportHealth(ctx, w.memory.results)
	return w.conclude(w.memory.results, w.memory.judgement.prune(), unfetched, held)
}

func (w *work) preview(ctx context.Context, unfetched error) (pass.Outcome, error) {
	m := w.memory
	if unfetched != nil {
		return pass.Outcome{}, unfetched
	}
	w.discover(ctx)
	if m.plan == nil {
		m.plan = w.planner.Plan(ctx)
	}
	plan := m.plan
	if ctx.Err() != nil || w.awaitsGit.Load() {
		m.plan = nil
	} else {
		w.status.Held, w.status.Preview = nil, plan.Preview(m.declared)
		w.reportHealth(ctx, plan.Results)
	}
	return w.conclude(plan.Results, plan.Prune, nil, nil)
}

// discover looks once for the track's objects among all kinds, in case the status has lost some. A kind that
// cannot be searched only keeps its objects from being pruned, and is not worth stopping for.
func (w *work) discover(ctx context.Context) {
	if !w.memory.discovered {
		_ = w.Owned.Discover(ctx, w.Limiter, w.track.GetCreationTimestamp().Time)
		w.memory.discovered = ctx.Err() == nil
	}
}

// recordKinds puts in the status the declared kinds, those of the leftovers, and any others to keep.
func (w *work) recordKinds(leftovers []*objects.Metadata, keep sets.Set[schema.GroupKind]) {
	const longest = 317
	inUse := w.memory.declared.Kinds().Union(keep)
	for _, obj := range leftovers {
		inUse.Insert(shared.RefTo(obj).GroupKind())
	}
	var names []string
	for kind := range inUse {
		if name := kind.String(); len(name) <= longest {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	w.status.Kinds = names[:min(len(names), gittrackv1.MaxKinds)]
}
