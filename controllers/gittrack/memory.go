package gittrack

import (
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/apply"
	"github.com/tenure-operator/tenure/internal/gitplan"
	"github.com/tenure-operator/tenure/internal/health"
	"github.com/tenure-operator/tenure/internal/manifest"
)

const (
	firstRetry = 250 * time.Millisecond
	lastRetry  = time.Minute
	// recheckEvery bounds how long a change goes unnoticed that no watch reports: an autoscaler that is
	// removed, or a kept object that leaves a spared Namespace.
	recheckEvery = 5 * time.Minute
)

// memory is what one pass of a track leaves for the next. A busy object wakes its track all the time, so a
// pass repeats only the work whose inputs have changed. Losing it costs requests, and nothing else.
type memory struct {
	uid types.UID
	// nudged and reader are the only fields that are used outside the track's own passes.
	nudged atomic.Bool
	reader manifest.Reader

	generation int64
	approval   string
	discovered bool
	origin

	declared *gitplan.Declaration
	// results has an entry for each declared object, which stands while the index has the version beside it.
	// One with no Action is still to be applied.
	results  []apply.Result
	versions []string
	// misreferenced is what the last change of owner references failed on.
	misreferenced []shared.Finding
	judgement     *judgement
	plan          *gitplan.Plan
	health        health.Monitor

	retryAt, recheckAt time.Time
	backoff            time.Duration
}

// begin drops what can no longer be relied on.
func (m *memory) begin(track gittrackv1.Track, runRequested bool, now time.Time) {
	approval := track.GetAnnotations()[shared.ApproveAnnotation]
	nudged := m.nudged.Swap(false)
	switch {
	case m.generation != track.GetGeneration():
		m.follow(track, now)
		m.recheck(now)
	case !now.Before(m.recheckAt):
		m.recheck(now)
	case nudged, approval != m.approval, !m.retryAt.IsZero() && !now.Before(m.retryAt):
		m.retry()
	}
	m.generation, m.approval = track.GetGeneration(), approval
	if run := track.GetAnnotations()[shared.RunAnnotation]; runRequested && run != m.run {
		m.run = run
		m.demand(now)
	}
	if !now.Before(m.pollAt) {
		m.pollAt = time.Time{}
	}
}

// recheck has the pass look at everything again.
func (m *memory) recheck(now time.Time) {
	m.retry()
	clear(m.results)
	m.recheckAt = now.Add(recheckEvery)
}

// retry has the pass try again whatever is unfinished.
func (m *memory) retry() {
	for i := range m.results {
		if m.results[i].Err != nil {
			m.results[i] = apply.Result{}
		}
	}
	m.misreferenced, m.judgement, m.plan, m.retryAt = nil, nil, nil, time.Time{}
	m.health.Retry()
}

// retryBy makes sure of a retry at that time or sooner.
func (m *memory) retryBy(at time.Time) {
	if m.retryAt.IsZero() || at.Before(m.retryAt) {
		m.retryAt = at
	}
}

// end returns how long the next pass can wait.
func (m *memory) end(now time.Time, unfinished bool) time.Duration {
	if unfinished && m.retryAt.IsZero() {
		m.backoff = min(max(2*m.backoff, firstRetry), lastRetry)
		m.retryAt = now.Add(m.backoff)
	}
	next := m.recheckAt
	for _, at := range []time.Time{m.retryAt, m.pollAt} {
		if !at.IsZero() && at.Before(next) {
			next = at
		}
	}
	return max(next.Sub(now), time.Millisecond)
}
