package cleanup

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	cleanupv1 "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/test/sandbox"
)

func TestAPolicyDeletesWhatMatchesAndSparesWhatIsKept(t *testing.T) {
	t.Parallel()
	namespace, other := sb.Namespace(t), sb.Namespace(t)
	createConfigMap(t, namespace, "old", "role", "build")
	createConfigMap(t, namespace, "debug-1", "role", "build")
	createConfigMap(t, namespace, "kept", "role", "build", shared.KeepLabel, "true")
	createConfigMap(t, namespace, "web", "role", "web")
	elsewhere := createConfigMap(t, other, "old", "role", "build")
	policy := applyPolicy(t, namespace, only("kinds: [cm], selector: {matchLabels: {role: build}}")+"exclude: {any: [{resources: {names: ['debug-*']}}]}")
	recording := sb.Record(t)

	assert.Equal(t, "matched 2, deleted 1, spared 1, failed 0", run(t, policy))
	assert.Equal(t, []string{"debug-1", "kept", "web"}, remaining(t, namespace, "ConfigMap"))
	requireAlive(t, elsewhere)
	assert.Equal(t, deletion.ReasonKept, policy.Status.LastRun.Sample[1].Reason)
	assert.Equal(t, []string{"The run matched 2, deleted 1, spared 1, failed 0."}, awaitEvents(t, policy, "Ran"))

	requests := recording.Operator(t).In(namespace).Resource("configmaps")
	require.Len(t, requests, 2, "one list and one delete")
	assert.Contains(t, requests[0].URI, "labelSelector=role%3Dbuild")
	assert.Equal(t, "system:serviceaccount:tenure-system:tenure-admin", requests[1].As)
}

func TestANamespaceSelectorOnNamespacesTestsTheirOwnLabels(t *testing.T) {
	t.Parallel()
	chosen, other := &corev1.Namespace{ObjectMeta: named("", sb.Namespace(t))}, &corev1.Namespace{ObjectMeta: named("", sb.Namespace(t))}
	label(t, chosen, "chosen-by", chosen.Name)
	policy := applyClusterPolicy(t, chosen.Name, only("kinds: [Namespace], namespaceSelector: {matchLabels: {chosen-by: %s}}", chosen.Name)+"maxDeletions: 1")

	assert.Equal(t, "matched 1, deleted 1, spared 0, failed 0", run(t, policy))
	sb.AwaitGone(t, chosen)
	requireAlive(t, other)
}

func TestANamespaceSelectorThatMatchesNothingDeletesNothing(t *testing.T) {
	t.Parallel()
	namespace := sb.Namespace(t)
	target := createConfigMap(t, namespace, "target")
	policy := applyClusterPolicy(t, namespace, only("kinds: [ConfigMap, ClusterRole, Namespace], namespaceSelector: {matchLabels: {absent: label}}"))

	assert.Equal(t, "matched 0, deleted 0, spared 0, failed 0", run(t, policy))
	requireAlive(t, target)
}

func TestProtectedNamespacesMatchOnlyByTheirExactNames(t *testing.T) {
	t.Parallel()
	name := sb.Namespace(t)
	system, own := createConfigMap(t, metav1.NamespaceSystem, name), createConfigMap(t, sandbox.Namespace, name)
	policy := applyClusterPolicy(t, name, only("kinds: [ConfigMap], names: [%s], namespaces: ['*']", name))
	assert.Equal(t, "matched 0, deleted 0, spared 0, failed 0", run(t, policy))

	policy = applyClusterPolicy(t, name, only("kinds: [ConfigMap], names: [%s], namespaces: ['tenure-*', kube-system]", name))
	assert.Equal(t, "matched 1, deleted 1, spared 0, failed 0", run(t, policy))
	sb.AwaitGone(t, system)
	requireAlive(t, own)
}

func TestAnUnknownKindIsNamedAndStartsToWorkWhenItsCRDComes(t *testing.T) {
	t.Parallel()
	namespace := sb.Namespace(t)
	spec := unscheduled(only("kinds: [ConfigMap, Latecomer], names: ['*']"))
	out, err := send(t, "create", namespace, document("CleanupPolicy", "policy", spec))
	require.NoError(t, err)
	assert.Contains(t, out, `Warning: spec.match.any[0].resources.kinds[1]: Not found: "Latecomer"`)

	policy := applyPolicy(t, namespace, spec)
	createConfigMap(t, namespace, "target")
	assert.Equal(t, "matched 1, deleted 1, spared 0, failed 0", run(t, policy), "the other kind goes on")
	assert.Contains(t, awaitNotReady(t, policy, cleanupv1.ReasonKindNotResolved), "Latecomer")

	late := applyKind(t, "late.example.com", "Latecomer")(named(namespace, "target"))
	sb.AwaitReady(t, policy)
	run(t, policy)
	sb.AwaitGone(t, late)
}

