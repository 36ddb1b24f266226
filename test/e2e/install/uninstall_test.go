//go:build e2e

package install

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/test/e2e/node"
	"github.com/tenure-operator/tenure/test/gitserver"
)

// removable is every kind that an installation has, apart from those that are meant to stay.
const removable = "deployments,pods,jobs,services,secrets,serviceaccounts,poddisruptionbudgets,roles,rolebindings," +
	"clusterroles,clusterrolebindings,mutatingwebhookconfigurations,validatingwebhookconfigurations"

func (r *release) uninstall(t *testing.T) {
	r.helm(t, "uninstall", "tenure", inTenure, timeout)
	r.assertUninstalled(t, r.before)
}

func (w *world) assertUninstalled(t *testing.T, before map[string]string) {
	t.Helper()
	for _, resource := range w.resources(t) {
		assert.Empty(t, resource.GetFinalizers(), describe(resource))
	}
	eventually(t, func(c *assert.CollectT) {
		assert.Empty(c, kubectl(c, "get", removable, inTenure, "--selector", shared.InstallationLabel, "--output=name"))
	})
	assert.Empty(t, kubectl(t, "get", "leases", inTenure, "--output=name"))
	w.assertUndisturbed(t, before)
}

func (r *release) tenantIsRefused(t *testing.T) {
	in := "--namespace=" + r.name
	kubectl(t, "create", "role", "tenant", in, "--verb=create", "--resource=gittracks")
	kubectl(t, "create", "rolebinding", "tenant", in, "--role=tenant", "--user=tenant")
	track := r.fill(`{apiVersion: gittrack.tenure.dev/v1alpha1, kind: GitTrack, metadata: {name: theirs}, spec: {repository: "SERVER/NAME"}}`)
	eventually(t, func(c *assert.CollectT) { // Until RBAC lets it through to the policy.
		_, err := cluster.Exec(t.Context(), track, "kubectl", "create", in, "--as=tenant", "--filename=-")
		assert.ErrorContains(c, err, "spec.serviceAccountName")
	})
}

func (r *release) reinstall(t *testing.T) {
	r.deploy(t, "install", node.Artifact("CHART"))
	r.awaitPass(t)
	r.assertUndisturbed(t, r.before)
	assert.Equal(t, "Succeeded", r.field(t, "agentaction", ".status.phase"))
}

// deleteWorld takes a backup as Velero does, with no UIDs, status or owner references, and then loses everything.
func (r *release) deleteWorld(t *testing.T) {
	require.NotEmpty(t, r.field(t, "distribution", ".metadata.finalizers"))
	for _, object := range slices.Concat(r.managed(t), r.resources(t)) {
		for _, name := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "ownerReferences"} {
			unstructured.RemoveNestedField(object.Object, "metadata", name)
		}
		unstructured.RemoveNestedField(object.Object, "status")
		manifest, err := object.MarshalJSON()
		require.NoError(t, err)
		r.backup = append(r.backup, string(manifest))
	}
	r.helm(t, "uninstall", "tenure", inTenure, timeout)

	kubectl(t, "delete", "namespace", r.name, r.name+"-copies", timeout)
	kubectl(t, "delete", "clustergittracks,clustercleanuppolicies,clusterroles", "--selector=world="+r.name, timeout)
}

func (r *release) restore(t *testing.T) {
	r.deploy(t, "install", node.Artifact("CHART"))
	cluster.Apply(t, r.fill(read(t, "testdata/surroundings.yaml")))
	var restored []string
	for _, manifest := range r.backup {
		uid, err := cluster.Exec(t.Context(), manifest, "kubectl", "create", "--filename=-", "--output=jsonpath={.metadata.uid}")
		require.NoError(t, err)
		restored = append(restored, uid)
	}

	r.awaitPass(t)
	var present []string
	for _, object := range slices.Concat(r.managed(t), r.resources(t)) {
		present = append(present, string(object.GetUID()))
	}
	assert.ElementsMatch(t, restored, present)
	assert.EqualValues(t, 1, r.runs.Load(), "runs of the action")

	// The track knows its objects again, since it prunes one that leaves git.
	_, deployment, _ := strings.Cut(r.fill(read(t, "testdata/app.yaml")), "---")
	r.repo.Commit(gitserver.Files{"app/app.yaml": deployment})
	r.awaitPass(t)
	assert.Empty(t, kubectl(t, "get", "configmap/settings", "--namespace", r.name, "--ignore-not-found"))
}
