//go:build bench

package bench

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/test/sandbox"
)

// TestAdmission times one create after another, with the webhooks and then without. They are dry runs, so that
// no reconciler is woken.
func TestAdmission(t *testing.T) {
	compare(t, scenario{Operator: func(r *run) {
		namespace := r.Namespace(r.T)
		var resources []*unstructured.Unstructured
		for _, name := range []string{"gittrack/gittrack", "cleanup/finished-pods", "installer/k8sinstallerconfig", "installer/agentaction"} {
			text, err := os.ReadFile(filepath.Join(r.Root, "config/samples", name+".yaml"))
			require.NoError(r.T, err)
			stored := r.Apply(r.T, namespace, string(text))
			resource := stored[len(stored)-1]
			resource.SetName("timed")
			resource.SetResourceVersion("")
			resource.SetManagedFields(nil)
			resources = append(resources, resource)
		}
		settle(r.T, time.Now().Add(settleTimeout))
		with := make([]time.Duration, len(resources))
		for i, resource := range resources {
			with[i] = r.medianCreate(resource)
		}

		peak := r.Manager.PeakMiB(r.T)
		r.Kubectl(r.T, "delete", "mutatingwebhookconfigurations,validatingwebhookconfigurations", "--all")
		r.Manager.Stop(r.T)
		sandbox.Until(r.T, "the webhooks are gone", func() error { return r.Client.Create(r.T.Context(), resources[0].DeepCopy(), client.DryRunAll) })
		for i, resource := range resources {
			r.samples = append(r.samples, sample{
				name: "Webhooks add to a create: " + resource.GetKind(), target: target{Within: 5 * time.Millisecond},
				took: with[i] - r.medianCreate(resource), peakMiB: peak,
			})
		}
	}})
}

func (r *run) medianCreate(resource *unstructured.Unstructured) time.Duration {
	r.T.Helper()
	took := make([]time.Duration, 301)
	for i := range took {
		object := resource.DeepCopy()
		start := time.Now()
		require.NoError(r.T, r.Client.Create(r.T.Context(), object, client.DryRunAll))
		took[i] = time.Since(start)
	}
	slices.Sort(took)
	return took[len(took)/2]
}
