// Package agent_test runs actions against the real Job controller and garbage collector. There is no node, so
// the tests play the kubelet. test/e2e/agent has real pods.
package agent_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/agent"
	"github.com/tenure-operator/tenure/test/sandbox"
)

var sb = sandbox.New(sandbox.Options{
	Audit: true,
	Types: runtime.SchemeBuilder{installer.AddToScheme},
	// A manager that follows a killed one need not wait for its lease.
	ManagerFlags: []string{"--leader-elect=false"},
})

func TestMain(m *testing.M) { sb.Main(m) }

func document(kind, name, spec string) string {
	return fmt.Sprintf("apiVersion: installer.tenure.dev/v1alpha1\nkind: %s\nmetadata: {name: %s}\nspec: %s", kind, name, spec)
}

func applyAction(t *testing.T, namespace, name, spec string) *installer.AgentAction {
	t.Helper()
	return sandbox.As[installer.AgentAction](t, sb.Apply(t, namespace, document("AgentAction", name, spec))[0])
}

func applyConfig(t *testing.T, namespace, name, spec string) *installer.AgentConfig {
	t.Helper()
	return sandbox.As[installer.AgentConfig](t, sb.Apply(t, namespace, document("AgentConfig", name, spec))[0])
}

func awaitReason[Reason ~string](t *testing.T, action *installer.AgentAction, reason Reason) metav1.Condition {
	t.Helper()
	truth := metav1.ConditionFalse
	if string(reason) == string(installer.PhaseSucceeded) {
		truth = metav1.ConditionTrue
	}
	return sb.AwaitCondition(t, action, shared.ConditionReady, truth, string(reason))
}

// partOf addresses the Job, the Secret or the claim of the action's latest run.
func partOf[T client.Object](action *installer.AgentAction, part T) T {
	part.SetNamespace(action.Namespace)
	part.SetName(action.Status.Run.Job)
	return part
}

func awaitJob(t *testing.T, action *installer.AgentAction) *batchv1.Job {
	t.Helper()
	sb.Await(t, action, func() bool { return action.Status.StartTime != nil })
	job := partOf(action, &batchv1.Job{})
	sb.Get(t, job)
	return job
}

func podsOf(t *testing.T, job *batchv1.Job) []corev1.Pod {
	t.Helper()
	pods := &corev1.PodList{}
	require.NoError(t, sb.Client.List(t.Context(), pods, client.InNamespace(job.Namespace), client.MatchingLabels{batchv1.JobNameLabel: job.Name}))
	return pods.Items
}

// awaitPod returns the pod of the action's next attempt.
func awaitPod(t *testing.T, action *installer.AgentAction) (pod *corev1.Pod) {
	t.Helper()
	job := awaitJob(t, action)
	sandbox.Until(t, "an attempt is made", func() error {
		pods := podsOf(t, job)
		at := slices.IndexFunc(pods, func(pod corev1.Pod) bool { return !agent.PodEnded(&pod) })
		if at < 0 {
			return errors.New("no pod is pending")
		}
		pod = &pods[at]
		return nil
	})
	return pod
}

func setStatus(t *testing.T, pod *corev1.Pod, phase corev1.PodPhase, state corev1.ContainerState) {
	t.Helper()
	before := pod.DeepCopy()
	pod.Status.Phase = phase
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: agent.Container, Image: pod.Spec.Containers[0].Image, State: state}}
	require.NoError(t, sb.Client.Status().Patch(t.Context(), pod, client.MergeFrom(before)))
}

// exit ends a pod. It says that this was an hour ago, so that the Job controller retries with no pause.
func exit(t *testing.T, pod *corev1.Pod, code int32, lastWords string) {
	t.Helper()
	phase, reason := corev1.PodSucceeded, "Completed"
	if code != 0 {
		phase, reason = corev1.PodFailed, "Error"
	}
	setStatus(t, pod, phase, corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
		ExitCode: code, Reason: reason, Message: lastWords, FinishedAt: metav1.NewTime(time.Now().Add(-time.Hour)),
	}})
}

func succeed(t *testing.T, action *installer.AgentAction) {
	t.Helper()
	exit(t, awaitPod(t, action), 0, "")
	awaitReason(t, action, installer.PhaseSucceeded)
}

// settle returns once the action has had another whole pass. It edits a TTL, which starts nothing.
func settle(t *testing.T, action *installer.AgentAction) {
	t.Helper()
	sb.Get(t, action)
	sb.Patch(t, action, fmt.Sprintf("spec: {ttlSecondsAfterFailure: %d}", *action.Spec.TTLSecondsAfterFailure+1))
	sb.Await(t, action, func() bool { return action.Status.ObservedGeneration == action.Generation })
}

func jobsMade(t *testing.T, recording *sandbox.Recording, namespace string) int {
	t.Helper()
	return len(recording.Operator(t).In(namespace).Writes().Verb("create").Resource("jobs").Where(func(r sandbox.Request) bool { return r.Code == 201 }))
}
