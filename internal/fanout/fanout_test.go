package fanout_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tenure-operator/tenure/internal/fanout"
)

func TestHungOwnerFillsTheSlotsAndStopsNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limiter, release := fanout.NewLimiter(8), make(chan struct{})
		var hung, done atomic.Int32
		go func() { _ = limiter.Each(t.Context(), 100, func(int) { hung.Add(1); <-release }) }()
		synctest.Wait()
		assert.EqualValues(t, 9, hung.Load(), "the shared slots and its own")

		require.NoError(t, limiter.Each(t.Context(), 5, func(int) { done.Add(1) }))
		assert.EqualValues(t, 5, done.Load())
		close(release)
	})
}

func TestSmallOwnerTakesTurnsWithAHugeOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limiter := fanout.NewLimiter(8)
		request := func(int) { <-time.After(time.Second) }
		huge, stop := context.WithCancel(t.Context())
		go func() { _ = limiter.Each(huge, 100_000, request) }()
		synctest.Wait()

		start := time.Now()
		require.NoError(t, limiter.Each(t.Context(), 40, request))
		assert.Less(t, time.Since(start), 30*time.Second, "its own slot alone would take 40 s")
		stop()
		<-time.After(2 * time.Second)
	})
}

func TestNothingStartsOnceTheContextEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var started atomic.Int32
	err := fanout.NewLimiter(0).Each(ctx, 10, func(int) { started.Add(1); cancel() })
	require.ErrorIs(t, err, context.Canceled)
	assert.EqualValues(t, 1, started.Load())
}

func TestWorkThatNeverStartedHasFailed(t *testing.T) {
	ctx, stop := context.WithCancelCause(t.Context())
	refused, stopped := errors.New("refused"), errors.New("stopped")
	errs := fanout.NewLimiter(0).Try(ctx, []error{nil, refused, nil}, func(_ int, outcome error) error {
		if outcome != nil {
			stop(stopped)
		}
		return outcome
	})
	assert.Equal(t, []error{nil, refused, stopped}, errs)
}
