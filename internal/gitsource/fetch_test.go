package gitsource

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tenure-operator/tenure/test/gitserver"
)

func TestEveryFormOfReferenceIsFetched(t *testing.T) {
	overEachProtocol(t, func(t *testing.T, repo *gitserver.Repository, request Request) {
		buried := repo.Commit(gitserver.Files{"v": "buried"})
		tagged := repo.Commit(gitserver.Files{"v": "tagged"})
		repo.Tag("annotated", tagged)
		repo.Git("tag", "light", tagged)
		branch := repo.CommitOn("release/1", gitserver.Files{"v": "branch"})
		repo.Git("update-ref", "refs/pull/7/head", branch)
		repo.Git("branch", "cafe", branch)
		head := repo.Commit(gitserver.Files{"v": "head"})
		content := map[string]string{buried: "buried", tagged: "tagged", branch: "branch", head: "head"}

		shared := newCache(t)
		for reference, commit := range map[string]string{
			"": head, "HEAD": head, "main": head, "refs/heads/main": head, head: head,
			"release/1": branch, "refs/pull/7/head": branch, "cafe": branch,
			"annotated": tagged, "light": tagged, "refs/tags/annotated": tagged, tagged: tagged,
			buried: buried, strings.ToUpper(buried): buried,
		} {
			for _, cache := range []*Cache{newCache(t), shared} {
				snapshot := mustGet(t, cache, request.at(reference))
				assert.Equal(t, commit, snapshot.Commit(), reference)
				assert.Equal(t, gitserver.Files{"v": content[commit]}, filesOf(t, snapshot), reference)
			}
		}
	})
}

func TestAReferenceThatCannotBeFollowedIsExplained(t *testing.T) {
	overEachProtocol(t, func(t *testing.T, repo *gitserver.Repository, request Request) {
		cache := newCache(t)
		requireRefusal(t, cache, request, NotFound, "has no commits")

		first := repo.Commit(gitserver.Files{"v": "1"})
		repo.Commit(gitserver.Files{"v": "2"})
		repo.Tag("main", first)
		requireRefusal(t, cache, request.at("main"), Invalid, "both a branch and a tag")
		requireRefusal(t, cache, request.at("master"), NotFound, `no branch or tag "master"`)
		requireRefusal(t, cache, request.at(first[:7]), NotFound, "must be given in full")
		requireRefusal(t, cache, request.at(strings.Repeat("a", 40)), NotFound, "no such commit")
		requireRefusal(t, cache, request.at("main~1"), Invalid, "must be a branch")

		repo.Git("symbolic-ref", "HEAD", "refs/heads/gone")
		requireRefusal(t, cache, request, NotFound, "no default branch")
		request.Address.path = "/other.git"
		requireRefusal(t, cache, request, NotFound, "no such repository")
	})
}

func TestAFailedFetchKeepsTheLastGoodCommit(t *testing.T) {
	overEachProtocol(t, func(t *testing.T, repo *gitserver.Repository, request Request) {
		cache := newCache(t)
		repo.Commit(gitserver.Files{"a": "1", "b": "1"})
		good := mustGet(t, cache, request)
		repo.Commit(gitserver.Files{"a": "2"}, gitserver.Remove("b"))

		for _, fault := range []gitserver.Fault{gitserver.ServerError, gitserver.CutPack} {
			repo.SetFault(fault)
			assert.Same(t, good, requireRefusal(t, cache, request, Transient, ""))
			assert.Nil(t, requireRefusal(t, newCache(t), request, Transient, ""))
		}
		repo.SetFault(gitserver.Healthy)
		assert.Equal(t, gitserver.Files{"a": "2"}, filesOf(t, mustGet(t, cache, request)))
		assert.Equal(t, gitserver.Files{"a": "1", "b": "1"}, filesOf(t, good))
	})
}

func noise(random *rand.Rand, lines int) string {
	var text strings.Builder
	for range lines {
		fmt.Fprintf(&text, "%016x\n", random.Uint64())
	}
	return text.String()
}

func TestOnlyWhatChangedIsDownloaded(t *testing.T) {
	overEachProtocol(t, func(t *testing.T, repo *gitserver.Repository, request Request) {
		cache := newCache(t)
		repo.Commit(gitserver.Files{"large": noise(rand.New(rand.NewPCG(1, 1)), 20_000), "small": "1"})
		first := mustGet(t, cache, request)
		assert.Same(t, first, mustGet(t, cache, request))
		assert.Equal(t, 1, repo.Fetches())

		before := repo.BytesSent()
		repo.Commit(gitserver.Files{"small": "2"})
		repo.Commit(gitserver.Files{"small": "3"})
		assert.Equal(t, "3", filesOf(t, mustGet(t, cache, request))["small"])
		assert.Less(t, repo.BytesSent()-before, before/20)
	})
}

// Near copies make git send chains of deltas, against objects both in the pack and from earlier fetches.
func TestSnapshotsFollowEditsAndRewrittenHistory(t *testing.T) {
	overEachProtocol(t, func(t *testing.T, repo *gitserver.Repository, request Request) {
		random, cache := rand.New(rand.NewPCG(2, 2)), newCache(t)
		text, files := noise(random, 6_000), gitserver.Files{}
		history := map[string]gitserver.Files{}
		var commits []string
		for step := range 12 {
			if step%4 == 3 {
				older := commits[random.IntN(len(commits))]
				repo.Git("update-ref", "refs/heads/main", older)
				repo.Git("gc", "--quiet", "--prune=now")
				commits, files = []string{older}, maps.Clone(history[older])
			} else {
				for range 4 {
					cut := random.IntN(len(text))
					text = text[cut:] + noise(random, 2) + text[:cut]
					files[fmt.Sprintf("%d/%d", random.IntN(3), random.IntN(3))] = text
				}
				commits = append(commits, repo.Commit(files))
				history[commits[len(commits)-1]] = maps.Clone(files)
			}
			require.True(t, maps.Equal(files, filesOf(t, mustGet(t, cache, request))), "step %d", step)
		}
	})
}

func TestASnapshotIsAFileSystem(t *testing.T) {
	t.Parallel()
	repo := gitserver.New(t).Create("deploy")
	cache, request := newCache(t), requestFor(t, repo.HTTPURL(), nil)
	repo.Commit(gitserver.Files{"a/b/c.yaml": "c", "a.b": "sorts before a/ in git", "a/é f": "", "z": "z"})
	require.NoError(t, fstest.TestFS(mustGet(t, cache, request), "a/b/c.yaml", "a.b", "a/é f", "z"))

	repo.Commit(gitserver.Symlink("link", "../outside"), gitserver.Submodule("module"))
	snapshot := mustGet(t, cache, request)
	target, err := snapshot.ReadLink("link")
	require.NoError(t, err)
	assert.Equal(t, "../outside", target)
	_, err = snapshot.Open("link")
	require.ErrorIs(t, err, fs.ErrInvalid)
	module, err := snapshot.Lstat("module")
	require.NoError(t, err)
	assert.Equal(t, fs.ModeIrregular, module.Mode().Type())
	z, err := snapshot.Lstat("z")
	require.NoError(t, err)
	assert.Equal(t, repo.Git("rev-parse", "main:z"), plumbing.Hash(z.(*entry).ContentID()).String())
}
