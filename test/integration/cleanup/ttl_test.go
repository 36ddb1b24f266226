package cleanup

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	cleanupv1 "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/test/sandbox"
)

const instant = "2006-01-02T150405Z"

// awaitExpiry waits for the record of the object's present TTL, and returns its time.
func awaitExpiry(t *testing.T, object client.Object) time.Time {
	t.Helper()
	sb.Await(t, object, func() bool {
		return strings.HasSuffix(object.GetAnnotations()[shared.ExpiryAnnotation],
			fmt.Sprintf("(ttl %s, uid %s)", object.GetLabels()[shared.TTLLabel], object.GetUID()))
	})
	at, err := time.Parse(time.RFC3339, strings.Fields(object.GetAnnotations()[shared.ExpiryAnnotation])[0])
	require.NoError(t, err)
	return at
}

// awaitTTLs returns once the operator has acted on all that happened to ConfigMaps so far.
func awaitTTLs(t *testing.T, namespace string) {
	t.Helper()
	sb.AwaitGone(t, createConfigMap(t, namespace, "marker", shared.TTLLabel, "2020-01-01"))
}

func (o *operator) testTTLFromFirstSight(t *testing.T) {
	namespace := sb.Namespace(t)
	old := createConfigMap(t, namespace, "old")
	o.clock.SetTime(o.clock.Now().AddDate(0, 1, 0).Truncate(time.Second))
	seen := o.clock.Now()
	label(t, old, shared.TTLLabel, "1h")
	assert.WithinDuration(t, seen.Add(time.Hour), awaitExpiry(t, old), 0)
	sample := applySample(t, namespace, "ttl")
	assert.WithinDuration(t, seen.Add(2*time.Hour), awaitExpiry(t, sample), 0)

	o.stop()
	o.clock.Step(time.Hour - time.Second)
	o.start(t)
	awaitTTLs(t, namespace)
	requireAlive(t, old)
	assert.Len(t, awaitEvents(t, old, cleanupv1.ReasonExpiring), 1)

	// The clock keeps moving, since a timer may be set just after it has been moved.
	sandbox.Eventually(t, func(c *assert.CollectT) {
		o.clock.Step(time.Second)
		assert.Equal(c, []string{sample.GetName()}, remaining(t, namespace, "ConfigMap"))
	})
	sb.Delete(t, sample)
}

func TestATTLEndsOnTimeForAnyKind(t *testing.T) {
	t.Parallel()
	namespace := sb.Namespace(t)
	end := time.Now().Add(3 * time.Second).Truncate(time.Second)
	recording := sb.Record(t)
	fixed := &corev1.Secret{ObjectMeta: named(namespace, "fixed", shared.TTLLabel, end.UTC().Format(instant))}
	whole := &corev1.Namespace{ObjectMeta: named("", namespace+"-preview", shared.TTLLabel, "1s")}
	sb.Create(t, fixed, whole)
	custom := applyKind(t, "ttl.example.com", "Mayfly")(named(namespace, "custom", shared.TTLLabel, "1s"))

	sb.AwaitGone(t, fixed, custom, whole)
	requests := recording.Operator(t).In(namespace).Resource("secrets")
	require.Len(t, requests, 1, "a fixed time needs no record, and no polling")
	assert.False(t, requests[0].Received.Before(end))
	assert.Equal(t, "system:serviceaccount:tenure-system:tenure-admin", requests[0].As)
}

func TestABadTTLIsFlaggedAndDeletesNothing(t *testing.T) {
	t.Parallel()
	namespace := sb.Namespace(t)
	for i, value := range []string{"6M", "P1M", "1y2d", "10ay", "30", ""} {
		object := createConfigMap(t, namespace, fmt.Sprint("bad-", i), shared.TTLLabel, value)
		assert.Contains(t, awaitEvents(t, object, cleanupv1.ReasonInvalidTTL)[0], "tenure.dev/ttl="+value+" is ignored")
		sb.Await(t, object, func() bool { return strings.HasPrefix(object.Annotations[shared.ExpiryAnnotation], "never: ") })

		label(t, object, shared.TTLLabel, "1.5d")
		assert.WithinDuration(t, time.Now().Add(36*time.Hour), awaitExpiry(t, object), sandbox.Patience)
	}
}

