package rules

import (
	"context"
	"fmt"
	"testing"

	"github.com/go-logr/logr/funcr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/ownership"
	"github.com/tenure-operator/tenure/test/sandbox"
)

func (r *rig) cleanup() *deletion.Run {
	return r.Gate.Open(deletion.Order{Cause: deletion.Cleanup, Actor: r.admin})
}

func reasons(results []deletion.Result) []string {
	all := make([]string, len(results))
	for i := range results {
		all[i] = results[i].Reason
	}
	return all
}

func read(t *testing.T, obj *objects.Metadata) *objects.Metadata {
	t.Helper()
	live, err := objects.GetMetadata(t.Context(), sb.Client, obj)
	require.NoError(t, err)
	return live
}

func (r *rig) ownedConfigMap(t *testing.T, name string, owner shared.ObjectRef) *objects.Metadata {
	t.Helper()
	marked := objects.Named(kinds.ConfigMap, r.namespace, name)
	ownership.Mark(marked, owner)
	return r.configMap(t, name, fmt.Sprintf("labels: {%s: %s}, annotations: {%s: '%s'}",
		shared.OwnerLabel, marked.Labels[shared.OwnerLabel], shared.OwnerAnnotation, marked.Annotations[shared.OwnerAnnotation]))
}

func TestGateDeletesAndLogsWhatWhyAndForWhom(t *testing.T) {
	r := newRig(t)
	obj := r.ownedConfigMap(t, "old", r.track("shop"))
	var lines []string
	ctx := log.IntoContext(t.Context(), funcr.NewJSON(func(line string) { lines = append(lines, line) }, funcr.Options{}))

	run := r.Gate.Open(deletion.Order{Cause: deletion.Prune, Owner: r.track("shop"), Actor: r.admin})
	assert.Equal(t, deletion.Deleted, run.Delete(ctx, obj)[0].Verdict)
	assert.Equal(t, deletion.Gone, run.Delete(ctx, obj)[0].Verdict)

	require.Len(t, lines, 1)
	assert.JSONEq(t, fmt.Sprintf(`{"logger":"","level":0,"msg":"Deleted","object":"ConfigMap/%[1]s/old","uid":%[2]q,"cause":"prune",
		"account":"system:serviceaccount:tenure-system:tenure-admin","owner":"GitTrack.gittrack.tenure.dev/%[1]s/shop"}`, r.namespace, obj.UID), lines[0])
}

func TestGateSparesWhatIsProtected(t *testing.T) {
	r := newRig(t)
	terminating := r.configMap(t, "terminating", "finalizers: [example.com/hold]")
	sb.Delete(t, terminating.DeepCopy())
	spared := map[*objects.Metadata]string{
		r.configMap(t, "kept", "labels: {tenure.dev/keep: 'true'}"):            deletion.ReasonKept,
		r.configMap(t, "helm", "annotations: {helm.sh/resource-policy: keep}"): deletion.ReasonKept,
		read(t, terminating): deletion.ReasonTerminating,
		r.ownedConfigMap(t, "owned", r.livingTrack(t, "shop")):                           deletion.ReasonOwned,
		read(t, objects.Named(kinds.Namespace, "", "default")):                           deletion.ReasonProtected,
		read(t, objects.Named(kinds.Namespace, "", "kube-node-lease")):                   deletion.ReasonProtected,
		read(t, objects.Named(kinds.Namespace, "", sandbox.Namespace)):                   deletion.ReasonProtected,
		r.create(t, "{apiVersion: v1, kind: Namespace, metadata: {name: vault}}"):        deletion.ReasonProtected,
		read(t, objects.Named(kinds.CRD, "", "cleanuppolicies.cleanup.tenure.dev")):      deletion.ReasonProtected,
		read(t, objects.Named(kinds.ServiceAccount, sandbox.Namespace, sandbox.Account)): deletion.ReasonProtected,
	}
	for obj, reason := range spared {
		assert.Equal(t, []string{reason}, reasons(r.cleanup().Delete(t.Context(), obj)), obj.Name)
		assert.Equal(t, obj.ResourceVersion, read(t, obj).ResourceVersion)
	}
	assert.Equal(t, deletion.Deleted, r.cleanup().Delete(t.Context(), r.ownedConfigMap(t, "orphan", r.track("vanished")))[0].Verdict)
}

func TestOwnerDeletesOnlyItsOwn(t *testing.T) {
	r := newRig(t)
	results := r.Gate.Open(deletion.Order{Cause: deletion.Prune, Owner: r.track("a"), Actor: r.admin}).
		Delete(t.Context(), r.configMap(t, "unmarked", ""), r.ownedConfigMap(t, "others", r.track("b")))
	assert.Equal(t, []string{deletion.ReasonNotOwned, deletion.ReasonNotOwned}, reasons(results))
}

