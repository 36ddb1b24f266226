package hosts

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/test/sandbox"
)

func TestAHostAndAVersionYieldTheSecretAndEditsReachIt(t *testing.T) {
	t.Parallel()
	config := standalone(t, sb.Namespace(t), "Ubuntu 24.04.1 LTS")
	sb.AwaitReady(t, config)

	assert.Equal(t, "k8s", config.Spec.BundleType)
	assert.True(t, config.Status.Ready)
	assert.Equal(t, &v1alpha1.ScriptSecretRef{Name: name, Namespace: config.Namespace}, config.Status.InstallationSecret)
	assert.Nil(t, config.Status.UninstallationSecret)
	secret := readSecret(t, config.Namespace, name)
	assert.True(t, metav1.IsControlledBy(secret, config))
	assert.Contains(t, string(secret.Data["install"]), "/release/v1.34.3/bin/linux/amd64")
	assert.Contains(t, string(secret.Data["uninstall"]), "{{.BundleDownloadPath}}")

	sb.Patch(t, config, "spec: {kubernetesVersion: v1.34.4}")
	sb.AwaitReady(t, config)
	assert.Contains(t, string(readSecret(t, config.Namespace, name).Data["install"]), "/release/v1.34.4/")
}

func TestWithNeitherOwnerNorHostAConfigWaitsAndSaysSo(t *testing.T) {
	t.Parallel()
	namespace := sb.Namespace(t)
	config := sandbox.As[v1alpha1.K8sInstallerConfig](t, sb.Apply(t, namespace, configYAML("{}"))[0])
	awaitNotReady(t, config, v1alpha1.ReasonWaitingForHost, "set spec.host")
	assertNoSecret(t, namespace)
	assert.Empty(t, config.Finalizers)
}

func TestAnUnknownSystemIsNamedAndHasNoSecret(t *testing.T) {
	t.Parallel()
	config := standalone(t, sb.Namespace(t), "Rocky Linux 9.1 (Blue Onyx)")
	sb.AwaitReady(t, config)
	assert.Contains(t, string(readSecret(t, config.Namespace, name).Data["install"]), "dnf")

	sb.Patch(t, config, "spec: {host: {osImage: Plan 9}}")
	awaitNotReady(t, config, v1alpha1.ReasonUnsupportedHost, `"Plan 9"; the supported ones are Ubuntu 20.04,`)
	sb.AwaitCondition(t, config, shared.ConditionStalled, metav1.ConditionTrue, v1alpha1.ReasonUnsupportedHost)
	assertNoSecret(t, config.Namespace)
}

func TestADeletedOrEditedSecretIsRestored(t *testing.T) {
	t.Parallel()
	for harm, patch := range map[string]string{
		"deleted":        "",
		"edited":         "data: {install: ZXZpbA==, uninstall: null, extra: eA==}",
		"made immutable": "{data: {install: ZXZpbA==}, immutable: true}",
		"unlabelled":     "{metadata: {labels: null}, data: {install: ZXZpbA==}}",
	} {
		t.Run(harm, func(t *testing.T) {
			t.Parallel()
			config := standalone(t, sb.Namespace(t), "Debian 12")
			sb.AwaitReady(t, config)
			secret := readSecret(t, config.Namespace, name)
			want := secret.DeepCopy()
			if patch == "" {
				sb.Delete(t, secret)
			} else {
				sb.Patch(t, secret, patch)
			}
			sandbox.Eventually(t, func(c *assert.CollectT) {
				var live corev1.Secret
				require.NoError(c, sb.Client.Get(t.Context(), client.ObjectKeyFromObject(want), &live))
				assert.Equal(c, want.Data, live.Data)
				assert.Equal(c, want.Labels, live.Labels)
			})
		})
	}
}

func TestAStrangersSecretIsAConflictAndIsNeverTouched(t *testing.T) {
	t.Parallel()
	theirs := secretIn(sb.Namespace(t), name)
	theirs.StringData = map[string]string{"install": "theirs"}
	sb.Create(t, theirs)

	config := standalone(t, theirs.Namespace, "Debian 12")
	awaitNotReady(t, config, shared.ReasonConflict, "is not this config's")
	sb.Delete(t, config)
	sb.AwaitGone(t, config)
	assert.Equal(t, theirs.ResourceVersion, readSecret(t, theirs.Namespace, name).ResourceVersion)

	config = standalone(t, theirs.Namespace, "Debian 12")
	awaitNotReady(t, config, shared.ReasonConflict, "delete it")
	sb.Delete(t, theirs)
	sb.AwaitReady(t, config)
}

func TestDeletionTakesTheSecretBeforeTheFinalizer(t *testing.T) {
	t.Parallel()
	config := standalone(t, sb.Namespace(t), "Debian 12")
	sb.AwaitReady(t, config)
	recording := sb.Record(t)
	sb.Delete(t, config)
	sb.AwaitGone(t, config)
	assertNoSecret(t, config.Namespace)

	sandbox.Eventually(t, func(c *assert.CollectT) {
		// Only the first patch counts: a pass from a stale cache may repeat it, and the config's end may cut it short.
		requests := recording.Operator(t).In(config.Namespace)
		deletes, patches := requests.Verb("delete").Resource("secrets"), requests.Verb("patch").Resource("k8sinstallerconfigs")
		require.NotEmpty(c, deletes)
		require.NotEmpty(c, patches)
		assert.EqualValues(c, http.StatusOK, deletes[0].Code)
		assert.True(c, deletes[0].Received.Before(patches[0].Received))
	})
}

func TestAKeptOrOrphanedSecretOutlivesItsConfig(t *testing.T) {
	t.Parallel()
	kept := standalone(t, sb.Namespace(t), "Debian 12")
	orphaning := standalone(t, sb.Namespace(t), "Debian 12")
	sb.AwaitReady(t, kept)
	sb.AwaitReady(t, orphaning)

	secret := secretIn(kept.Namespace, name)
	sb.Patch(t, secret, `metadata: {labels: {tenure.dev/keep: "true"}}`)
	sb.Await(t, secret, func() bool { return len(secret.OwnerReferences) == 0 })
	sb.Delete(t, kept)
	sb.Delete(t, orphaning, client.PropagationPolicy(metav1.DeletePropagationOrphan))
	sb.AwaitGone(t, kept, orphaning)

	assert.Empty(t, readSecret(t, kept.Namespace, name).OwnerReferences)
	assert.Empty(t, readSecret(t, orphaning.Namespace, name).OwnerReferences)
}
