//go:build e2e

package install

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	probePolicy = `{"apiVersion": "cleanup.tenure.dev/v1alpha1", "kind": "CleanupPolicy", "metadata": {"name": "probe"},
		"spec": {"match": {"any": [{"resources": {"kinds": ["ConfigMap"], "names": ["absent"]}}]}}}`
	// tick is the period of the world's CleanupPolicy.
	tick = 20 * time.Second
)

// streamAdmissions has three clients ask for a policy, again and again, until the test ends. Each answer must be
// defaulted. Several clients keep several of the API server's connections open, to both replicas.
func streamAdmissions(t *testing.T, namespace string) {
	var clients sync.WaitGroup
	var mu sync.Mutex
	var failures []string
	admitted := 0
	for range 3 {
		clients.Go(func() {
			wait.UntilWithContext(t.Context(), func(ctx context.Context) {
				reply, err := api.Discovery().RESTClient().Post().MaxRetries(0).
					AbsPath("/apis/cleanup.tenure.dev/v1alpha1/namespaces", namespace, "cleanuppolicies").
					Param("dryRun", "All").Body([]byte(probePolicy)).DoRaw(context.WithoutCancel(ctx))
				mu.Lock()
				defer mu.Unlock()
				if err == nil && strings.Contains(string(reply), `"timeZone":"UTC"`) {
					admitted++
				} else {
					failures = append(failures, fmt.Sprint(time.Now().Format(time.TimeOnly), " ", err, " ", string(reply)))
				}
			}, 100*time.Millisecond)
		})
	}
	t.Cleanup(func() {
		clients.Wait()
		t.Logf("%d requests were admitted, and %d failed", admitted, len(failures))
		assert.Positive(t, admitted)
		assert.Empty(t, failures)
	})
}

// watchTicks keeps bait in front of the world's policy until the test ends, and checks the time from each deletion
// to the next. The function that it returns waits for one.
func watchTicks(t *testing.T, namespace string) (awaitTick func(*testing.T)) {
	var mu sync.Mutex
	var deletions []time.Time
	seen := func() []time.Time {
		mu.Lock()
		defer mu.Unlock()
		return deletions
	}
	putBait := func(ctx context.Context) error {
		_, err := api.CoreV1().ConfigMaps(namespace).Create(ctx, &corev1.ConfigMap{Name: "bait"}, metav1.CreateOptions{})
		return err
	}
	require.NoError(t, putBait(t.Context()))

	var watcher sync.WaitGroup
	watcher.Go(func() {
		wait.UntilWithContext(t.Context(), func(ctx context.Context) {
			if putBait(ctx) == nil { // It was gone.
				mu.Lock()
				defer mu.Unlock()
				deletions = append(deletions, time.Now())
			}
		}, 200*time.Millisecond)
	})
	t.Cleanup(func() {
		watcher.Wait()
		var gaps []time.Duration
		for i := 1; i < len(deletions); i++ {
			gaps = append(gaps, deletions[i].Sub(deletions[i-1]).Round(time.Second))
		}
		t.Log("Time between runs:", gaps)
		require.NotEmpty(t, gaps)
		assert.Greater(t, slices.Min(gaps), tick/2, "a tick was doubled")
		assert.Less(t, slices.Max(gaps), 2*tick, "a tick was lost")
	})
	return func(t *testing.T) {
		t.Helper()
		before := len(seen())
		eventually(t, func(c *assert.CollectT) { assert.Greater(c, len(seen()), before, "runs of the policy") })
	}
}
