package gitsource

import (
	"io/fs"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tenure-operator/tenure/test/gitserver"
)

// requestFor builds a request as a reconciler does. A nil secret means anonymous access.
func requestFor(t testing.TB, url string, secret map[string][]byte) Request {
	t.Helper()
	address, err := ParseAddress(url)
	require.NoError(t, err)
	request := Request{Address: address}
	if secret != nil {
		request.Credentials, err = CredentialsFromSecret(address, "", "", secret)
		require.NoError(t, err)
	}
	return request
}

func (r Request) at(reference string) Request {
	r.Reference = reference
	return r
}

// overEachProtocol runs a test on a new, empty repository for each way to reach it.
func overEachProtocol(t *testing.T, test func(t *testing.T, repo *gitserver.Repository, request Request)) {
	t.Parallel()
	for _, protocol := range []string{"HTTP", "HTTPS", "SSH"} {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			server := gitserver.New(t)
			repo := server.Create("deploy")
			test(t, repo, map[string]Request{
				"HTTP":  requestFor(t, repo.HTTPURL(), nil),
				"HTTPS": requestFor(t, repo.HTTPSURL(), server.HTTPSSecret()),
				"SSH":   requestFor(t, repo.SSHURL(), server.SSHSecret()),
			}[protocol])
		})
	}
}

func newCache(t testing.TB) *Cache { return NewCache(t.Context(), Options{}) }

func mustGet(t testing.TB, cache *Cache, request Request) *Snapshot {
	t.Helper()
	snapshot, err := cache.Get(t.Context(), request)
	require.NoError(t, err)
	return snapshot
}

func requireRefusal(t *testing.T, cache *Cache, request Request, kind Kind, words string) *Snapshot {
	t.Helper()
	snapshot, err := cache.Get(t.Context(), request)
	require.ErrorContains(t, err, words)
	require.Equal(t, kind, KindOf(err))
	require.NotContains(t, err.Error(), gitserver.ErrorBody)
	return snapshot
}

func filesOf(t testing.TB, snapshot *Snapshot) gitserver.Files {
	t.Helper()
	files := gitserver.Files{}
	require.NoError(t, fs.WalkDir(snapshot, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := fs.ReadFile(snapshot, name)
		files[name] = string(content)
		return err
	}))
	return files
}