func TestAKindInTwoGroupsIsAnErrorThatNamesBoth(t *testing.T) {
	t.Parallel()
	namespace := sb.Namespace(t)
	const both = "a.example.com/v1/Twin or b.example.com/v1/Twin"
	spec := only("kinds: [Twin], names: ['*']")
	first := applyKind(t, "a.example.com", "Twin")(named(namespace, "target"))
	policy := applyPolicy(t, namespace, spec)
	second := applyKind(t, "b.example.com", "Twin")(named(namespace, "target"))

	sandbox.Eventually(t, func(c *assert.CollectT) {
		out, _ := sb.TryKubectl(t, document("CleanupPolicy", "second", spec), "create", "--dry-run=server", "-n", namespace, "-f-")
		assert.Contains(c, out, "is invalid")
		assert.Contains(c, out, both)
	})
	run(t, policy)
	assert.Contains(t, awaitNotReady(t, policy, cleanupv1.ReasonKindNotResolved), both)
	requireAlive(t, first, second)
	sb.Patch(t, policy, "spec: {suspend: true}")
}

func TestAnObjectThatAConditionFailsOnIsKeptAndCounted(t *testing.T) {
	t.Parallel()
	namespace := sb.Namespace(t)
	for name, data := range map[string]map[string]string{"done": {"state": "done"}, "busy": {"state": "busy"}, "odd": nil} {
		sb.Create(t, &corev1.ConfigMap{ObjectMeta: named(namespace, name), Data: data})
	}
	policy := applyPolicy(t, namespace, everyConfigMap+`conditions:
- {name: done, expression: "object.data.state == 'done'"}
- {name: here, expression: "namespaceObject.metadata.name == object.metadata.namespace"}`)

	assert.Equal(t, "matched 2, deleted 1, spared 0, failed 1", run(t, policy))
	assert.Equal(t, []string{"busy", "odd"}, remaining(t, namespace, "ConfigMap"))
	assert.Contains(t, awaitNotReady(t, policy, cleanupv1.ReasonRunIncomplete), `/odd: condition "done" failed: no such key: data`)
}

func TestAnAccountWithRightsInOneNamespaceCleansItAndReportsTheOther(t *testing.T) {
	t.Parallel()
	a, b := sb.Namespace(t), sb.Namespace(t)
	sb.ServiceAccount(t, a, "janitor", sandbox.Rule("get,list,delete", "", "configmaps"))
	account := fmt.Sprintf("serviceAccountName: janitor\nserviceAccountNamespace: %s\n", a)
	forbidden := createConfigMap(t, b, "target")

	for _, namespaces := range []string{a + ", " + b, fmt.Sprintf("'%s', '%s'", "?"+a[1:], "?"+b[1:])} {
		createConfigMap(t, a, "target")
		policy := applyClusterPolicy(t, a, account+only("kinds: [ConfigMap], namespaces: [%s]", namespaces))
		assert.Equal(t, "matched 1, deleted 1, spared 0, failed 0", run(t, policy))
		assert.Contains(t, awaitNotReady(t, policy, shared.ReasonForbidden), b)
		require.Len(t, policy.Status.LastRun.Unread, 1)
		assert.Equal(t, b, policy.Status.LastRun.Unread[0].Namespace)
		requireAlive(t, forbidden)
	}
}

func TestAnExclusionThatCannotBeCheckedKeepsTheObject(t *testing.T) {
	t.Parallel()
	namespace := sb.Namespace(t)
	sb.ServiceAccount(t, namespace, "janitor", sandbox.Rule("get,list,delete", "", "configmaps"))
	target := createConfigMap(t, namespace, "target")
	policy := applyPolicy(t, namespace, everyConfigMap+"serviceAccountName: janitor\n"+
		"exclude: {any: [{resources: {namespaceSelector: {matchLabels: {tier: production}}}}]}")

	assert.Equal(t, "matched 1, deleted 0, spared 0, failed 1", run(t, policy))
	assert.Contains(t, awaitNotReady(t, policy, cleanupv1.ReasonRunIncomplete), "reading its namespace")
	requireAlive(t, target)
}
