package gitsource

import (
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tenure-operator/tenure/test/gitserver"
)

func hourly(t *testing.T, repo *gitserver.Repository) Request {
	request := requestFor(t, repo.HTTPURL(), nil)
	request.MaxAge = time.Hour
	return request
}

func TestTracksShareOneFetch(t *testing.T) {
	t.Parallel()
	repo, cache := gitserver.New(t).Create("deploy"), newCache(t)
	commit := repo.Commit(gitserver.Files{"a": "1"})
	request := hourly(t, repo)
	var tracks sync.WaitGroup
	for range 20 {
		tracks.Go(func() {
			_, err := cache.Get(t.Context(), request)
			assert.NoError(t, err)
		})
	}
	tracks.Wait()
	assert.Equal(t, 1, repo.Listings())

	mustGet(t, cache, request.at("main"))
	mustGet(t, cache, request.at(commit))
	assert.Equal(t, 1, repo.Fetches())

	listings := repo.Listings()
	request.NotBefore = time.Now()
	for _, reference := range []string{commit, "", "main"} {
		mustGet(t, cache, request.at(reference))
	}
	assert.Equal(t, listings+1, repo.Listings(), "one listing answers for every reference that has not moved")
}

func TestNotBeforeDemandsANewerListing(t *testing.T) {
	t.Parallel()
	repo, cache := gitserver.New(t).Create("deploy"), newCache(t)
	request, first := hourly(t, repo), repo.Commit(gitserver.Files{"a": "1"})
	mustGet(t, cache, request)
	second := repo.Commit(gitserver.Files{"a": "2"})
	assert.Equal(t, first, mustGet(t, cache, request).Commit())
	request.NotBefore = time.Now()
	assert.Equal(t, second, mustGet(t, cache, request).Commit())
	mustGet(t, cache, request)
	assert.Equal(t, 2, repo.Listings())
}

func TestASlowServerDelaysNobody(t *testing.T) {
	overEachProtocol(t, func(t *testing.T, slow *gitserver.Repository, request Request) {
		cache, done := newCache(t), make(chan struct{})
		slow.Commit(gitserver.Files{"a": "1"})
		good := mustGet(t, cache, request)
		second := slow.Commit(gitserver.Files{"a": "2"})
		slow.SetFault(gitserver.Hang)
		request.MaxAge, request.NotBefore = time.Hour, time.Now()
		request.Patience, request.Done = time.Millisecond, func() { close(done) }
		assert.Same(t, good, requireRefusal(t, cache, request, Pending, "still fetching"))

		other := gitserver.New(t).Create("other")
		other.Commit(gitserver.Files{"a": "1"})
		mustGet(t, cache, hourly(t, other))

		slow.SetFault(gitserver.Healthy)
		<-done
		assert.Equal(t, second, mustGet(t, cache, request).Commit())

		// A listing that was asked for before the demand cannot answer it, though it ends later.
		slow.SetFault(gitserver.Hang)
		request.NotBefore, request.Done = time.Now(), nil
		requireRefusal(t, cache, request, Pending, "still fetching")
		request.NotBefore, request.Patience = time.Now(), 0
		slow.SetFault(gitserver.Healthy)
		mustGet(t, cache, request)
		assert.Equal(t, 4, slow.Listings())
	})
}

func TestAFailingServerIsRetriedAfterAPause(t *testing.T) {
	t.Parallel()
	repo, cache := gitserver.New(t).Create("deploy"), newCache(t)
	repo.Commit(gitserver.Files{"a": "1"})
	repo.SetFault(gitserver.ServerError)
	request := hourly(t, repo)
	for range 50 {
		requireRefusal(t, cache, request, Transient, "HTTP 500")
	}
	assert.Less(t, repo.Listings(), 5)
	repo.SetFault(gitserver.Healthy)
	require.Eventually(t, func() bool {
		_, err := cache.Get(t.Context(), request)
		return err == nil
	}, time.Minute, 50*time.Millisecond)
}

func TestUnusedRepositoriesAreReleased(t *testing.T) {
	t.Parallel()
	repo, cache := gitserver.New(t).Create("deploy"), NewCache(t.Context(), Options{KeepFor: time.Millisecond})
	repo.Commit(gitserver.Files{"a": "1"})
	held := mustGet(t, cache, requestFor(t, repo.HTTPURL(), nil))
	require.Eventually(t, func() bool {
		cache.mu.Lock()
		defer cache.mu.Unlock()
		return len(cache.repositories) == 0
	}, time.Minute, time.Millisecond)
	runtime.GC()
	assert.Positive(t, cache.diskUsed.Load())
	assert.Equal(t, gitserver.Files{"a": "1"}, filesOf(t, held))

	require.Eventually(t, func() bool {
		runtime.GC()
		return cache.diskUsed.Load() == 0
	}, time.Minute, 10*time.Millisecond)
}
