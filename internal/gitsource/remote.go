package gitsource

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/go-git/go-git/v5/plumbing"
)

// remote fetches from one repository with one set of credentials. It serves one call at a time.
type remote struct {
	address     Address
	credentials Credentials
	limits      Limits
	diskUsed    *atomic.Int64

	transport transport
	// latest is the snapshot fetched last, of any reference. The next fetch asks only for what differs from it.
	latest *Snapshot
}

// contact is a session whose listing has been read.
type contact struct {
	session
	listed *listing
}

func (r *remote) connect(ctx context.Context, keep func(name string) bool) (*contact, error) {
	if r.transport == nil {
		transport, err := newTransport(r.address, r.credentials)
		if err != nil {
			return nil, err
		}
		r.transport = transport
	}
	session, err := r.transport.open(ctx)
	if err != nil {
		return nil, err
	}
	listed, err := readListing(session.listing(), keep)
	if err != nil {
		session.close()
		return nil, err
	}
	return &contact{session: session, listed: listed}, nil
}

// fetch gets the commit that ref resolved to in the contact's listing.
func (r *remote) fetch(ctx context.Context, c *contact, ref reference, to target) (*Snapshot, error) {
	request, base := packRequest{wants: []plumbing.Hash{to.want}}, r.latest
	if base != nil && base.store.worn() {
		base = nil
	}
	snapshot, err := r.download(ctx, c, request, base, to.commit)
	if base != nil && (errors.Is(err, errIncomplete) || KindOf(err) == Limit) {
		// The server misjudged what we hold, or it is the old commits that fill the store.
		r.latest = nil
		snapshot, err = r.downloadAgain(ctx, request, to.commit)
	}
	if !errors.Is(err, errWantRefused) {
		return snapshot, err
	}
	if _, pinned := ref.commit(); !pinned {
		return nil, errorf(Transient, "the reference moved while it was being fetched")
	}
	if c.listed.supports("allow-reachable-sha1-in-want") {
		return nil, err
	}
	// Plain git over SSH hands out only the tips of references, so the commit has to be found in their history.
	snapshot, err = r.downloadAgain(ctx, packRequest{history: true}, to.commit)
	if errors.Is(err, errIncomplete) {
		return nil, errWantRefused
	}
	return snapshot, err
}

// downloadAgain starts over, with a new session and an empty store.
func (r *remote) downloadAgain(ctx context.Context, request packRequest, commit plumbing.Hash) (*Snapshot, error) {
	c, err := r.connect(ctx, func(name string) bool {
		return request.history && (strings.HasPrefix(name, "refs/heads/") || strings.HasPrefix(name, "refs/tags/"))
	})
	if err != nil {
		return nil, err
	}
	defer c.close()
	for _, tip := range c.listed.targets {
		request.wants = append(request.wants, tip.want)
	}
	plumbing.HashesSort(request.wants)
	if request.wants = slices.Compact(request.wants); len(request.wants) == 0 {
		return nil, errWantRefused
	}
	return r.download(ctx, c, request, nil, commit)
}

func (r *remote) download(ctx context.Context, c *contact, request packRequest, base *Snapshot, commit plumbing.Hash) (snapshot *Snapshot, err error) {
	var objects *store
	if base != nil {
		objects, request.have = base.store, base.commit
	} else {
		if objects, err = newStore(r.diskUsed); err != nil {
			return nil, err
		}
		defer func() {
			if err != nil {
				objects.file.discard()
			}
		}()
	}
	if _, held := objects.find(commit); !held {
		if err := request.download(ctx, c, c.listed, objects, r.limits); err != nil {
			return nil, err
		}
	}
	if snapshot, err = newSnapshot(objects, commit, r.limits); err == nil {
		r.latest = snapshot
	}
	return snapshot, err
}
