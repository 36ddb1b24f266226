package hosts

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/internal/hostscript"
)

// These tests stop the operator, so they are not parallel.

func TestTheOperatorStartsWithoutBYOHAndNoticesItsArrival(t *testing.T) {
	sb.Kubectl(t, "delete", "--ignore-not-found", "--filename", standInCRDs)
	sb.Manager.Restart(t)
	sb.AwaitReady(t, standalone(t, sb.Namespace(t), "Debian 12"))

	assert.True(t, readyFleet(t).config.Status.Ready)
}

func TestUsedScriptsSurviveAnUpgradeAndARestartWritesNothing(t *testing.T) {
	f := readyFleet(t)
	sb.Patch(t, f.machine, machineReady)
	sb.Await(t, f.config, func() bool { return f.config.Status.Scripts.Used })
	sb.Manager.Stop(t)
	older := hostscript.Scripts{Install: "old", Uninstall: "old"}
	sb.Patch(t, secretIn(f.namespace, name), "stringData: {install: old, uninstall: old}")
	f.config.Status.Scripts.Digest = older.Digest()
	require.NoError(t, sb.Client.Status().Update(t.Context(), f.config))

	sb.Manager.Start(t)
	sb.Run(t, f.config)
	assert.Equal(t, "old", string(readSecret(t, f.namespace, name).Data["install"]))
	assert.Equal(t, "old", string(readSecret(t, f.namespace, name+"-uninstall").Data["uninstall"]))

	recording := sb.Record(t)
	sb.Manager.Restart(t)
	sb.Run(t, f.config)
	assert.Empty(t, recording.Operator(t).In(f.namespace).Resource("secrets").Writes())
}

func TestTheUninstallationSecretStaysUntilNoHostNeedsIt(t *testing.T) {
	const needing = `spec: {uninstallationSecret: {name: node-1-uninstall}}, status: {machineRef: {name: node-1},
  conditions: [{type: K8sComponentsInstallationSucceeded, status: "True"}]}`
	var fleets []*fleet
	var hosts []client.Object
	for range 3 {
		f := readyFleet(t)
		fleets, hosts = append(fleets, f), append(hosts, f.addHost(t, needing))
		sb.Await(t, f.config, func() bool { return f.config.Status.Scripts.Used })
		sb.Delete(t, f.config)
		sb.AwaitGone(t, f.config, secretIn(f.namespace, name))
	}
	leftover := func(i int) *corev1.Secret { return secretIn(fleets[i].namespace, name+"-uninstall") }

	sb.Patch(t, hosts[2], "status: {machineRef: null}")
	sb.Patch(t, hosts[0], "{spec: {uninstallationSecret: null}, status: {machineRef: null}}")
	sb.AwaitGone(t, leftover(0))

	sb.Manager.Stop(t)
	sb.Delete(t, hosts[1])
	sb.Manager.Start(t)
	sb.AwaitGone(t, leftover(1))
	assert.NotEmpty(t, readSecret(t, fleets[2].namespace, name+"-uninstall").Data["uninstall"])
}

func TestARestoredUninstallationSecretWaitsForItsHost(t *testing.T) {
	t.Parallel()
	f := readyFleet(t)
	backup := readSecret(t, f.namespace, name+"-uninstall")
	sb.Delete(t, f.config)
	sb.AwaitGone(t, f.config, secretIn(f.namespace, backup.Name))

	const mark = "tenure.dev/leftover"
	restored := backup.DeepCopy()
	restored.Annotations[mark] = string(backup.UID)
	restored.UID, restored.ResourceVersion, restored.ManagedFields = "", "", nil
	sb.Create(t, restored)

	// Once a later leftover has gone, the restored one has been judged too.
	later := readyFleet(t)
	sb.Delete(t, later.config)
	sb.AwaitGone(t, secretIn(later.namespace, backup.Name))
	assert.Equal(t, backup.Data, readSecret(t, f.namespace, backup.Name).Data)

	host := f.addHost(t, "spec: {uninstallationSecret: {name: node-1-uninstall}}")
	sb.Await(t, restored, func() bool { return restored.Annotations[mark] == string(restored.UID) })
	sb.Delete(t, host)
	sb.AwaitGone(t, restored)
}
