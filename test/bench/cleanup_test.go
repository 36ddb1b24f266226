//go:build bench

package bench

import (
	"fmt"
	"maps"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	cleanupv1 "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/test/sandbox"
)

var (
	withCleanup = sandbox.Options{Types: runtime.NewSchemeBuilder(cleanupv1.AddToScheme)}
	configMaps  = corev1.SchemeGroupVersion.WithResource("configmaps")
)

// cleanupPolicy takes the ConfigMaps of one role, and runs only on request.
func cleanupPolicy(namespace, role string) *cleanupv1.CleanupPolicy {
	return &cleanupv1.CleanupPolicy{
		Namespace: namespace, GenerateName: role + "-",
		Spec: cleanupv1.CleanupPolicySpec{
			Schedule:     "@every 1000h",
			MaxDeletions: new(int32(math.MaxInt32)),
			Match: cleanupv1.Match{Any: []cleanupv1.Filter{{Resources: cleanupv1.Resources{
				Kinds: []string{"ConfigMap"}, Selector: &cleanupv1.Selector{MatchLabels: map[string]string{"role": role}},
			}}}},
		},
	}
}

func (r *run) requestCleanup(policy *cleanupv1.CleanupPolicy) {
	r.T.Helper()
	r.Patch(r.T, policy, "metadata: {annotations: {tenure.dev/run: now}}")
}

func (r *run) awaitCleanup(policy *cleanupv1.CleanupPolicy, deleted int) {
	r.T.Helper()
	r.AwaitObject(policy, func() bool { return policy.Status.LastRun != nil })
	require.EqualValues(r.T, deleted, policy.Status.LastRun.Deleted)
}

func TestCleanupPolicy(t *testing.T) {
	matching := scaled(5_000)
	total := 4 * matching
	seed := func(r *run) string {
		namespace := r.Namespace(r.T)
		r.Seed(times(total, func(i int) client.Object {
			return configMap(namespace, i, map[string]string{"role": []string{"build", "web", "web", "web"}[i%4]})
		})...)
		return namespace
	}
	compare(t, scenario{
		Sandbox: withCleanup,
		Bare: func(r *run) {
			namespace := seed(r)
			r.Baseline(func() { r.Send(r.Deletes(configMaps, namespace, "role=build")) })
		},
		Operator: func(r *run) {
			namespace := seed(r)
			byLabel, byBody, huge, small := cleanupPolicy(namespace, "build"), cleanupPolicy(namespace, "web"), cleanupPolicy(namespace, "web"), cleanupPolicy(namespace, "small")
			byBody.Spec.Conditions = []cleanupv1.Condition{{Name: "empty", Expression: "object.data.payload == ''"}}
			r.Create(r.T, byLabel, byBody, huge, small)
			r.AwaitReady(r.T, small)

			r.Measure(fmt.Sprintf("Delete %d of %d, by label", matching, total), target{Ratio: 1.25}, func() {
				r.requestCleanup(byLabel)
				r.awaitCleanup(byLabel, matching)
			})
			// The peak of memory must not move.
			r.Measure(fmt.Sprintf("Judge %d bodies that do not match", total-matching), target{}, func() {
				r.requestCleanup(byBody)
				r.awaitCleanup(byBody, 0)
			})

			const few = 10
			r.Seed(times(few, func(i int) client.Object { return configMap(namespace, total+i, map[string]string{"role": "small"}) })...)
			r.requestCleanup(huge)
			r.AwaitGone(r.T, configMap(namespace, 1, nil))
			r.measure(sample{name: fmt.Sprintf("Delete %d beside a run of %d", few, total-matching), target: target{Within: time.Second}}, func() {
				r.requestCleanup(small)
				r.awaitCleanup(small, few)
			})
			r.measure(sample{name: "The rest of that run"}, func() { r.awaitCleanup(huge, total-matching) })
		},
	})
}

func TestCleanupTTL(t *testing.T) {
	count := scaled(2_000)
	seed := func(r *run) (string, time.Time) {
		namespace := r.Namespace(r.T)
		end := time.Now().Add(5*time.Second + time.Duration(count)*5*time.Millisecond).Truncate(time.Second)
		labels := map[string]string{shared.TTLLabel: end.UTC().Format("2006-01-02T150405Z")}
		r.Seed(times(count, func(i int) client.Object { return configMap(namespace, i, maps.Clone(labels)) })...)
		return namespace, end
	}
	compare(t, scenario{
		Bare: func(r *run) {
			namespace, _ := seed(r)
			deletes := r.Deletes(configMaps, namespace, shared.TTLLabel)
			r.Baseline(func() { r.Send(deletes) })
		},
		Operator: func(r *run) {
			_, end := seed(r)
			r.MeasureFrom(end, fmt.Sprintf("%d TTLs that end at one instant", count), target{Ratio: 1.25}, func() {
				r.AwaitRequests(count, "delete", "configmaps")
			})
		},
	})
}

func TestCleanupManyPolicies(t *testing.T) {
	count := scaled(100)
	compare(t, scenario{
		Sandbox: withCleanup,
		Operator: func(r *run) {
			namespace := r.Namespace(r.T)
			tick := time.Now().Add(time.Minute + 5*time.Second + time.Duration(count)*15*time.Millisecond).Truncate(time.Minute)
			r.Seed(times(count, func(i int) client.Object {
				policy := cleanupPolicy(namespace, fmt.Sprint("role-", i))
				policy.Spec.Schedule = tick.UTC().Format("4 15 * * *")
				policy.Spec.Conditions = []cleanupv1.Condition{{Name: "unowned", Expression: "!has(object.metadata.ownerReferences)"}}
				return policy
			})...)
			// A run checks its policy, lists, writes its status and leaves an event. Discovery is read now and then too.
			r.MeasureFrom(tick, fmt.Sprintf("%d policies on one tick", count), target{Requests: 4*count + 10}, func() {
				time.Sleep(time.Until(tick))
				r.AwaitRequests(count, "update", "cleanuppolicies/status")
			})
		},
	})
}
