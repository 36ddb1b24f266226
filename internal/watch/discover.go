package watch

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tenure-operator/tenure/internal/fanout"
	"github.com/tenure-operator/tenure/internal/kinds"
)

// sweepRetry is how long a sweep that missed some kinds stands before it is made again.
const sweepRetry = 30 * time.Second

// sweep is the last search for labelled objects of kinds that are not watched.
type sweep struct {
	mu      sync.Mutex
	started time.Time
	err     error
}

// Discover watches every kind that has objects with the Set's label, which is how owners find their objects
// with no inventory. Callers share a search that started after since, so an owner passes its creation time
// on every pass and pays once. The error names the kinds that could not be searched; the rest are watched.
func (s *Set) Discover(ctx context.Context, limiter *fanout.Limiter, since time.Time) error {
	s.sweep.mu.Lock()
	defer s.sweep.mu.Unlock()
	now := time.Now()
	if s.sweep.started.After(since) && (s.sweep.err == nil || now.Sub(s.sweep.started) < sweepRetry) {
		return s.sweep.err
	}

	served, err := s.catalog.Snapshot(ctx)
	if err != nil {
		return err
	}
	errs := limiter.Try(ctx, served.Stored(), func(_ int, kind kinds.Kind) error { return s.watchIfUsed(ctx, kind) })
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	s.sweep.started, s.sweep.err = now, errors.Join(errs...)
	return s.sweep.err
}

func (s *Set) watchIfUsed(ctx context.Context, kind kinds.Kind) error {
	if !kind.Supports("watch") {
		return nil
	}
	if s.watch(kind.GroupKind()) == nil {
		listing, cancel := context.WithTimeout(ctx, fillTimeout)
		defer cancel()
		list, err := s.api.Resource(kind.Resource()).List(listing, metav1.ListOptions{LabelSelector: s.options.Label, Limit: 1})
		if err != nil {
			return fmt.Errorf("listing %s: %w", kind.GroupKind(), err)
		}
		if len(list.Items) == 0 && list.Continue == "" {
			return nil
		}
	}
	return s.Ensure(ctx, kind.GroupKind())
}
