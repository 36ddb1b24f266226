package soak_test

import (
	"errors"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/storage"

	"github.com/tenure-operator/tenure/test/sandbox"
)

var errInjected = errors.New("injected by the soak")

// inject spoils a third of the chosen requests, until it has spoilt some dozens.
func inject(chosen func(*http.Request) bool, spoil sandbox.Interceptor) cause {
	return func(p *player, meanwhile func()) int {
		var spoilt atomic.Int32
		unlucky := p.dice(3)
		defer sb.Proxy.Intercept(func(w http.ResponseWriter, r *http.Request, apiServer http.Handler) {
			if chosen(r) && unlucky() {
				spoilt.Add(1)
				spoil(w, r, apiServer)
			} else {
				apiServer.ServeHTTP(w, r)
			}
		})()
		return p.awaitAround(meanwhile, "replies are injected", 8+p.random.IntN(15), &spoilt)
	}
}

// dice returns a function for any goroutine, which is true once in so many calls.
func (p *player) dice(sides int) func() bool {
	var mu sync.Mutex
	random := rand.New(rand.NewPCG(p.random.Uint64(), 0))
	return func() bool {
		mu.Lock()
		defer mu.Unlock()
		return random.IntN(sides) == 0
	}
}

// throttle has client-go retry a read by itself, and leaves a write to the operator.
func throttle(w http.ResponseWriter, r *http.Request, _ http.Handler) {
	if r.Method == http.MethodGet {
		w.Header().Set("Retry-After", "1")
	}
	sandbox.Refuse(w, apierrors.NewTooManyRequests(errInjected.Error(), 0))
}

func failBefore(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
	sandbox.Refuse(w, apierrors.NewInternalError(errInjected))
}

func failAfter(w http.ResponseWriter, r *http.Request, apiServer http.Handler) {
	apiServer.ServeHTTP(httptest.NewRecorder(), r)
	failBefore(w, r, apiServer)
}

// expireLists cuts the operator's lists into small pages, as a server may, and lets some of them expire.
func expireLists(p *player, meanwhile func()) int {
	var expired atomic.Int32
	unlucky, resumable := p.dice(2), p.dice(2)
	defer sb.Proxy.Intercept(func(w http.ResponseWriter, r *http.Request, apiServer http.Handler) {
		query := r.URL.Query()
		if token := query.Get("continue"); token != "" && unlucky() {
			expired.Add(1)
			failure := apierrors.NewResourceExpired(errInjected.Error())
			if resumable() {
				failure.ErrStatus.ListMeta = metav1.ListMeta{Continue: atLatestVersion(token)}
			}
			sandbox.Refuse(w, failure)
			return
		}
		if query.Has("limit") && query.Has("labelSelector") {
			query.Set("limit", "3")
			r.URL.RawQuery = query.Encode()
		}
		apiServer.ServeHTTP(w, r)
	})()
	return p.awaitAround(meanwhile, "lists have expired", 1, &expired)
}

// atLatestVersion returns the token with which the API server offers to go on from the same key.
func atLatestVersion(token string) string {
	key, _, _ := storage.DecodeContinue(token, "/")
	resumed, _ := storage.EncodeContinue(key, "/", -1) // With no token, the list just fails.
	return resumed
}
