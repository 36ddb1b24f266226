//go:build bench

package bench

import (
	"context"
	"net/http"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/metadata"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/test/sandbox"
)

// patience bounds a wait for measured work, which at a large scale outlasts the sandbox's own.
const patience = 10 * time.Minute

// run is one side of a scenario, on a control plane that is new and warmed up.
type run struct {
	*sandbox.Sandbox

	T *testing.T

	bare      *http.Client
	metadata  metadata.Interface
	recording *sandbox.Recording
	// ended is set by a wait that knows better than the clock when the work was done.
	ended   time.Time
	samples []sample
}

func newRun(t *testing.T, options sandbox.Options, withManager bool) *run {
	t.Helper()
	options.Dir, options.Audit, options.NoManager = t.TempDir(), true, true
	r := &run{Sandbox: sandbox.New(options), T: t}
	t.Cleanup(func() { require.NoError(t, r.Stop()) })
	require.NoError(t, r.Start(t.Context()))
	r.connect()
	r.warmUp()
	if withManager {
		require.NoError(t, r.Manager.Ensure(t.Context()))
	}
	return r
}

// Baseline times the bare client's work.
func (r *run) Baseline(work func()) {
	r.T.Helper()
	r.Measure("The bare client", target{}, work)
}

// Measure lets the machine settle and then times work, which sets the operator off and waits until it is done.
// It returns the operator's requests of that time.
func (r *run) Measure(name string, goal target, work func()) sandbox.Requests {
	r.T.Helper()
	return r.measure(sample{name: name, target: goal, noisy: !settle(r.T, time.Now().Add(settleTimeout))}, work)
}

// MeasureFrom is Measure for work that sets itself off at an instant still to come, such as the end of a TTL.
func (r *run) MeasureFrom(instant time.Time, name string, goal target, await func()) sandbox.Requests {
	r.T.Helper()
	calm := settle(r.T, instant)
	require.True(r.T, time.Now().Before(instant), "setting up took until after the instant: choose a later one")
	return r.measure(sample{name: name, target: goal, noisy: !calm, start: instant}, await)
}

func (r *run) measure(s sample, work func()) sandbox.Requests {
	r.T.Helper()
	r.recording, r.ended = r.Record(r.T), time.Time{}
	if s.start.IsZero() {
		s.start = time.Now()
	}
	work()
	if r.ended.IsZero() {
		r.ended = time.Now()
	}
	s.took = r.ended.Sub(s.start)

	requests := r.recording.Operator(r.T)
	s.requests = len(requests)
	if r.Manager.Running() {
		s.peakMiB = r.Manager.PeakMiB(r.T)
	}
	r.samples = append(r.samples, s)
	r.T.Logf("%s: %s, %d requests", s.name, s.took.Round(time.Millisecond), s.requests)
	if *trace {
		for _, request := range requests {
			r.T.Logf("%6d ms to %6d ms  %s", request.Received.Sub(s.start).Milliseconds(), request.Answered.Sub(s.start).Milliseconds(), request)
		}
	}
	return requests
}

// AwaitObject is Await by a watch, so that it neither loads the API server nor waits for the next poll.
func (r *run) AwaitObject(object client.Object, done func() bool) {
	r.T.Helper()
	ctx, cancel := context.WithTimeout(r.T.Context(), patience)
	defer cancel()
	kind, err := r.Client.GroupVersionKindFor(object)
	require.NoError(r.T, err)
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	// Version 0 starts at once from the server's cache, where the latest version could wait 100 ms for etcd.
	watcher, err := r.Client.Watch(ctx, list, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}},
		client.InNamespace(object.GetNamespace()), client.MatchingFields{"metadata.name": object.GetName()})
	require.NoError(r.T, err)
	defer watcher.Stop()

	for event := range watcher.ResultChan() {
		live, ok := event.Object.(*unstructured.Unstructured)
		require.True(r.T, ok, "the watch failed: %v", event.Object)
		if event.Type == watch.Deleted {
			continue
		}
		reflect.ValueOf(object).Elem().SetZero()
		require.NoError(r.T, runtime.DefaultUnstructuredConverter.FromUnstructured(live.Object, object))
		if done() {
			return
		}
	}
	r.T.Fatalf("Waited in vain for %s %s, last seen as %+v", kind.Kind, object.GetName(), object)
}

// AwaitRequests waits until that many of the operator's requests have succeeded, for work that no status reports.
// The measured time ends with the last of them.
func (r *run) AwaitRequests(count int, verb, resource string) {
	r.T.Helper()
	var seen sandbox.Requests
	err := wait.PollUntilContextTimeout(r.T.Context(), time.Second, patience, false, func(context.Context) (bool, error) {
		seen = r.recording.Operator(r.T).Verb(verb).Resource(resource).Where(func(request sandbox.Request) bool {
			return request.Code < http.StatusMultipleChoices
		})
		return len(seen) >= count, nil
	})
	require.NoError(r.T, err, "saw %d of %d requests to %s %s", len(seen), count, verb, resource)
	r.ended = seen[count-1].Answered
}
