package fence_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/leaderelection/resourcelock"

	"github.com/tenure-operator/tenure/internal/fence"
)

const trust = 10 * time.Second

type record = resourcelock.LeaderElectionRecord

var mine = record{HolderIdentity: "me", LeaderTransitions: 3}

// server keeps the lease, and answers every other request at once.
type server struct {
	resourcelock.Interface

	delay time.Duration
	err   error
}

func (*server) Identity() string { return mine.HolderIdentity }

func (s *server) Update(context.Context, record) error {
	time.Sleep(s.delay)
	return s.err
}

func (*server) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{Body: http.NoBody}, nil
}

// passes reports whether a request gets through within a second.
func passes(t *testing.T, lock *fence.Lock, method string) bool {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	response, err := lock.Guard(&server{}).RoundTrip(httptest.NewRequestWithContext(ctx, method, "/", nil))
	return err == nil && response.Body.Close() == nil
}

func TestWritesPassOnlyWhileTheLeaseIsCertain(t *testing.T) {
	for name, test := range map[string]struct {
		then    func(*testing.T, *fence.Lock, *server)
		certain bool
	}{
		"just renewed":  {func(*testing.T, *fence.Lock, *server) { time.Sleep(trust - 1) }, true},
		"after a pause": {func(*testing.T, *fence.Lock, *server) { time.Sleep(trust) }, false},
		"renewed while the write waits": {func(t *testing.T, lock *fence.Lock, _ *server) {
			time.Sleep(trust)
			time.AfterFunc(time.Millisecond, func() { assert.NoError(t, lock.Update(t.Context(), mine)) })
		}, true},
		"a renewal fails": {func(t *testing.T, lock *fence.Lock, s *server) {
			time.Sleep(trust)
			s.err = errors.New("conflict")
			assert.Error(t, lock.Update(t.Context(), mine))
		}, false},
		"a renewal is answered late": {func(t *testing.T, lock *fence.Lock, s *server) {
			s.delay = trust
			assert.NoError(t, lock.Update(t.Context(), mine))
		}, false},
		"given up": {func(t *testing.T, lock *fence.Lock, _ *server) {
			assert.NoError(t, lock.Update(t.Context(), record{LeaderTransitions: 3}))
		}, false},
		"free again after another's term": {func(t *testing.T, lock *fence.Lock, _ *server) {
			time.Sleep(trust)
			assert.ErrorContains(t, lock.Update(t.Context(), record{HolderIdentity: "me", LeaderTransitions: 5}), "another process")
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				lock, s := fence.NewLock(trust), &server{}
				lock.Interface = s
				require.False(t, passes(t, lock, http.MethodPatch), "before the election")
				require.NoError(t, lock.Update(t.Context(), mine))

				test.then(t, lock, s)
				assert.Equal(t, test.certain, passes(t, lock, http.MethodDelete))
				assert.True(t, passes(t, lock, http.MethodGet))
			})
		})
	}
}
