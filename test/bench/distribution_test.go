//go:build bench

package bench

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/internal/distribution"
	"github.com/tenure-operator/tenure/test/sandbox"
)

func TestDistribution(t *testing.T) {
	count, targeted := scaled(1000), map[string]string{"distribution": "wanted"}
	namespace := func(i int) client.Object { return &corev1.Namespace{ObjectMeta: numbered("", i, targeted)} }
	copyIn := func(i int) client.Object { return secret(namespace(i).GetName(), 0, nil) }
	prepare := func(r *run) *installer.Distribution {
		source := secret(r.Namespace(r.T), 0, nil)
		r.Seed(append(times(count, namespace), source)...)
		// The control plane's own work on new namespaces is no part of either side's time.
		r.AwaitObject(&corev1.ServiceAccount{Namespace: namespace(count - 1).GetName(), Name: "default"}, func() bool { return true })
		return &installer.Distribution{
			Namespace: source.Namespace, Name: "wide",
			Spec: installer.DistributionSpec{
				NamespaceSelector: &metav1.LabelSelector{MatchLabels: targeted},
				Secrets:           []installer.Source{{Name: source.Name}},
			},
		}
	}

	compare(t, scenario{
		Sandbox: sandbox.Options{Types: runtime.SchemeBuilder{installer.AddToScheme}},
		Bare: func(r *run) {
			applies := r.Applies(distribution.Owner(prepare(r)), times(count, copyIn)...)
			r.Baseline(func() { r.Send(applies) })
		},
		Operator: func(r *run) {
			d := prepare(r)
			r.Measure(fmt.Sprintf("One Secret to %d namespaces", count), target{Ratio: 1.5}, func() {
				r.Create(r.T, d)
				r.AwaitObject(d, func() bool { return int(d.Status.Synced) == count })
			})
			// Repairs of one copy slow down, as in a fight, so each takes another.
			for i := range min(count, 3) {
				r.Measure("A deleted copy is back", target{Within: time.Second, Requests: 5}, func() {
					r.Delete(r.T, copyIn(i))
					r.AwaitRequests(1, "patch", "secrets")
				})
			}
			r.Measure("A new namespace has its copy", target{Within: time.Second, Requests: 5}, func() {
				r.Create(r.T, namespace(count))
				r.AwaitRequests(1, "patch", "secrets")
			})
			r.Measure("A changed Secret reaches every copy", target{Requests: count + 20}, func() {
				r.Patch(r.T, secret(d.Namespace, 0, nil), "stringData: {added: key}")
				r.AwaitRequests(count+1, "patch", "secrets")
			})
		},
	})
}
