// Package fanout runs an owner's requests in parallel, under one bound that all owners share fairly.
package fanout

import (
	"context"
	"sync"
)

// Limiter bounds the requests in flight across all owners.
type Limiter struct {
	slots chan struct{}
}

// NewLimiter returns a Limiter with the given number of shared slots.
func NewLimiter(slots int) *Limiter {
	return &Limiter{slots: make(chan struct{}, slots)}
}

// Each calls do(0) to do(n-1) in parallel, and waits for those that it started. Once ctx ends it starts no
// more, and returns the cause.
//
// Each caller waits for one slot at a time and slots are handed out in order of arrival, so callers take
// turns however much work they have. A caller also has one slot of its own, so that owners whose requests
// hang cannot stop the rest. A request that is told to slow down (429) keeps its slot while it waits.
func (l *Limiter) Each(ctx context.Context, n int, do func(i int)) error {
	var running sync.WaitGroup
	defer running.Wait()

	own := make(chan struct{}, 1)
	for i := range n {
		var slot chan struct{}
		select {
		case own <- struct{}{}:
			slot = own
		case l.slots <- struct{}{}:
			slot = l.slots
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		if ctx.Err() != nil {
			<-slot
			return context.Cause(ctx)
		}
		running.Go(func() {
			defer func() { <-slot }()
			do(i)
		})
	}
	return nil
}

// Try is Each for work that can fail. It returns an error for each item, which for those that were never started
// is the cause of ctx's end.
func (l *Limiter) Try[T any](ctx context.Context, items []T, do func(i int, item T) error) []error {
	errs, started := make([]error, len(items)), make([]bool, len(items))
	interrupted := l.Each(ctx, len(items), func(i int) { started[i], errs[i] = true, do(i, items[i]) })
	for i := range errs {
		if !started[i] {
			errs[i] = interrupted
		}
	}
	return errs
}
