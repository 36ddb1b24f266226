// Package cleanup tests cleanup policies and TTLs on a real control plane.
package cleanup

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	cleanupv1 "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/sweep"
	"github.com/tenure-operator/tenure/test/sandbox"
)

var sb = sandbox.New(sandbox.Options{
	Audit:       true,
	Controllers: []string{"deployment-controller"},
	Types:       runtime.NewSchemeBuilder(cleanupv1.AddToScheme),
})

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	sb.Main(m)
}

const everyConfigMap = "match: {any: [{resources: {kinds: [ConfigMap], names: ['*']}}]}\n"

// only is a spec's match, with one filter.
func only(resources string, args ...any) string {
	return "match: {any: [{resources: {" + fmt.Sprintf(resources, args...) + "}}]}\n"
}

// document is a policy with the given spec, which is YAML that starts in the first column.
func document(kind, name, spec string) string {
	return fmt.Sprintf("apiVersion: cleanup.tenure.dev/v1alpha1\nkind: %s\nmetadata: {name: %s}\nspec:\n  %s",
		kind, name, strings.ReplaceAll(spec, "\n", "\n  "))
}

// unscheduled keeps a policy from running before the test asks, unless its spec has a schedule.
func unscheduled(spec string) string {
	if strings.Contains(spec, "schedule:") {
		return spec
	}
	return "schedule: '@every 87600h'\n" + spec
}

func applyPolicy(t *testing.T, namespace, spec string) *cleanupv1.CleanupPolicy {
	t.Helper()
	return sandbox.As[cleanupv1.CleanupPolicy](t, sb.Apply(t, namespace, document("CleanupPolicy", "policy", unscheduled(spec)))[0])
}

func applyClusterPolicy(t *testing.T, name, spec string) *cleanupv1.ClusterCleanupPolicy {
	t.Helper()
	return sandbox.As[cleanupv1.ClusterCleanupPolicy](t, sb.Apply(t, "", document("ClusterCleanupPolicy", name, unscheduled(spec)))[0])
}

// run asks for a run, and returns its counts in words.
func run(t *testing.T, policy cleanupv1.Policy) string {
	t.Helper()
	sb.Run(t, policy)
	require.NotNil(t, policy.PolicyStatus().LastRun)
	return sweep.Summary(policy.PolicyStatus().LastRun)
}

func awaitNotReady(t *testing.T, policy cleanupv1.Policy, reason string) string {
	t.Helper()
	return sb.AwaitCondition(t, policy, shared.ConditionReady, metav1.ConditionFalse, reason).Message
}

func annotate(t *testing.T, object client.Object, key, value string) {
	t.Helper()
	sb.Patch(t, object, fmt.Sprintf("metadata: {annotations: {%s: %q}}", key, value))
}

func label(t *testing.T, object client.Object, key, value string) {
	t.Helper()
	sb.Patch(t, object, fmt.Sprintf("metadata: {labels: {%s: %q}}", key, value))
}

// named is metadata. labels are keys and values in turn.
func named(namespace, name string, labels ...string) metav1.ObjectMeta {
	metadata := metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: map[string]string{}}
	for pair := range slices.Chunk(labels, 2) {
		metadata.Labels[pair[0]] = pair[1]
	}
	return metadata
}

func createConfigMap(t *testing.T, namespace, name string, labels ...string) *corev1.ConfigMap {
	t.Helper()
	configMap := &corev1.ConfigMap{ObjectMeta: named(namespace, name, labels...)}
	sb.Create(t, configMap)
	return configMap
}

func createConfigMaps(t *testing.T, namespace, prefix string, n int) {
	t.Helper()
	var group errgroup.Group
	group.SetLimit(8)
	for i := range n {
		group.Go(func() error {
			return sb.Client.Create(t.Context(), &corev1.ConfigMap{ObjectMeta: named(namespace, fmt.Sprint(prefix, i))})
		})
	}
	require.NoError(t, group.Wait())
}

// remaining names the objects of a core kind in a namespace that are not being deleted.
func remaining(t *testing.T, namespace, kind string) []string {
	t.Helper()
	var names []string
	for object, err := range objects.ListMetadata(t.Context(), sb.Client, corev1.SchemeGroupVersion.WithKind(kind), client.InNamespace(namespace)) {
		require.NoError(t, err)
		if object.DeletionTimestamp == nil {
			names = append(names, object.Name)
		}
	}
	return names
}

func requireAlive(t *testing.T, alive ...client.Object) {
	t.Helper()
	for _, object := range alive {
		sb.Get(t, object)
		require.Nil(t, object.GetDeletionTimestamp(), object.GetName())
	}
}

// awaitEvents returns the notes of an object's events with a reason, once there is one.
func awaitEvents(t *testing.T, object client.Object, reason string) []string {
	t.Helper()
	var events corev1.EventList
	sandbox.Eventually(t, func(c *assert.CollectT) {
		require.NoError(c, sb.Client.List(t.Context(), &events, client.InNamespace(object.GetNamespace()),
			client.MatchingFields{"involvedObject.uid": string(object.GetUID()), "reason": reason}))
		assert.NotEmpty(c, events.Items, reason)
	})
	var notes []string
	for _, event := range events.Items {
		notes = append(notes, event.Message)
	}
	return notes
}

func podSpec() corev1.PodSpec {
	return corev1.PodSpec{RestartPolicy: corev1.RestartPolicyNever, Containers: []corev1.Container{{Name: "main", Image: "busybox"}}}
}

// applyKind adds a namespaced custom kind, and returns a function that creates an object of it.
func applyKind(t *testing.T, group, kind string) func(metav1.ObjectMeta) *unstructured.Unstructured {
	t.Helper()
	crd := sb.Apply(t, "", fmt.Sprintf(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[3]ss.%[1]s}
spec:
  group: %[1]s
  scope: Namespaced
  names: {kind: %[2]s, plural: %[3]ss}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
`, group, kind, strings.ToLower(kind)))[0]
	sb.AwaitCondition(t, crd, "Established", metav1.ConditionTrue, "")
	return func(metadata metav1.ObjectMeta) *unstructured.Unstructured {
		object := &unstructured.Unstructured{Object: map[string]any{"apiVersion": group + "/v1", "kind": kind}}
		object.SetNamespace(metadata.Namespace)
		object.SetName(metadata.Name)
		object.SetLabels(metadata.Labels)
		sandbox.Until(t, kind+" is served", func() error { return sb.Client.Create(t.Context(), object) })
		return object
	}
}
