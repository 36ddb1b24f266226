package gitsource

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tenure-operator/tenure/test/gitserver"
)

func TestARepositoryPastALimitIsRefused(t *testing.T) {
	overEachProtocol(t, func(t *testing.T, repo *gitserver.Repository, request Request) {
		files := gitserver.Files{"noise": noise(rand.New(rand.NewPCG(3, 3)), 2_000), "zeros": strings.Repeat("0", 2*mebibyte)}
		for i := range 20 {
			files[fmt.Sprint("same", i)] = "one object under many names"
		}
		repo.Commit(files)
		for words, limits := range map[string]Limits{
			"download is larger than the limit of 10000 bytes":       {PackBytes: 10_000},
			"unpacked repository is larger than the limit of 1 MiB":  {InflatedBytes: mebibyte},
			"tracked repositories is larger than the limit of 1 MiB": {DiskBytes: mebibyte},
			"limit of 1 files":  {Files: 1},
			"limit of 10 files": {Files: 10},
		} {
			cache := NewCache(t.Context(), Options{Limits: limits})
			assert.Nil(t, requireRefusal(t, cache, request, Limit, words))
			assert.Zero(t, cache.diskUsed.Load())
		}
		repo.Commit(gitserver.Files{strings.Repeat("d/", maxTreeDepth+1) + "file": ""})
		requireRefusal(t, newCache(t), request, Limit, "nested deeper")

		repo.SetFault(gitserver.Hang)
		requireRefusal(t, NewCache(t.Context(), Options{Limits: Limits{Time: 50 * time.Millisecond}}), request, Transient, "limit of 50ms")
	})
}

func TestOldCommitsDoNotCountAgainstTheLimit(t *testing.T) {
	t.Parallel()
	repo, cache := gitserver.New(t).Create("deploy"), NewCache(t.Context(), Options{Limits: Limits{InflatedBytes: 100_000}})
	random := rand.New(rand.NewPCG(4, 4))
	for range 4 {
		files := gitserver.Files{"a": noise(random, 4_000)}
		repo.Commit(files)
		require.Equal(t, files, filesOf(t, mustGet(t, cache, requestFor(t, repo.HTTPURL(), nil))))
	}
}

// samplePack is a real pack with deltas in it.
func samplePack(t testing.TB) []byte {
	repo, text := gitserver.New(t).Create("deploy"), noise(rand.New(rand.NewPCG(5, 5)), 10)
	repo.Commit(gitserver.Files{"a": text, "b": text + "b", "dir/c": "c" + text})
	prefix := filepath.Join(t.TempDir(), "sample")
	pack, err := os.ReadFile(prefix + "-" + repo.Git("pack-objects", "--all", "--quiet", prefix) + ".pack")
	require.NoError(t, err)
	return pack
}

func unpackNew(t *testing.T, pack []byte) (*store, error) {
	objects, err := newStore(new(atomic.Int64))
	require.NoError(t, err)
	t.Cleanup(objects.file.discard)
	return objects, objects.unpack(t.Context(), bytes.NewReader(pack), Limits{InflatedBytes: mebibyte}.withDefaults())
}

func TestAPackCutAnywhereAddsNothing(t *testing.T) {
	pack := samplePack(t)
	whole, err := unpackNew(t, pack)
	require.NoError(t, err)
	require.Len(t, whole.index, 6)
	for length := range pack {
		objects, err := unpackNew(t, pack[:length])
		require.Error(t, err, length)
		require.Empty(t, objects.index, length)
		objects.file.discard()
	}
}

func FuzzUnpack(f *testing.F) {
	f.Add(samplePack(f))
	f.Fuzz(func(t *testing.T, pack []byte) {
		if objects, err := unpackNew(t, pack); err != nil {
			require.Empty(t, objects.index)
			require.Zero(t, objects.file.total.Load())
		}
	})
}
