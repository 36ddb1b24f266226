package hosts

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
)

func TestAMachinesConfigWaitsForTheClusterAndThenForAHost(t *testing.T) {
	t.Parallel()
	f := newFleet(t)
	f.clone(t)
	awaitNotReady(t, f.config, v1alpha1.ReasonWaitingForCluster, "Cluster edge")
	f.addCluster(t)
	awaitNotReady(t, f.config, v1alpha1.ReasonWaitingForMachine, "ByoMachine node-1 to be given a host")
	assertNoSecret(t, f.namespace)

	sb.Patch(t, f.machine, hostAttached)
	sb.AwaitReady(t, f.config)
	assert.True(t, f.config.Status.Ready)
	assert.Equal(t, &v1alpha1.ScriptSecretRef{Name: name, Namespace: f.namespace}, f.config.Status.InstallationSecret)
	secret := readSecret(t, f.namespace, name)
	assert.Equal(t, corev1.SecretType("cluster.x-k8s.io/secret"), secret.Type)
	assert.Equal(t, "edge", secret.Labels["cluster.x-k8s.io/cluster-name"])
	assert.True(t, metav1.IsControlledBy(secret, f.config))
	for _, part := range []string{"on Ubuntu 22.04", "/release/v1.33.4/bin/linux/arm64", "{{.BundleDownloadPath}}"} {
		assert.Contains(t, string(secret.Data["install"]), part)
	}

	require.NotNil(t, f.config.Status.UninstallationSecret)
	outliving := readSecret(t, f.namespace, f.config.Status.UninstallationSecret.Name)
	assert.Equal(t, map[string][]byte{"uninstall": secret.Data["uninstall"]}, outliving.Data)
	assert.Empty(t, outliving.OwnerReferences)
}

func TestAPauseHoldsTheConfigAndTheMachineStillCountsAsWaitingAfterIt(t *testing.T) {
	t.Parallel()
	const annotated, cleared = `metadata: {annotations: {cluster.x-k8s.io/paused: ""}}`, "metadata: {annotations: {cluster.x-k8s.io/paused: null}}"
	f := newFleet(t)
	f.addCluster(t)
	f.clone(t)
	sb.Patch(t, f.cluster, "spec: {paused: true}")
	awaitNotReady(t, f.config, v1alpha1.ReasonPaused, "Cluster edge is paused")
	sb.Patch(t, f.machine, hostAttached)
	sb.Patch(t, f.machine, `status: {conditions: [{type: BYOHostReady, status: "False", reason: ClusterOrResourcePaused}]}`)
	sb.Patch(t, f.machine, annotated)
	awaitNotReady(t, f.config, v1alpha1.ReasonPaused, "ByoMachine node-1 has the annotation")
	sb.Patch(t, f.config, annotated)
	awaitNotReady(t, f.config, v1alpha1.ReasonPaused, "this config has the annotation")
	sb.Patch(t, f.cluster, "spec: {paused: false}")
	sb.Patch(t, f.machine, cleared)
	assertNoSecret(t, f.namespace)

	sb.Patch(t, f.config, cleared)
	sb.AwaitReady(t, f.config)
}

func TestAMachineThatAnotherInstallerServedGetsNoScripts(t *testing.T) {
	t.Parallel()
	f := newFleet(t)
	f.addCluster(t)
	sb.Patch(t, f.machine, `status: {ready: true, hostinfo: {osimage: Debian 12, architecture: amd64}}`)
	f.clone(t)
	awaitNotReady(t, f.config, v1alpha1.ReasonWaitingForMachine, "installed already")
	assertNoSecret(t, f.namespace)
}

