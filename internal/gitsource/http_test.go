package gitsource

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tenure-operator/tenure/test/gitserver"
)

// front puts an HTTPS server before a repository, which sees what intercept leaves unanswered. The request
// that it returns is for /deploy.git, with credentials.
func front(t *testing.T, intercept func(http.ResponseWriter, *http.Request) (answered bool)) Request {
	server := gitserver.New(t)
	server.Create("deploy").Commit(gitserver.Files{"a": "1"})
	backend, err := url.Parse(server.URL())
	require.NoError(t, err)
	proxy := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !intercept(w, r) {
			httputil.NewSingleHostReverseProxy(backend).ServeHTTP(w, r)
		}
	}))
	t.Cleanup(proxy.Close)
	return requestFor(t, proxy.URL+"/deploy.git", server.HTTPSSecret())
}

func TestARenamedRepositoryIsFollowed(t *testing.T) {
	t.Parallel()
	request := front(t, func(w http.ResponseWriter, r *http.Request) bool {
		assert.NotEmpty(t, r.Header.Get("Authorization"))
		rest, isOld := strings.CutPrefix(r.URL.RequestURI(), "/old.git")
		if isOld {
			http.Redirect(w, r, "/deploy.git"+rest, http.StatusMovedPermanently)
		}
		return isOld
	})
	request.Address.path = "/old.git"
	assert.Equal(t, gitserver.Files{"a": "1"}, filesOf(t, mustGet(t, newCache(t), request)))
}

func TestCredentialsNeverFollowARedirectToAnotherServer(t *testing.T) {
	t.Parallel()
	var reached atomic.Int64
	count := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Add(1) })
	for words, other := range map[string]*httptest.Server{"to plain HTTP": httptest.NewServer(count), "to another server": httptest.NewTLSServer(count)} {
		defer other.Close()
		for _, method := range []string{http.MethodGet, http.MethodPost} {
			request := front(t, func(w http.ResponseWriter, r *http.Request) bool {
				if r.Method == method {
					http.Redirect(w, r, other.URL+r.URL.RequestURI(), http.StatusTemporaryRedirect)
				}
				return r.Method == method
			})
			if method == http.MethodGet {
				requireRefusal(t, newCache(t), request, Auth, words)
			} else {
				requireRefusal(t, newCache(t), request, Transient, "HTTP 307")
			}
		}
	}
	assert.Zero(t, reached.Load())
}

func TestAServerThatInsistsOnMultiAckIsServed(t *testing.T) {
	t.Parallel()
	request := front(t, func(w http.ResponseWriter, r *http.Request) bool {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		refused := r.Method == http.MethodPost && !bytes.Contains(body, []byte(" multi_ack "))
		if refused {
			http.Error(w, "clients must support multi-ack", http.StatusBadRequest)
		}
		return refused
	})
	mustGet(t, newCache(t), request)
}

func TestNoReplyBodyReachesAnError(t *testing.T) {
	t.Parallel()
	const listing = "application/x-git-upload-pack-advertisement"
	for _, c := range []struct {
		method, contentType, body string
		kind                      Kind
	}{
		{http.MethodGet, "text/html", gitserver.ErrorBody, NotFound},
		{http.MethodGet, listing, gitserver.ErrorBody, Transient},
		{http.MethodGet, listing, "0027ERR " + gitserver.ErrorBody, NotFound},
		{http.MethodPost, "", "0027ERR " + gitserver.ErrorBody, Transient},
		{http.MethodPost, "", "0008NAK\n0024\x03" + gitserver.ErrorBody, Transient},
	} {
		request := front(t, func(w http.ResponseWriter, r *http.Request) bool {
			if r.Method == c.method {
				w.Header().Set("Content-Type", c.contentType)
				_, _ = io.WriteString(w, c.body)
			}
			return r.Method == c.method
		})
		requireRefusal(t, newCache(t), request, c.kind, "")
	}
}
