package distribution_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/distribution"
	"github.com/tenure-operator/tenure/internal/ownership"
)

func TestTheListAndTheSelectorAreJoined(t *testing.T) {
	t.Parallel()
	s := newScene(t, "both", "selected")
	sb.Create(t, s.namespace("listed"), s.namespace("neither"))
	source := s.awaitValue("", "one")
	d := s.ready(`{targetNamespaces: [@, @-listed, @-both, @-both], namespaceSelector: {matchLabels: {scene: @}},
  secrets: [{name: token}], configMaps: [{name: settings}], roleBindings: [` + viewers + `]}`)

	for _, target := range []string{"listed", "both", "selected"} {
		secret, settings := s.awaitValue(target, "one"), s.configMap(target)
		sb.Get(t, settings)
		sb.Get(t, s.binding(target))
		assert.Equal(t, map[string]string{"key": "one"}, settings.Data)
		assert.Equal(t, ownership.Label(distribution.Owner(d)), secret.Labels[shared.OwnerLabel])
	}
	assertAbsent(t, s.secret("neither"))
	assertUntouched(t, source)
	sb.Get(t, s.binding(""))
	assert.Equal(t, []int32{4, 10, 10}, []int32{d.Status.Targets, d.Status.Copies, d.Status.Synced})
}

func TestADeletedOrEditedCopyIsRestored(t *testing.T) {
	t.Parallel()
	s := newScene(t, "a", "b", "c", "d")
	s.ready("{namespaceSelector: {matchLabels: {scene: @}}, secrets: [{name: token}], roleBindings: [" + viewers + "]}")

	sb.Delete(t, s.secret("a"))
	s.awaitValue("a", "one")
	s.edit(s.secret("b"), "stringData: {key: edited}")
	s.awaitValue("b", "one")
	s.edit(s.secret("c"), "{stringData: {added: key}, metadata: {labels: {theirs: stays}}}")
	assert.Equal(t, "stays", s.awaitValue("c", "one").Labels["theirs"])
	s.edit(s.secret("d"), "{stringData: {key: frozen}, immutable: true}")
	assert.Nil(t, s.awaitValue("d", "one").Immutable)

	unmarked := s.secret("a")
	s.edit(unmarked, "metadata: {labels: {tenure.dev/owner: null}}")
	sb.Await(t, unmarked, func() bool { return unmarked.Labels[shared.OwnerLabel] != "" })
	binding := s.binding("a")
	s.edit(binding, "subjects: [{kind: Group, name: everyone}]")
	sb.Await(t, binding, func() bool { return binding.Subjects[0].Name == "ops" })
}

func TestAChangedSourceReachesEveryCopy(t *testing.T) {
	t.Parallel()
	s := newScene(t, "a", "b")
	s.edit(s.secret(""), "stringData: {old: key}")
	s.ready("{targetNamespaces: [@-a, @-b], secrets: [{name: token}], configMaps: [{name: settings}]}")
	before := s.secret("a")
	sb.Get(t, before)

	s.edit(s.secret(""), "{stringData: {key: two}, data: {old: null}}")
	assert.Equal(t, before.UID, s.awaitValue("a", "two").UID)
	s.awaitValue("b", "two")

	s.edit(s.configMap(""), "{data: null, binaryData: {key: /w==}}")
	settings := s.configMap("b")
	sb.Await(t, settings, func() bool { return len(settings.Data) == 0 && string(settings.BinaryData["key"]) == "\xff" })
}

func TestAChangeReachesCopiesThatCannotBeEdited(t *testing.T) {
	t.Parallel()
	s := newScene(t, "a")
	s.edit(s.secret(""), "immutable: true")
	d := s.ready("{targetNamespaces: [@-a], secrets: [{name: token}], roleBindings: [" + viewers + "]}")
	assert.True(t, *s.awaitValue("a", "one").Immutable)

	for value, kind := range map[string]corev1.SecretType{"two": "example.com/two", "three": "example.com/three"} {
		replacement := s.secret("")
		sb.Delete(t, replacement)
		replacement.Type, replacement.StringData = kind, map[string]string{"key": value}
		sb.Create(t, replacement)
		assert.Equal(t, kind, s.awaitValue("a", value).Type)
	}

	s.edit(d, "spec: {roleBindings: [{name: viewers, roleRef: {kind: ClusterRole, name: edit}, subjects: [{kind: Group, name: ops}]}]}")
	sb.AwaitReady(t, d)
	binding := s.binding("a")
	sb.Get(t, binding)
	assert.Equal(t, "edit", binding.RoleRef.Name)
}