func TestAMachinesUnknownSystemOrBadVersionShowsInTheStatus(t *testing.T) {
	t.Parallel()
	f := newFleet(t)
	f.addCluster(t)
	f.clone(t)
	sb.Patch(t, f.machine, `status: {hostinfo: {osimage: openSUSE Leap 15.6, architecture: amd64}}`)
	awaitNotReady(t, f.config, v1alpha1.ReasonUnsupportedHost, "openSUSE Leap 15.6")
	sb.Patch(t, f.config, `metadata: {annotations: {byoh.infrastructure.cluster.x-k8s.io/k8sversion: "$(id)"}}`)
	awaitNotReady(t, f.config, shared.ReasonInvalidSpec, "is not a release")
	sb.Patch(t, f.config, `metadata: {annotations: null}`)
	awaitNotReady(t, f.config, shared.ReasonInvalidSpec, "there is no Kubernetes version")
	assertNoSecret(t, f.namespace)
}

func TestScriptsCanBeMendedUntilTheyAreUsedAndThenStay(t *testing.T) {
	t.Parallel()
	for sign, use := range map[string]func(*testing.T, *fleet){
		"the machine is ready": func(t *testing.T, f *fleet) { t.Helper(); sb.Patch(t, f.machine, machineReady) },
		"the host has installed": func(t *testing.T, f *fleet) {
			t.Helper()
			f.addHost(t, `status: {machineRef: {name: node-1}, conditions: [{type: K8sComponentsInstallationSucceeded, status: "True"}]}`)
		},
	} {
		t.Run(sign, func(t *testing.T) {
			t.Parallel()
			f := readyFleet(t)
			sb.Patch(t, f.config, "spec: {mirror: https://mended.example.com}")
			sb.AwaitReady(t, f.config)
			used := readSecret(t, f.namespace, name)
			assert.Contains(t, string(used.Data["install"]), "https://mended.example.com/dl.k8s.io/")

			use(t, f)
			sb.Await(t, f.config, func() bool { return f.config.Status.Scripts.Used })
			require.ErrorContains(t, sb.TryPatch(t, f.config, "spec: {mirror: https://late.example.com}"), "replace the machine")
			sb.Patch(t, f.machine, `status: {hostinfo: {osimage: Debian 13}}`)
			sb.Patch(t, f.config, `metadata: {annotations: {byoh.infrastructure.cluster.x-k8s.io/k8sversion: v1.35.0}}`)
			sb.Delete(t, f.cluster)
			sb.Run(t, f.config)
			assert.Equal(t, used.ResourceVersion, readSecret(t, f.namespace, name).ResourceVersion)

			sb.Delete(t, used)
			restored := secretIn(f.namespace, name)
			sb.AwaitExists(t, restored)
			assert.Equal(t, used.Data, restored.Data)
		})
	}
}

func TestDeletionEndsWithoutTheMachineTheClusterOrTheSecret(t *testing.T) {
	t.Parallel()
	f := readyFleet(t)
	sb.Patch(t, f.config, `metadata: {annotations: {cluster.x-k8s.io/paused: ""}}`)
	sb.AwaitCondition(t, f.config, shared.ConditionReady, metav1.ConditionFalse, v1alpha1.ReasonPaused)
	sb.Delete(t, secretIn(f.namespace, name))
	sb.Delete(t, f.cluster)
	sb.Delete(t, f.machine)

	require.NoError(t, client.IgnoreNotFound(sb.Client.Delete(t.Context(), f.config)))
	sb.AwaitGone(t, f.config, secretIn(f.namespace, name), secretIn(f.namespace, name+"-uninstall"))
}

func TestAConfigRestoredWithNoStatusAndNoOwnerFindsItsSecrets(t *testing.T) {
	t.Parallel()
	f := readyFleet(t)
	sb.Patch(t, f.machine, machineReady)
	sb.Await(t, f.config, func() bool { return f.config.Status.Scripts.Used })
	before, want := readSecret(t, f.namespace, name), f.config.Status.Scripts

	sb.Patch(t, f.config, "metadata: {ownerReferences: null}")
	require.NoError(t, sb.Client.Status().Patch(t.Context(), f.config, client.RawPatch(types.MergePatchType, []byte(`{"status":null}`))))
	sb.AwaitReady(t, f.config)
	assert.Equal(t, want, f.config.Status.Scripts)
	assert.Equal(t, before.ResourceVersion, readSecret(t, f.namespace, name).ResourceVersion)
}
