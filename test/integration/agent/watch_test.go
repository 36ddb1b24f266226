package agent_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
)

func passes(t *testing.T) float64 {
	t.Helper()
	return sb.Manager.Metric(t, "controller_runtime_reconcile_total", `controller="agentaction"`)
}

// It counts the passes of all actions, so it runs alone.
func TestChangesToARunsPartsCauseNoStorm(t *testing.T) {
	const edits = 25
	namespace, before := newNamespace(t), passes(t)
	applyConfig(t, namespace, "default", "{image: tools, volumeSize: 1Gi, ttlSecondsAfterFinished: 0}")
	action := applyAction(t, namespace, "watched", "{files: {a: YQ==}}")
	pod := awaitPod(t, action)
	setStatus(t, pod, corev1.PodRunning, corev1.ContainerState{Running: &corev1.ContainerStateRunning{}})
	awaitReason(t, action, installer.PhaseRunning)

	parts := []client.Object{pod, partOf(action, &batchv1.Job{}), partOf(action, &corev1.Secret{}), partOf(action, &corev1.PersistentVolumeClaim{})}
	for i := range edits {
		for _, part := range parts {
			sb.Patch(t, part, fmt.Sprintf(`metadata: {annotations: {edit: "%d"}}`, i))
		}
	}
	exit(t, pod, 0, "")
	sb.AwaitGone(t, parts...)

	took := passes(t) - before
	t.Logf("A whole run, with %d edits of its parts, took %.0f passes.", edits*len(parts), took)
	assert.Less(t, took, float64(edits))
}
