//go:build e2e

package install

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tenure-operator/tenure/test/e2e/node"
)

func TestHelm4(t *testing.T) { testRelease(t, "helm", "v4.") }
func TestHelm3(t *testing.T) { testRelease(t, "helm3", "v3.") }

// release is Tenure under one version of Helm, with a user's world around it.
type release struct {
	*world
	program string
	// before is the world as it was when it first worked.
	before map[string]string
	backup []string
}

// testRelease follows one release through its life.
func testRelease(t *testing.T, program, version string) {
	r := &release{world: newWorld(t), program: program}
	require.Contains(t, r.helm(t, "version", "--short"), version)
	startAfresh(t)

	step(t, "install is ready for the very next apply", r.installAndApply)
	step(t, "the standby serves webhooks", r.standbyServes)
	step(t, "nothing is disturbed", func(t *testing.T) {
		awaitTick := watchTicks(t, r.name)
		streamAdmissions(t, r.name)
		step(t, "by an upgrade with a new field and new defaults", r.upgrade)
		step(t, "by a rollback", r.rollBack)
		step(t, "by a CA rotation", r.rotateCA)
		step(t, "by the deletion of the leader", r.deleteLeader)
		awaitTick(t)
		r.awaitPass(t)
		r.assertUndisturbed(t, r.before)
	})
	step(t, "a user's chart that drops a defaulted field keeps its value", r.ownChart)
	step(t, "a group that is turned off loses its rights and its finalizers", r.turnGroupOff)
	step(t, "uninstall keeps every resource and workload", r.uninstall)
	step(t, "a tenant is still refused a track with no account", r.tenantIsRefused)
	step(t, "a new install takes everything up unchanged", r.reinstall)
	step(t, "a namespace that is deleted after uninstall does not hang", r.deleteWorld)
	step(t, "a restored backup is taken up and no action runs again", r.restore)
	r.helm(t, "uninstall", "tenure", inTenure)
}

func (r *release) helm(t *testing.T, args ...string) string {
	t.Helper()
	out, err := cluster.Exec(t.Context(), "", r.program, args...)
	require.NoError(t, err)
	return out
}

// deploy runs `helm install` or `helm upgrade` as a user would, with no flag that forces anything.
func (r *release) deploy(t *testing.T, verb, chart string, args ...string) {
	t.Helper()
	r.helm(t, slices.Concat([]string{verb, "tenure", chart, inTenure, "--wait", timeout}, node.ImageValues(), args)...)
}

func (r *release) installAndApply(t *testing.T) {
	resources := r.fill(read(t, "testdata/resources.yaml"))
	start := time.Now()
	r.deploy(t, "install", node.Artifact("CHART"))
	took := time.Since(start)
	cluster.Apply(t, resources)

	t.Logf("helm install --wait took %s", took.Round(100*time.Millisecond))
	assert.Less(t, took, 30*time.Second)
	for _, want := range []struct{ kind, path, value string }{
		{"gittrack", ".spec.ownershipMode", "^Annotation$"},
		{"clustergittrack", ".spec.prune", "^true$"},
		{"cleanuppolicy", ".spec.timeZone", "^UTC$"},
		{"clustercleanuppolicy", ".spec.schedule", `^\d+ \* \* \* \*$`},
		{"k8sinstallerconfig", ".spec.bundleType", "^k8s$"},
		{"k8sinstallerconfigtemplate", ".spec.template.spec.bundleType", "^k8s$"},
		{"agentconfig", ".spec.ttlSecondsAfterFinished", "^600$"},
		{"agentaction", ".spec.ttlSecondsAfterFailure", "^86400$"},
	} {
		assert.Regexp(t, want.value, r.field(t, want.kind, want.path), "%s %s", want.kind, want.path)
	}
	r.awaitWorking(t)
	assert.Equal(t, "Succeeded", r.field(t, "agentaction", ".status.phase"))
	r.before = r.snapshot(t)
}

func (r *release) standbyServes(t *testing.T) {
	standby := slices.DeleteFunc(awaitManagers(t), func(pod string) bool { return pod == leader(t) })
	require.Len(t, standby, 1)

	path := field(t, "", "mutatingwebhookconfiguration/tenure-cleanup", `.webhooks[?(@.name=="cleanuppolicies.cleanup.tenure.dev")].clientConfig.service.path`)
	review := `{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview",
		"request": {"uid": "1", "operation": "CREATE", "namespace": "default", "object": ` + probePolicy + `}}`
	reply, err := api.CoreV1().RESTClient().Post().Namespace(node.Namespace).Resource("pods").Name("https:"+standby[0]+":9443").
		SubResource("proxy").Suffix(path).SetHeader("Content-Type", "application/json").Body([]byte(review)).DoRaw(t.Context())
	require.NoError(t, err)
	assert.Contains(t, string(reply), `"allowed":true`)
	assert.Contains(t, string(reply), `"patchType":"JSONPatch"`)
}

func (r *release) ownChart(t *testing.T) {
	const chart = "testdata/own-chart"
	in := "--namespace=" + r.name
	assertKept := func() {
		t.Helper()
		assert.Equal(t, "7 3 * * *", field(t, r.name, "cleanuppolicy/own", ".spec.schedule"))
		assert.Equal(t, "42", field(t, r.name, "agentconfig/own", ".spec.ttlSecondsAfterFinished"))
	}
	r.helm(t, "install", "own", chart, in, "--wait", timeout)
	r.helm(t, "upgrade", "own", chart, in, "--wait", timeout, "--set=explicit=false")
	assertKept()

	manifests := r.helm(t, "get", "manifest", "own", in)
	require.NotContains(t, manifests, "schedule")
	eventually(t, func(c *assert.CollectT) { // A status write may come between kubectl's read and its write.
		_, err := cluster.Exec(t.Context(), manifests, "kubectl", "replace", in, "--filename=-")
		assert.NoError(c, err)
	})
	assertKept()
	kubectl(t, "delete", in, "cleanuppolicy/own", "agentconfig/own", timeout)
}

func (r *release) turnGroupOff(t *testing.T) {
	require.NotEmpty(t, r.field(t, "distribution", ".metadata.finalizers"))
	r.deploy(t, "upgrade", node.Artifact("CHART"), "--set=groups.installer=false")

	remaining := kubectl(t, "get", "clusterroles,clusterrolebindings,mutatingwebhookconfigurations,validatingwebhookconfigurations", "--output=name")
	assert.NotContains(t, remaining, "tenure-installer")
	assert.NotContains(t, remaining, "tenure-byoh")
	assert.Empty(t, r.field(t, "distribution", ".metadata.finalizers"))
	r.assertUndisturbed(t, r.before)

	r.deploy(t, "upgrade", node.Artifact("CHART"), "--set=groups.installer=true")
	awaitManagers(t)
	r.awaitPass(t)
	assert.NotEmpty(t, r.field(t, "distribution", ".metadata.finalizers"))
}
