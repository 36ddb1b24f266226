//go:build e2e

package install

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tenure-operator/tenure/test/e2e/node"
	"github.com/tenure-operator/tenure/test/gitserver"
)

const selfTrack = `
apiVersion: gittrack.tenure.dev/v1alpha1
kind: ClusterGitTrack
metadata: {name: tenure}
spec: {repository: SERVER/NAME, subPath: tenure}
`

// TestPlainManifests does without Helm: `make deploy`, a track that manages Tenure itself, and `make undeploy`.
func TestPlainManifests(t *testing.T) {
	w := newWorld(t)
	require.NoError(t, cluster.Purge(t.Context()))
	run := func(t *testing.T, target string) {
		t.Helper()
		_, err := cluster.Exec(t.Context(), "", "make", "-C", "../../..", target, "IMAGE="+node.Artifact("IMAGE"))
		require.NoError(t, err)
	}

	var before map[string]string
	step(t, "they install a working Tenure", func(t *testing.T) {
		run(t, "deploy")
		cluster.Apply(t, w.fill(read(t, "testdata/resources.yaml")))
		w.awaitWorking(t)
		before = w.snapshot(t)
	})
	step(t, "a track adopts and upgrades Tenure", func(t *testing.T) {
		streamAdmissions(t, w.name)
		old := awaitManagers(t)
		w.repo.Commit(gitserver.Files{
			"tenure/install.yaml": read(t, node.Artifact("MANIFESTS")),
			"tenure/kustomization.yaml": `
resources: [install.yaml]
patches:
- target: {kind: Deployment}
  patch: |
    - {op: add, path: /spec/template/spec/containers/0/args/-, value: --concurrency=32}
`,
		})
		cluster.Apply(t, w.fill(selfTrack))
		kubectl(t, "wait", "clustergittrack/tenure", "--for=condition=Ready", timeout)
		assert.NotSubset(t, old, awaitManagers(t))
		w.awaitPass(t)
		w.assertUndisturbed(t, before)
	})
	step(t, "undeploy keeps every resource and workload", func(t *testing.T) {
		kubectl(t, "delete", "clustergittrack/tenure", timeout)
		run(t, "undeploy")
		w.assertUninstalled(t, before)
	})
}
