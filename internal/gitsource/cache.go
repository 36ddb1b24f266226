package gitsource

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// Request names a commit, and says how fresh the answer must be.
type Request struct {
	Address Address
	// Reference is a branch, a tag, a full name under refs/ or a full commit id. Empty means the remote's HEAD.
	Reference   string
	Credentials Credentials

	// MaxAge accepts an answer that arrived at most this long ago. With zero, the server is asked.
	MaxAge time.Duration
	// NotBefore refuses, whatever MaxAge says, an answer for which the server was asked before this instant.
	NotBefore time.Time

	// Patience, if set, stops the wait once the fetch has run this long, whoever started it. The fetch goes
	// on, so a slow server ties up no worker. It needs a MaxAge, or the next request would start over.
	Patience time.Duration
	// Done is called when a fetch ends that this request stopped waiting for. It must not block.
	Done func()
}

// Options configure a Cache. The zero value is ready for production.
type Options struct {
	Limits Limits
	// KeepFor is how long a reference that nobody asks for stays cached, beyond twice the MaxAge that
	// it was asked for with. The default is ten minutes.
	KeepFor time.Duration
}

// Cache shares fetches between all who read the same repository with the same credentials. Repositories
// never wait for each other.
type Cache struct {
	ctx      context.Context // Fetches outlive the requests that start them.
	limits   Limits
	keepFor  time.Duration
	diskUsed *atomic.Int64

	// mu guards the repositories and their followers, and is never held during I/O.
	mu           sync.Mutex
	repositories map[repositoryKey]*repository
}

type repositoryKey struct {
	address     Address
	credentials Credentials
}

type repository struct {
	// turn is held by the one fetch that may use remote.
	turn      chan struct{}
	remote    remote
	followers map[reference]*follower
}

// NewCache returns a Cache whose fetches end when ctx does.
func NewCache(ctx context.Context, options Options) *Cache {
	return &Cache{
		ctx:          ctx,
		limits:       options.Limits.withDefaults(),
		keepFor:      cmp.Or(options.KeepFor, 10*time.Minute),
		diskUsed:     new(atomic.Int64),
		repositories: map[repositoryKey]*repository{},
	}
}

// Get returns the commit that the request names. With an error it still returns the last good snapshot of
// that reference and those credentials, if there is one. After a failure the server is left alone for a
// time that grows from a second to a minute, unless MaxAge or NotBefore demand otherwise.
func (c *Cache) Get(ctx context.Context, request Request) (*Snapshot, error) {
	if err := ValidateReference(request.Reference); err != nil {
		return nil, err
	}
	asked := time.Now()
	if request.NotBefore.After(asked) || request.MaxAge <= 0 && request.NotBefore.IsZero() {
		request.NotBefore = asked
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	repo, f := c.follow(request, asked)
	for !f.answers(request, asked) {
		if f.flight == nil {
			f.flight = &flight{started: time.Now(), ended: make(chan struct{})}
			go c.refresh(repo, f, f.flight)
		}
		running := f.flight
		c.mu.Unlock()
		ended := running.wait(ctx, request.Patience)
		c.mu.Lock()
		if !ended && f.flight == running {
			if request.Done != nil {
				running.callbacks = append(running.callbacks, request.Done)
			}
			return f.snapshot, cmp.Or(ctx.Err(), f.meanwhile(request))
		}
	}
	return f.snapshot, f.err
}

// follow finds or makes the request's entries, and puts off their release.
func (c *Cache) follow(request Request, now time.Time) (*repository, *follower) {
	key, ref := repositoryKey{request.Address, request.Credentials}, reference(request.Reference)
	repo := c.repositories[key]
	if repo == nil {
		repo = &repository{
			turn:      make(chan struct{}, 1),
			remote:    remote{address: key.address, credentials: key.credentials, limits: c.limits, diskUsed: c.diskUsed},
			followers: map[reference]*follower{},
		}
		c.repositories[key] = repo
	}
	f := repo.followers[ref]
	if f == nil {
		f = &follower{reference: ref}
		repo.followers[ref] = f
		time.AfterFunc(c.keepFor, func() { c.release(key, f) })
	}
	if until := now.Add(c.keepFor + 2*min(request.MaxAge, 24*time.Hour)); until.After(f.keepUntil) {
		f.keepUntil = until
	}
	return repo, f
}

func (c *Cache) release(key repositoryKey, f *follower) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if f.flight != nil || time.Now().Before(f.keepUntil) {
		time.AfterFunc(c.keepFor, func() { c.release(key, f) })
		return
	}
	followers := c.repositories[key].followers
	if delete(followers, f.reference); len(followers) == 0 {
		delete(c.repositories, key)
	}
}
