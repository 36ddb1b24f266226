//go:build bench

package bench

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/test/gitserver"
)

// turns is how often each program runs in a round. One start-up is too short to time.
const turns = 5

// race is one command of the plugin, against the kubectl command that sets its target.
type race struct {
	name            string
	ratio           float64
	plugin, kubectl string
	// says is in the plugin's output if it has done the whole job.
	says string
}

// TestPlugin times programs, not the operator, so both sides take turns on one cluster.
func TestPlugin(t *testing.T) {
	count, tracked := scaled(20000), scaled(500)
	var races []race
	measured, baselines := map[string][]sample{}, map[string][]sample{}
	compare(t, scenario{Operator: func(r *run) {
		namespace, program := r.Namespace(r.T), r.Build(r.T, "kubectl-tenure")
		r.Seed(times(count, func(i int) client.Object {
			if i%100 == 0 {
				return configMap(namespace, i, map[string]string{shared.TTLLabel: "2090-01-01"})
			}
			return configMap(namespace, i, map[string]string{"role": "scratch"})
		})...)
		repository, files := gitserver.New(r.T).Create("shop"), gitserver.Files{}
		for i := range tracked {
			encoded, err := json.Marshal(secret(namespace, i, nil))
			require.NoError(r.T, err)
			files[fmt.Sprintf("%d.json", i)] = string(encoded)
		}
		repository.Commit(files)
		for _, resource := range r.Apply(r.T, namespace, fmt.Sprintf(pluginResources, repository.HTTPURL())) {
			r.AwaitReady(r.T, resource)
		}

		swept := count - (count+99)/100
		const one = "get configmap item-000001"
		races = []race{
			{"kubectl tenure status", 4, "status -A", one, "/shop"},
			{"kubectl tenure why", 4, "why configmap/item-000001", one, "/scratch, at "},
			{fmt.Sprintf("kubectl tenure plan, a policy on %d objects", count), 1, "plan cleanup/scratch", "get configmaps", fmt.Sprintf(" %d to delete", swept)},
			{fmt.Sprintf("kubectl tenure plan, a track of %d objects", tracked), 1, "plan gittrack/shop", "get secrets,gittracks,clustergittracks", "0 to change"},
			{fmt.Sprintf("kubectl tenure upcoming, %d objects", count), 1, "upcoming --within 2w", "get configmaps", "/item-000001 "},
		}
		noisy := !settle(r.T, time.Now().Add(settleTimeout))
		for _, c := range races {
			// The first turn fills the discovery cache.
			for turn := range turns + 1 {
				began := time.Now()
				r.Kubectl(r.T, append(strings.Fields(c.kubectl), "--namespace", namespace)...)
				bare := sample{took: time.Since(began)}
				took := r.timePlugin(program, namespace, c)
				if turn > 0 {
					baselines[c.name] = append(baselines[c.name], bare)
					measured[c.name] = append(measured[c.name], sample{name: c.name, target: target{Ratio: c.ratio}, took: took, noisy: noisy})
				}
			}
		}
	}})
	for _, c := range races {
		results.add(measured[c.name], baselines[c.name])
	}
}

func (r *run) timePlugin(program, namespace string, c race) time.Duration {
	r.T.Helper()
	cmd := exec.CommandContext(r.T.Context(), program, append(strings.Fields(c.plugin), "--namespace", namespace)...)
	cmd.Env = append(cmd.Environ(), "KUBECONFIG="+r.Kubeconfig, "KUBECACHEDIR="+filepath.Join(r.Dir, "cache"))
	began := time.Now()
	output, err := cmd.CombinedOutput()
	took := time.Since(began)
	require.Contains(r.T, string(output), c.says, "%s: %v", c.plugin, err)
	return took
}

const pluginResources = `
apiVersion: gittrack.tenure.dev/v1alpha1
kind: GitTrack
metadata: {name: shop}
spec: {repository: %q, interval: 0s}
---
apiVersion: cleanup.tenure.dev/v1alpha1
kind: CleanupPolicy
metadata: {name: scratch}
spec:
  schedule: "@every 168h"
  match: {any: [{resources: {kinds: [ConfigMap], selector: {matchLabels: {role: scratch}}}}]}
`
