package gitsource

import (
	"context"
	"time"
)

// refresh brings a follower up to date, and tells those who wait for it.
func (c *Cache) refresh(repo *repository, f *follower, running *flight) {
	ctx, cancel := context.WithTimeout(c.ctx, c.limits.Time)
	defer cancel()
	var snapshot *Snapshot
	var err error
	select {
	case repo.turn <- struct{}{}:
		// The turn is kept until the outcome is recorded, so that the next listing finds it.
		defer func() { <-repo.turn }()
		snapshot, err = c.lookUp(ctx, repo, f, running.started)
	case <-ctx.Done():
		err = ctx.Err()
	}

	c.mu.Lock()
	f.record(running.started, snapshot, explain(ctx, err, repo.remote.address, c.limits))
	f.flight = nil
	c.mu.Unlock()
	close(running.ended)
	for _, done := range running.callbacks {
		done()
	}
}

// lookUp lists the references, and fetches only if the one that f follows has moved.
func (c *Cache) lookUp(ctx context.Context, repo *repository, f *follower, since time.Time) (*Snapshot, error) {
	c.mu.Lock()
	current, confirmed := f.snapshot, !f.askedAt.Before(since)
	names := map[string]bool{}
	for ref := range repo.followers {
		for _, name := range ref.candidates() {
			names[name] = true
		}
	}
	c.mu.Unlock()
	if confirmed { // by another follower's listing, while this one waited for its turn
		return current, nil
	}

	askedAt := time.Now()
	contact, err := repo.remote.connect(ctx, func(name string) bool { return names[name] })
	if err != nil {
		return nil, err
	}
	defer contact.close()
	c.confirm(repo, contact.listed, askedAt)
	to, err := f.reference.resolve(contact.listed)
	switch {
	case err != nil:
		return nil, err
	case current != nil && current.commit == to.commit:
		return current, nil
	}
	return repo.remote.fetch(ctx, contact, f.reference, to)
}

// confirm lets one listing answer for every reference that has not moved.
func (c *Cache) confirm(repo *repository, listed *listing, askedAt time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for ref, f := range repo.followers {
		if to, err := ref.resolve(listed); err == nil && f.snapshot != nil && f.snapshot.commit == to.commit {
			f.record(askedAt, f.snapshot, nil)
		}
	}
}