func TestChangedObjectIsJudgedAgain(t *testing.T) {
	r := newRig(t)
	replaced, kept, relabelled, touched := r.configMap(t, "replaced", ""), r.configMap(t, "kept", ""), r.configMap(t, "relabelled", ""), r.configMap(t, "touched", "")
	sb.Delete(t, replaced.DeepCopy())
	successor := r.configMap(t, "replaced", "")
	sb.Patch(t, kept.DeepCopy(), "metadata: {labels: {tenure.dev/keep: 'true'}}")
	sb.Patch(t, relabelled.DeepCopy(), "metadata: {labels: {stage: production}}")
	sb.Patch(t, touched.DeepCopy(), "data: {a: b}")

	results := r.Gate.Open(deletion.Order{Cause: deletion.Cleanup, Actor: r.admin,
		StillWanted: func(_ context.Context, obj *unstructured.Unstructured) (bool, error) {
			return obj.GetLabels()["stage"] == "", nil
		},
	}).Delete(t.Context(), replaced, kept, relabelled, touched)

	assert.Equal(t, []string{deletion.ReasonChanged, deletion.ReasonKept, deletion.ReasonChanged, "Deleted"}, reasons(results))
	for _, obj := range []*objects.Metadata{successor, kept, relabelled} {
		assert.True(t, survives(t, obj), obj.Name)
	}
}

func TestStoppedRunDeletesNothingMore(t *testing.T) {
	r := newRig(t)
	obj := r.configMap(t, "late", "")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	assert.Equal(t, []string{deletion.ReasonInterrupted}, reasons(r.cleanup().Delete(ctx, obj)))
	assert.True(t, survives(t, obj))
}

// It is not parallel: while another test's CRD arrives, its group is stale and every Namespace is in doubt.
func TestNamespaceIsSparedForWhatItHolds(t *testing.T) {
	r := startRig(t, newNamespace(t))
	fill := []func(in *rig){
		func(in *rig) { in.configMap(t, "plain", "") },
		func(in *rig) { in.configMap(t, "kept", "labels: {tenure.dev/keep: 'true'}") },
		func(in *rig) { in.configMap(t, "kept", "annotations: {tenure.dev/keep: 'true'}") },
		func(in *rig) { in.ownedConfigMap(t, "tracked", r.livingTrack(t, "shop")) },
		func(in *rig) { in.ownedConfigMap(t, "orphan", r.track("vanished")) },
	}
	want := []string{"Deleted", deletion.ReasonInUse, deletion.ReasonInUse, deletion.ReasonInUse, "Deleted"}
	namespaces := make([]*objects.Metadata, len(fill))
	for i := range fill {
		in := &rig{namespace: sb.Namespace(t)}
		fill[i](in)
		namespaces[i] = read(t, objects.Named(kinds.Namespace, "", in.namespace))
	}

	_, stopped := r.cleanup().Screen(t.Context(), namespaces[:2])
	assert.Equal(t, want[1:2], reasons(stopped), "a few are searched one by one")
	assert.Equal(t, want, reasons(r.cleanup().Delete(t.Context(), namespaces...)), "many are searched together")
}

func TestCRDIsSparedForAKeptResource(t *testing.T) {
	r := newRig(t)
	crd := r.create(t, crdYAML("gate"))
	var widget *objects.Metadata
	sandbox.Until(t, "the kind is served", func() error {
		made, err := sb.TryApply(t, r.namespace, "{apiVersion: gate.example.com/v1, kind: Widget, metadata: {name: w, labels: {tenure.dev/keep: 'true'}}}")
		if err == nil {
			widget = objects.Slim(made[0])
		}
		return err
	})
	_, err := r.Catalog.Await(t.Context(), []schema.GroupVersionKind{widget.GroupVersionKind()})
	require.NoError(t, err)
	assert.Equal(t, []string{deletion.ReasonInUse}, reasons(r.cleanup().Delete(t.Context(), crd)))
	sb.Patch(t, widget, "metadata: {labels: null}")
	assert.Equal(t, []string{"Deleted"}, reasons(r.cleanup().Delete(t.Context(), crd)))
}

func TestNamespaceThatCannotBeSearchedStays(t *testing.T) {
	r := newRig(t)
	r.Gate.Inspector = sb.User(t, r.namespace, sandbox.Rule("list", "", "configmaps")).Client
	namespace := read(t, objects.Named(kinds.Namespace, "", r.namespace))
	assert.Equal(t, []string{deletion.ReasonDoubt}, reasons(r.cleanup().Delete(t.Context(), namespace)))
	assert.True(t, survives(t, namespace))
}

func crdYAML(group string) string {
	return fmt.Sprintf(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.%[1]s.example.com}
spec:
  group: %[1]s.example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}`, group)
}
