package gittrack

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/internal/apply"
)

var errTooManyRuns = fmt.Errorf("a track can declare at most %d Jobs with a TTL: split the folder between tracks", gittrackv1.MaxRunOnce)

// apply brings up to date the results that no longer stand.
func (w *work) apply(ctx context.Context) error {
	if err := w.applyChanged(ctx); err != nil {
		return err
	}
	// CRDs that were just applied say where their objects live, which a prune must know.
	served, err := w.Catalog.Snapshot(ctx)
	if err != nil {
		return err
	}
	if w.served = served; w.memory.declared.Fits(served) {
		return nil
	}
	w.declare(ctx)
	return w.applyChanged(ctx)
}

func (w *work) applyChanged(ctx context.Context) error {
	m := w.memory
	var ordinary, runs, last []int
	for i := range m.declared.Objects {
		object, version := &m.declared.Objects[i], ""
		if live := w.Owned.Get(object.Ref()); live != nil {
			version = live.ResourceVersion
		}
		if m.results[i].Action != "" && m.versions[i] == version {
			continue
		}
		var ran bool
		m.versions[i] = version
		switch m.results[i], ran = w.planner.AlreadyRan(object); {
		case ran:
		case object.RunOnce:
			runs = append(runs, i)
		case apply.GoesLast(object.GVK.GroupKind()):
			last = append(last, i)
		default:
			ordinary = append(ordinary, i)
		}
	}
	w.send(ctx, ordinary)
	if err := w.startRuns(ctx, runs); err != nil {
		return err
	}
	w.send(ctx, last)
	return context.Cause(ctx)
}

func (w *work) send(ctx context.Context, indexes []int) {
	m := w.memory
	m.declared.Apply(ctx, w.planner.Begin(false), indexes, m.results)
	for _, i := range indexes {
		result := &m.results[i]
		w.done.note(m.declared.Objects[i].Ref(), result)
		if result.Live != nil {
			// The index has the same, and need not be held twice.
			if m.versions[i] = result.Live.ResourceVersion; result.Err == nil {
				result.Live = nil
			}
		}
		if result.RetryAfter > 0 {
			m.retryBy(time.Now().Add(result.RetryAfter))
		}
	}
}

// startRuns makes the run-once objects whose manifests are new. Each is recorded before it is sent, because it
// may be gone again before a restarted operator could see it.
func (w *work) startRuns(ctx context.Context, indexes []int) error {
	m := w.memory
	// Only what the API server would accept is recorded, so that a refusal costs no status writes at each retry.
	m.declared.Apply(ctx, w.planner.Begin(true), indexes, m.results)
	before := w.status.RunOnce
	indexes = slices.DeleteFunc(indexes, func(i int) bool {
		if m.results[i].Err == nil && !w.recordRun(i, true) {
			m.results[i] = apply.Result{Action: apply.Failed, Err: errTooManyRuns}
		}
		return m.results[i].Err != nil
	})
	if len(indexes) == 0 {
		return nil
	}
	if err := w.pass.Save(ctx); err != nil {
		w.status.RunOnce = before
		clear(m.results)
		return err
	}

	w.send(ctx, indexes)
	for _, i := range indexes {
		switch result, ref := m.results[i], m.declared.Objects[i].Ref(); {
		case result.Err == nil:
			w.recordRun(i, false)
		case certainlyNotMade(ctx, result):
			w.status.RunOnce = slices.DeleteFunc(w.status.RunOnce, func(r gittrackv1.RunRecord) bool { return r.Object == ref })
			if at := slices.IndexFunc(before, func(r gittrackv1.RunRecord) bool { return r.Object == ref }); at >= 0 {
				w.status.RunOnce = append(w.status.RunOnce, before[at])
			}
		}
	}
	return w.pass.Save(ctx)
}

func (w *work) recordRun(i int, unconfirmed bool) (recorded bool) {
	object := &w.memory.declared.Objects[i]
	w.status.RunOnce, recorded = w.memory.declared.WithRun(w.status.RunOnce,
		gittrackv1.RunRecord{Object: object.Ref(), Digest: object.Digest(), Unconfirmed: unconfirmed})
	return recorded
}

// certainlyNotMade tells a request that was refused or never sent from one whose answer was lost.
func certainlyNotMade(ctx context.Context, result apply.Result) bool {
	refusal, answered := errors.AsType[*apierrors.StatusError](result.Err)
	return result.Action != apply.Failed || answered && refusal.ErrStatus.Code < http.StatusInternalServerError ||
		ctx.Err() != nil && errors.Is(result.Err, context.Cause(ctx))
}

// forgetUnconfirmedRuns lets the run annotation start the Jobs that may or may not have run.
func (w *work) forgetUnconfirmedRuns() {
	w.status.RunOnce = slices.DeleteFunc(w.status.RunOnce, func(r gittrackv1.RunRecord) bool { return r.Unconfirmed })
}
