// Package fence keeps a process from writing unless it is certainly the leader.
//
// Leader election alone does not. A process that wakes from a pause goes on for the whole renew deadline, and its
// successor may by then have applied a commit that the process has never seen.
package fence

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

var errDeposed = errors.New("another process has held the lease in the meantime")

// Lock is a leader election lock that knows how long its lease is certain to last.
type Lock struct {
	resourcelock.Interface

	// trust is how long after a renewal was sent writes may start.
	trust time.Duration
	// term is the lease's count of transitions when this process took it. Only the elector's goroutine uses it.
	term *int

	mu        sync.Mutex
	renewedAt time.Time
	// renewal is closed, and replaced, when renewedAt changes.
	renewal chan struct{}
}

// NewLock returns a Lock whose Interface is still to be set. trust must be less than the lease's duration.
func NewLock(trust time.Duration) *Lock {
	return &Lock{trust: trust, renewal: make(chan struct{})}
}

// Create implements resourcelock.Interface.
func (l *Lock) Create(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return l.write(ctx, record, l.Interface.Create)
}

// Update implements resourcelock.Interface.
func (l *Lock) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return l.write(ctx, record, l.Interface.Update)
}

// write refuses a second term, since what the process remembers of its first is out of date.
func (l *Lock) write(ctx context.Context, record resourcelock.LeaderElectionRecord, send func(context.Context, resourcelock.LeaderElectionRecord) error) error {
	if record.HolderIdentity != l.Identity() {
		l.setRenewed(time.Time{}) // It is giving the lease up.
		return send(ctx, record)
	}
	if l.term != nil && *l.term != record.LeaderTransitions {
		return errDeposed
	}
	sent := time.Now()
	if err := send(ctx, record); err != nil {
		return err
	}
	l.term = &record.LeaderTransitions
	l.setRenewed(sent)
	return nil
}

func (l *Lock) setRenewed(at time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	close(l.renewal)
	l.renewedAt, l.renewal = at, make(chan struct{})
}

// await returns once the lease is certain.
func (l *Lock) await(ctx context.Context) error {
	for {
		l.mu.Lock()
		renewedAt, renewal := l.renewedAt, l.renewal
		l.mu.Unlock()
		// The monotonic clock stands still while a machine is suspended, so the wall clock must agree.
		if max(time.Since(renewedAt), time.Since(renewedAt.Round(0))) < l.trust {
			return nil
		}
		select {
		case <-renewal:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Guard makes every request but a read wait until the lease is certain.
func (l *Lock) Guard(next http.RoundTripper) http.RoundTripper { return guard{l, next} }

type guard struct {
	lock *Lock
	next http.RoundTripper
}

func (g guard) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method != http.MethodGet {
		if err := g.lock.await(request.Context()); err != nil {
			return nil, err
		}
	}
	return g.next.RoundTrip(request)
}