func TestAnExpiryThatWasCopiedOrLeftBehindIsNotBelieved(t *testing.T) {
	t.Parallel()
	namespace := sb.Namespace(t)
	longAgo := func(ttl string, uid any) string {
		return fmt.Sprintf("2020-01-01T00:00:00Z (ttl %s, uid %s)", ttl, uid)
	}

	copied := &corev1.ConfigMap{ObjectMeta: named(namespace, "copied", shared.TTLLabel, "1h")}
	copied.Annotations = map[string]string{shared.ExpiryAnnotation: longAgo("1h", "another")}
	sb.Create(t, copied)
	relabelled := createConfigMap(t, namespace, "relabelled")
	annotate(t, relabelled, shared.ExpiryAnnotation, longAgo("1h", relabelled.UID))
	label(t, relabelled, shared.TTLLabel, "1h")
	edited := createConfigMap(t, namespace, "edited", shared.TTLLabel, "1h")
	awaitExpiry(t, edited)
	annotate(t, edited, shared.ExpiryAnnotation, longAgo("1s", edited.UID))

	for _, object := range []*corev1.ConfigMap{copied, relabelled, edited} {
		sb.Await(t, object, func() bool { return !strings.HasPrefix(object.Annotations[shared.ExpiryAnnotation], "2020") })
		assert.WithinDuration(t, time.Now().Add(time.Hour), awaitExpiry(t, object), sandbox.Patience)
	}
}

func TestRemovingTheLabelEndsTheCountdown(t *testing.T) {
	t.Parallel()
	object := createConfigMap(t, sb.Namespace(t), "reprieved", shared.TTLLabel, "1h")
	awaitExpiry(t, object)
	sb.Patch(t, object, "metadata: {labels: {tenure.dev/ttl: null}}")
	sb.Await(t, object, func() bool { return object.Annotations[shared.ExpiryAnnotation] == "" })
}

func TestAKeptObjectOutlivesItsTTLUntilTheMarkGoes(t *testing.T) {
	t.Parallel()
	object := createConfigMap(t, sb.Namespace(t), "kept", shared.TTLLabel, "2020-01-01", shared.KeepLabel, "true")
	assert.Contains(t, awaitEvents(t, object, cleanupv1.ReasonNotDeleted)[0], shared.KeepLabel)
	sb.Patch(t, object, "metadata: {labels: {tenure.dev/keep: null}}")
	sb.AwaitGone(t, object)
}

func TestAReplicaSetWhoseAnnotationsAreOverwrittenCausesNoFight(t *testing.T) {
	t.Parallel()
	namespace := sb.Namespace(t)
	recording := sb.Record(t)
	deployment := sb.Apply(t, namespace, `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {tenure.dev/ttl: 3s}}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web, tenure.dev/ttl: 1h}}
    spec: {containers: [{name: main, image: busybox}]}`)[0]
	sb.AwaitGone(t, deployment)
	writes := recording.Operator(t).In(namespace).Resource("replicasets").Writes()
	assert.NotEmpty(t, writes)
	assert.LessOrEqual(t, len(writes), 3)
}

func TestATTLOnAnAdmissionPolicyIsIgnored(t *testing.T) {
	t.Parallel()
	namespace := sb.Namespace(t)
	binding := sb.Apply(t, "", fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: %s, labels: {tenure.dev/ttl: "2020-01-01"}}
spec: {policyName: none, validationActions: [Warn]}`, namespace))[0]
	sb.AwaitGone(t, createConfigMap(t, namespace, "marker", shared.TTLLabel, "1s"))
	requireAlive(t, binding)
}

func TestOnlyWhoMayDeleteMaySetATTLEvenWhileTheOperatorIsDown(t *testing.T) {
	namespace := sb.Namespace(t)
	editor := sb.User(t, namespace, sandbox.Rule("get,patch", "", "configmaps"))
	owner := sb.User(t, namespace, sandbox.Rule("get,patch,delete", "", "configmaps"))
	const refusal = `you need the verb "delete"`
	check := func(name string) *corev1.ConfigMap {
		object := createConfigMap(t, namespace, name)
		require.ErrorContains(t, editor.TryPatch(t, object, "metadata: {labels: {tenure.dev/ttl: 1h}}"), refusal)
		owner.Patch(t, object, "metadata: {labels: {tenure.dev/ttl: 1h}}")
		require.ErrorContains(t, editor.TryPatch(t, object, "metadata: {labels: {tenure.dev/ttl: 1s}}"), refusal)
		require.ErrorContains(t, editor.TryPatch(t, object, "metadata: {annotations: {tenure.dev/expires: now}}"), refusal)
		editor.Patch(t, object, "data: {still: editable}")
		owner.Patch(t, object, "metadata: {labels: {tenure.dev/ttl: 1s}}")
		return object
	}

	sb.AwaitGone(t, check("while-up"))
	sb.Manager.Stop(t)
	waiting := check("while-down")
	sb.Manager.Start(t)
	sb.AwaitGone(t, waiting)
}