func TestAMissingSourceLeavesItsCopies(t *testing.T) {
	t.Parallel()
	s := newScene(t, "a")
	d := s.ready("{targetNamespaces: [@-a], secrets: [{name: token}], configMaps: [{name: settings}], maxDeletions: 100%}")
	copied := s.awaitValue("a", "one")

	sb.Delete(t, s.secret(""))
	assert.Contains(t, awaitProblem(t, d, installer.ReasonSourceNotFound), s.expand("Secret/@/token: it does not exist"))
	assert.Equal(t, []int32{2, 1}, []int32{d.Status.Copies, d.Status.Synced})
	settings := s.configMap("a")
	s.edit(s.configMap(""), "data: {key: two}")
	sb.Await(t, settings, func() bool { return settings.Data["key"] == "two" })
	assertUntouched(t, copied)

	again := s.secret("")
	again.StringData = map[string]string{"key": "two"}
	sb.Create(t, again)
	assert.Equal(t, copied.UID, s.awaitValue("a", "two").UID)
	sb.AwaitReady(t, d)
	assert.Empty(t, d.Status.Failures)
}

func TestAServiceAccountTokenIsRefused(t *testing.T) {
	t.Parallel()
	s := newScene(t, "a")
	sb.Apply(t, s.home, "{apiVersion: v1, kind: Secret, type: kubernetes.io/service-account-token, metadata: {name: robot, annotations: {kubernetes.io/service-account.name: default}}}")
	d := s.distribute("{targetNamespaces: [@-a], secrets: [{name: robot}, {name: token}]}")
	assert.Contains(t, awaitProblem(t, d, installer.ReasonSourceRefused), "service account's token")

	secrets := &corev1.SecretList{}
	require.NoError(t, sb.Client.List(t.Context(), secrets, client.InNamespace(s.name("a"))))
	require.Len(t, secrets.Items, 1)
	assert.Equal(t, "token", secrets.Items[0].Name)
}

func TestCopiesLackTrackingMarksUnlessTheSpecAsksForThem(t *testing.T) {
	t.Parallel()
	s := newScene(t, "a")
	s.edit(s.secret(""), `metadata:
  labels: {team: ops, app.kubernetes.io/instance: shop, app.kubernetes.io/managed-by: Helm, tenure.dev/keep: "true"}
  annotations: {note: hello, argocd.argoproj.io/tracking-id: shop, meta.helm.sh/release-name: shop, helm.sh/resource-policy: keep,
    reflector.v1.k8s.emberstack.com/reflection-auto-enabled: "true"}`)
	d := s.distribute("{targetNamespaces: [@-a], secrets: [{name: token}]}")
	copiedAfter := func(patch string) []map[string]string {
		s.edit(d, patch)
		sb.AwaitReady(t, d)
		copied := s.awaitValue("a", "one")
		delete(copied.Labels, shared.OwnerLabel)
		delete(copied.Annotations, shared.OwnerAnnotation)
		delete(copied.Annotations, shared.DigestAnnotation)
		return []map[string]string{copied.Labels, copied.Annotations}
	}

	assert.Equal(t, []map[string]string{{}, {}}, copiedAfter("{}"))
	assert.Equal(t, []map[string]string{{"team": "ops"}, {"note": "hello"}}, copiedAfter("spec: {copyLabels: ['*'], copyAnnotations: ['*']}"))
	assert.Equal(t, []map[string]string{{"app.kubernetes.io/instance": "shop"}, {}},
		copiedAfter("spec: {copyLabels: [app.kubernetes.io/instance], copyAnnotations: null}"))
}

func TestASuspendedDistributionChangesNothing(t *testing.T) {
	t.Parallel()
	s := newScene(t, "a")
	d := s.ready("{targetNamespaces: [@-a], secrets: [{name: token}]}")
	copied := s.awaitValue("a", "one")
	s.edit(d, "spec: {suspend: true}")
	assert.Equal(t, shared.ReasonSuspended, sb.AwaitReady(t, d).Reason)

	s.edit(s.secret(""), "stringData: {key: two}")
	sb.Run(t, d)
	assertUntouched(t, copied)

	s.edit(d, "spec: {suspend: false}")
	s.awaitValue("a", "two")
}

// It is not parallel, because it takes a policy from the whole cluster.
func TestASuspendedDistributionIsReadyAgainWhenAMissingPolicyIsBack(t *testing.T) {
	s := newScene(t, "a")
	d := s.ready("{targetNamespaces: [@-a], secrets: [{name: token}]}")
	s.edit(d, "spec: {suspend: true}")
	sb.AwaitReady(t, d)

	sb.Kubectl(t, "delete", "validatingadmissionpolicybinding", "tenure-marks-ttl")
	sb.AwaitCondition(t, d, shared.ConditionStalled, metav1.ConditionTrue, shared.ReasonAdmissionPolicyMissing)
	sb.Kubectl(t, "apply", "--server-side", "--kustomize", "config/policy")
	assert.Equal(t, shared.ReasonSuspended, sb.AwaitReady(t, d).Reason)
}
