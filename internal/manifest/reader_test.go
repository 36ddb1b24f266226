package manifest

import (
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tenure-operator/tenure/internal/gitsource"
	"github.com/tenure-operator/tenure/test/gitserver"
)

// track follows a real repository as a reconciler does.
type track struct {
	repo   *gitserver.Repository
	cache  *gitsource.Cache
	reader Reader
}

func newTrack(t testing.TB, repo *gitserver.Repository) *track {
	return &track{repo: repo, cache: gitsource.NewCache(t.Context(), gitsource.Options{})}
}

// sync also returns the files that it had to open.
func (k *track) sync(t testing.TB) (*Result, []string) {
	address, err := gitsource.ParseAddress(k.repo.HTTPURL())
	require.NoError(t, err)
	snapshot, err := k.cache.Get(t.Context(), gitsource.Request{Address: address})
	require.NoError(t, err)
	watched := &watchedSnapshot{Snapshot: snapshot}
	result, err := k.reader.Read(t.Context(), watched, Options{SubPath: "app"})
	require.NoError(t, err)
	return result, watched.opened
}

type watchedSnapshot struct {
	*gitsource.Snapshot
	mu     sync.Mutex
	opened []string
}

func (w *watchedSnapshot) Open(name string) (fs.File, error) {
	w.mu.Lock()
	w.opened = append(w.opened, name)
	w.mu.Unlock()
	return w.Snapshot.Open(name)
}

func TestOnlyChangedFilesAreParsedAgain(t *testing.T) {
	k := newTrack(t, gitserver.New(t).Create("deploy"))
	k.repo.Commit(gitserver.Files{"app/a.yaml": configMap("a"), "app/b.yaml": configMap("b"), "app/c.yaml": "kind: Pod\nspec: {}\n"})
	k.sync(t)
	k.repo.Commit(gitserver.Files{"app/b.yaml": configMap("b2")}, gitserver.Move("app/a.yaml", "app/moved.yaml"), gitserver.Move("app/c.yaml", "app/d.yaml"))
	result, opened := k.sync(t)
	assert.Equal(t, []string{"app/b.yaml"}, opened)
	assert.Equal(t, []string{"b2", "a"}, names(result))
	assert.Equal(t, "app/moved.yaml", result.Documents[1].File)
	requireFailure(t, result, "app/d.yaml:1", "apiVersion is missing")
}

func TestAKustomizationIsBuiltAgainOnlyWhenAnInputChanges(t *testing.T) {
	k := newTrack(t, gitserver.New(t).Create("deploy"))
	k.repo.Commit(gitserver.Files{"app/kustomization.yaml": "resources: [../base]", "v1/kustomization.yaml": "resources: [a.yaml]"}, gitserver.Symlink("base", "v1"))
	result, _ := k.sync(t)
	requireFailure(t, result, "v1/kustomization.yaml:1", "no such file")

	k.repo.Commit(gitserver.Files{"v1/a.yaml": configMap("one")})
	result, _ = k.sync(t)
	requireNames(t, result, "one")

	k.repo.Commit(gitserver.Files{"v1/README.md": "", "v2/kustomization.yaml": "resources: [a.yaml]", "v2/a.yaml": configMap("two")})
	result, opened := k.sync(t)
	requireNames(t, result, "one")
	assert.Empty(t, opened)

	k.repo.Commit(gitserver.Symlink("base", "v2"))
	result, _ = k.sync(t)
	requireNames(t, result, "two")
}

func TestASubmoduleCastsDoubt(t *testing.T) {
	k := newTrack(t, gitserver.New(t).Create("deploy"))
	k.repo.Commit(gitserver.Submodule("app/vendor"))
	result, _ := k.sync(t)
	requireFailure(t, result, "app/vendor", "submodule")
}

// BenchmarkSync times fetching and reading together, the server's work included.
func BenchmarkSync(b *testing.B) {
	manifest := func(i, version int) string {
		var data strings.Builder
		for key := range 32 {
			fmt.Fprintf(&data, "  key%02d: %s\n", key, strings.Repeat(fmt.Sprintf("v%05d-%06d", version, i*key), 4))
		}
		return configMap(fmt.Sprint("config-", i)) + "data:\n" + data.String()
	}
	for _, count := range []int{2_000, 20_000} {
		repo, files := gitserver.New(b).Create("deploy"), gitserver.Files{}
		for i := range count {
			files[fmt.Sprintf("app/%d.yaml", i)] = manifest(i, 0)
		}
		repo.Commit(files)
		b.Run(fmt.Sprint("first/", count), func(b *testing.B) {
			for b.Loop() {
				result, _ := newTrack(b, repo).sync(b)
				require.Len(b, result.Documents, count)
			}
		})
		b.Run(fmt.Sprint("one-file/", count), func(b *testing.B) {
			k := newTrack(b, repo)
			k.sync(b)
			for version := 1; b.Loop(); version++ {
				b.StopTimer()
				repo.Commit(gitserver.Files{"app/1.yaml": manifest(1, version)})
				b.StartTimer()
				_, opened := k.sync(b)
				require.Len(b, opened, 1)
			}
		})
	}
}
