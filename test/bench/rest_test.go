//go:build bench

package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/test/sandbox"
)

// TestRest measures no time, so it can run beside other work.
func TestRest(t *testing.T) {
	count, rest := scaled(50), time.Duration(scaled(60))*time.Second
	compare(t, scenario{Sandbox: withTracks, Operator: func(r *run) {
		tracks, _ := r.smallTracks(count, "20s")
		r.Seed(tracks...)
		r.awaitTracks(tracks, isReady)
		namespace := r.Namespace(r.T)
		r.Seed(times(count, func(i int) client.Object {
			return &corev1.Namespace{ObjectMeta: numbered("", i, map[string]string{"rest": "true"})}
		})...)
		var others []*unstructured.Unstructured
		for i := range count {
			others = append(others, r.Apply(r.T, namespace, fmt.Sprintf(restingResources, i))...)
		}
		others = append(others, r.Apply(r.T, namespace, restingDistribution)...)
		for _, other := range others {
			switch other.GetKind() {
			case "Secret":
			case "ConfigMap":
				r.Await(r.T, other, func() bool { return other.GetAnnotations()[shared.ExpiryAnnotation] != "" })
			default:
				r.AwaitReady(r.T, other)
			}
		}

		requests := r.measure(sample{name: fmt.Sprintf("A restart and %s at rest, with %d each of tracks, policies, TTLs, copies and configs", rest, count)}, func() {
			r.Manager.Restart(r.T)
			time.Sleep(rest)
		})
		assert.Empty(r.T, requests.Writes())
		assert.Len(r.T, requests.Verb("get").Where(func(request sandbox.Request) bool { return request.Name != "" }), 1, "only the distribution's source is read")
		assert.GreaterOrEqual(r.T, r.Manager.Metric(r.T, "controller_runtime_reconcile_total", `controller="gittrack"`), float64(count))
	}})
}

const restingResources = `
{apiVersion: v1, kind: ConfigMap, metadata: {name: timed-%[1]d, labels: {tenure.dev/ttl: 1w}}}
---
apiVersion: cleanup.tenure.dev/v1alpha1
kind: CleanupPolicy
metadata: {name: policy-%[1]d}
spec: {schedule: "@every 168h", match: {any: [{resources: {kinds: [ConfigMap], names: [scratch-%[1]d]}}]}}
---
apiVersion: installer.tenure.dev/v1alpha1
kind: K8sInstallerConfig
metadata: {name: host-%[1]d}
spec: {kubernetesVersion: v1.34.3, host: {osImage: Ubuntu 24.04.1 LTS, architecture: amd64}}
`

const restingDistribution = `
{apiVersion: v1, kind: Secret, metadata: {name: shared}, stringData: {key: value}}
---
apiVersion: installer.tenure.dev/v1alpha1
kind: Distribution
metadata: {name: wide}
spec: {namespaceSelector: {matchLabels: {rest: "true"}}, secrets: [{name: shared}]}
`
