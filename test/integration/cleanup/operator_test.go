package cleanup

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	cleanupv1 "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
	controllers "github.com/tenure-operator/tenure/controllers/cleanup"
	"github.com/tenure-operator/tenure/internal/platform"
	"github.com/tenure-operator/tenure/test/sandbox"
)

// operator is the cleanup controllers, run inside the test on a clock that the test moves. The test holds the lease
// meanwhile, and a standby replica serves the webhooks. A test that has one cannot be parallel.
type operator struct {
	clock *clocktesting.FakeClock
	// intercept, if set, sees each request first, and may answer it with an error status.
	intercept atomic.Pointer[func(*http.Request) int]
	// watches is locked to hold back what the operator's watches deliver.
	watches sync.RWMutex
	// cancel begins the shutdown, and stop waits for it too.
	cancel, stop func()
}

func takeOver(t *testing.T) *operator {
	t.Helper()
	awaitTTLs(t, sb.Namespace(t)) // The manager leads, so the replica will not.
	sb.Replica(t)
	sb.Manager.Kill(t)
	lease := sb.Apply(t, sandbox.Namespace, `
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {name: tenure}
spec: {holderIdentity: test, leaseDurationSeconds: 3600}`)[0]
	t.Cleanup(func() { assert.NoError(t, sb.Client.Delete(context.WithoutCancel(t.Context()), lease)) })

	o := &operator{clock: clocktesting.NewFakeClock(time.Now())}
	o.start(t)
	t.Cleanup(func() { o.stop() })
	return o
}

func (o *operator) start(t *testing.T) {
	t.Helper()
	ctx, cancel := context.WithCancel(context.WithoutCancel(t.Context()))
	o.cancel = cancel
	connection := rest.CopyConfig(sb.Config)
	connection.Wrap(func(next http.RoundTripper) http.RoundTripper { return interceptor{o, next} })
	mgr, err := manager.New(connection, manager.Options{
		Scheme:     sb.Client.Scheme(),
		Metrics:    metricsserver.Options{BindAddress: "0"},
		Controller: config.Controller{SkipNameValidation: new(true)},
	})
	require.NoError(t, err)
	services, err := platform.New(ctx, mgr, platform.Options{Namespace: sandbox.Namespace, AdminAccount: sandbox.AdminAccount, Concurrency: 8})
	require.NoError(t, err)
	services.Clock = o.clock
	require.NoError(t, (&controllers.Policies{Platform: services}).Register(mgr))
	require.NoError(t, mgr.Add(&controllers.TTLs{Platform: services}))

	stopped := make(chan error, 1)
	go func() { stopped <- mgr.Start(ctx) }()
	o.stop = sync.OnceFunc(func() {
		cancel()
		assert.NoError(t, <-stopped)
	})
}

// reach moves the clock, and waits until the policy's next tick is after it. The requeue that stands for that
// tick is on the real clock, so a change of label takes its place.
func (o *operator) reach(t *testing.T, policy cleanupv1.Policy, now time.Time) {
	t.Helper()
	o.clock.SetTime(now)
	label(t, policy, "clock", fmt.Sprint(now.Unix()))
	sb.Await(t, policy, func() bool {
		next := policy.PolicyStatus().NextExecutionTime
		return next != nil && next.After(now)
	})
}

// on calls handle for the operator's requests with this method and a path that has this ending, until the test ends.
func (o *operator) on(t *testing.T, method, ending string, handle func() int) {
	t.Helper()
	o.intercept.Store(new(func(r *http.Request) int {
		if r.Method != method || !strings.HasSuffix(r.URL.Path, ending) {
			return 0
		}
		return handle()
	}))
	t.Cleanup(func() { o.intercept.Store(nil) })
}

type interceptor struct {
	*operator

	next http.RoundTripper
}

func (i interceptor) RoundTrip(r *http.Request) (*http.Response, error) {
	if intercept := i.intercept.Load(); intercept != nil {
		if code := (*intercept)(r); code != 0 {
			return &http.Response{StatusCode: code, Body: http.NoBody, Request: r}, nil
		}
	}
	response, err := i.next.RoundTrip(r)
	if err == nil && r.URL.Query().Has("watch") {
		response.Body = heldBack{response.Body, &i.watches}
	}
	return response, err
}

type heldBack struct {
	io.ReadCloser

	lock *sync.RWMutex
}

func (h heldBack) Read(p []byte) (int, error) {
	n, err := h.ReadCloser.Read(p)
	h.lock.RLock()
	defer h.lock.RUnlock()
	return n, err
}

// TestOnAnInjectedClock shares one take-over among the tests that need it. The clock only ever moves forward.
func TestOnAnInjectedClock(t *testing.T) {
	o := takeOver(t)
	for _, test := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"a target that changes between list and delete is judged again", o.testChangesBetweenListAndDelete},
		{"a run that can read nothing keeps its tick", o.testOutage},
		{"a run that hangs delays no other policy, and stops when suspended", o.testLongRun},
		{"a stale cache does not repeat a tick", o.testStaleCache},
		{"a run that shutdown cuts short is finished by the next leader", o.testShutdownInMidRun},
		{"missed ticks give one run, within the deadline", o.testMissedTicks},
		{"clock changes neither skip nor repeat a run", o.testClockChanges},
		{"the recipes delete what they say", o.testRecipes},
		{"a TTL counts from first sight, across a restart", o.testTTLFromFirstSight},
	} {
		t.Run(test.name, test.run)
	}
}
