package gitsource

import (
	"context"
	"time"
)

// follower is what the cache knows of one reference.
type follower struct {
	reference reference
	keepUntil time.Time
	flight    *flight

	// snapshot is the last good one, and err the outcome of the last try.
	snapshot *Snapshot
	err      error
	failures int
	// The last answer shows the server as it was at some time between these two.
	askedAt, answeredAt time.Time
}

// answers reports whether the last outcome is good enough for a request made at asked.
func (f *follower) answers(request Request, asked time.Time) bool {
	if _, pinned := f.reference.commit(); pinned && f.snapshot != nil {
		return true
	}
	maxAge := request.MaxAge
	// A repository that is too large will be so again, and costs the most to try.
	if f.err != nil && KindOf(f.err) != Limit {
		maxAge = min(maxAge, time.Second<<min(f.failures-1, 6), time.Minute)
	}
	return !f.askedAt.Before(request.NotBefore) && !f.answeredAt.Before(asked.Add(-maxAge))
}

// meanwhile is the error for a request that stops waiting. A known failure stands until it is disproved.
func (f *follower) meanwhile(request Request) error {
	if f.err != nil && !f.askedAt.Before(request.NotBefore) {
		return f.err
	}
	return errorf(Pending, "still fetching from %s", request.Address.host)
}

func (f *follower) record(askedAt time.Time, snapshot *Snapshot, err error) {
	f.askedAt, f.answeredAt, f.err = askedAt, time.Now(), err
	if err != nil {
		f.failures++
		return
	}
	f.snapshot, f.failures = snapshot, 0
}

// flight is a refresh in progress.
type flight struct {
	started   time.Time
	ended     chan struct{}
	callbacks []func()
}

func (f *flight) wait(ctx context.Context, patience time.Duration) (ended bool) {
	var impatient <-chan time.Time
	if patience > 0 {
		impatient = time.After(time.Until(f.started.Add(patience)))
	}
	select {
	case <-f.ended:
		return true
	case <-impatient:
	case <-ctx.Done():
	}
	return false
}
