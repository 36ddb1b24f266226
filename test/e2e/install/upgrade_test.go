//go:build e2e

package install

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/tenure-operator/tenure/internal/certs"
	"github.com/tenure-operator/tenure/test/e2e/node"
)

const nextConfig = `{apiVersion: installer.tenure.dev/v1alpha1, kind: AgentConfig, metadata: {name: next}, spec: {novelty: welcome}}`

// nextChart returns the packaged chart with one more field in a CRD.
func nextChart(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	_, err := cluster.Exec(t.Context(), "", "tar", "-xzf", node.Artifact("CHART"), "-C", dir)
	require.NoError(t, err)
	path := filepath.Join(dir, "tenure/generated/installer/customresourcedefinition-agentconfigs.installer.tenure.dev.yaml")
	var crd apiextensionsv1.CustomResourceDefinition
	require.NoError(t, yaml.Unmarshal([]byte(read(t, path)), &crd))
	crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"].Properties["novelty"] = apiextensionsv1.JSONSchemaProps{Type: "string"}
	manifest, err := yaml.Marshal(map[string]any{"apiVersion": crd.APIVersion, "kind": crd.Kind, "metadata": crd.ObjectMeta, "spec": crd.Spec})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, manifest, 0o600))
	return filepath.Join(dir, "tenure")
}

func (r *release) tryNextConfig(t *testing.T) (string, error) {
	return cluster.Exec(t.Context(), nextConfig, "kubectl", "create", "--namespace", r.name, "--dry-run=server", "--filename=-",
		"--output=jsonpath={.spec.novelty} {.spec.ttlSecondsAfterFinished}")
}

func (r *release) upgrade(t *testing.T) {
	_, err := r.tryNextConfig(t)
	require.ErrorContains(t, err, "novelty")
	old := awaitManagers(t)

	r.deploy(t, "upgrade", nextChart(t), "--set=defaults.ttlSecondsAfterFinished=7200000", "--set=defaults.ownershipMode=OwnerReference",
		"--set=defaults.schedule=5 4 * * *")

	assert.NotSubset(t, old, awaitManagers(t))
	stored, err := r.tryNextConfig(t)
	require.NoError(t, err)
	assert.Equal(t, "welcome 7200000", stored)
	// The world was applied without these fields, and a second apply must not bring it the new defaults.
	cluster.Apply(t, r.fill(read(t, "testdata/resources.yaml")))
	r.assertUndisturbed(t, r.before)
}

func (r *release) rollBack(t *testing.T) {
	old := awaitManagers(t)
	r.helm(t, "rollback", "tenure", inTenure, "--wait", timeout)
	assert.NotSubset(t, old, awaitManagers(t))
	_, err := r.tryNextConfig(t)
	assert.ErrorContains(t, err, "novelty")
}

func (r *release) rotateCA(t *testing.T) {
	pods := awaitManagers(t)
	bundle := func() string {
		return field(t, "", "validatingwebhookconfiguration/tenure-cleanup", ".webhooks[0].clientConfig.caBundle")
	}
	before := bundle()

	kubectl(t, "delete", "secret", certs.SecretName, inTenure, "--wait=false")

	eventually(t, func(c *assert.CollectT) {
		for _, pod := range pods {
			assert.Equal(c, 2, strings.Count(kubectl(c, "logs", pod, inTenure), "Serving a webhook certificate"), "certificates that %s has served", pod)
		}
	})
	assert.NotEqual(t, before, bundle())
}

// deleteLeader picks its moment so that a tick falls while nobody leads.
func (r *release) deleteLeader(t *testing.T) {
	old := leader(t)
	eventually(t, func(c *assert.CollectT) {
		next, err := time.Parse(time.RFC3339, r.field(c, "cleanuppolicy", ".status.nextExecutionTime"))
		require.NoError(c, err)
		assert.Less(c, time.Until(next), 4*time.Second)
	})

	kubectl(t, "delete", "pod", old, inTenure, timeout)

	pods := awaitManagers(t)
	eventually(t, func(c *assert.CollectT) { assert.Contains(c, pods, leader(c)) })
}
