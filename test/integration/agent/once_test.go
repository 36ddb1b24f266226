package agent_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/agent"
	"github.com/tenure-operator/tenure/test/sandbox"
)

// finished returns an action that has run, and whose Job is gone.
func finished(t *testing.T, namespace string) *installer.AgentAction {
	t.Helper()
	action := applyAction(t, namespace, "once", "{image: tools, ttlSecondsAfterFinished: 0}")
	succeed(t, action)
	sb.AwaitGone(t, partOf(action, &batchv1.Job{}))
	return action
}

// restore makes an action again from a backup of it: with its annotations, a new UID and no status.
func restore(t *testing.T, backup *installer.AgentAction, name string) *installer.AgentAction {
	t.Helper()
	restored := &installer.AgentAction{Namespace: backup.Namespace, Name: name, Annotations: backup.Annotations, Spec: backup.Spec}
	sb.Create(t, restored)
	return restored
}

func TestAMissingJobGivesUnknownUntilANewRunIsAsked(t *testing.T) {
	t.Parallel()
	namespace, recording := newNamespace(t), sb.Record(t)
	action := applyAction(t, namespace, "once", "{image: tools, files: {a: YQ==}}")
	first := awaitJob(t, action)
	files := partOf(action, &corev1.Secret{})
	sb.Delete(t, first, client.PropagationPolicy(metav1.DeletePropagationBackground))
	awaitReason(t, action, installer.PhaseUnknown)
	settle(t, action)
	assert.Equal(t, 1, jobsMade(t, recording, namespace))
	sb.Get(t, files)

	sb.Run(t, action)
	assert.NotEqual(t, first.Name, action.Status.Run.Job)
	sb.AwaitGone(t, files)
	succeed(t, action)
	assert.EqualValues(t, 2, action.Status.Run.Number)
	assert.Equal(t, 2, jobsMade(t, recording, namespace))
}

func TestKubectlReplaceStartsNothing(t *testing.T) {
	t.Parallel()
	namespace := newNamespace(t)
	action, recording := finished(t, namespace), sb.Record(t)
	record := action.Annotations[shared.StartedAnnotation]

	_, err := sb.TryKubectl(t, document("AgentAction", action.Name, "{image: tools}"), "replace", "-n", namespace, "-f", "-")
	require.NoError(t, err)
	sb.Await(t, action, func() bool { return action.Annotations[shared.StartedAnnotation] == record })
	settle(t, action)
	assert.EqualValues(t, 0, *action.Spec.TTLSecondsAfterFinished, "a TTL that is left out keeps its stored value")
	assert.Equal(t, installer.PhaseSucceeded, action.Status.Phase)
	assert.Zero(t, jobsMade(t, recording, namespace))
}

func TestARestoreStartsNothing(t *testing.T) {
	t.Parallel()
	namespace := newNamespace(t)
	action := finished(t, namespace)
	sb.Run(t, action)
	succeed(t, action)
	sb.AwaitGone(t, partOf(action, &batchv1.Job{}))
	sb.Delete(t, action)

	recording := sb.Record(t)
	restored := restore(t, action, action.Name)
	awaitReason(t, restored, installer.PhaseUnknown)
	settle(t, restored)
	assert.Equal(t, action.Status.Run, restored.Status.Run)
	assert.Equal(t, action.Status.LastHandledRun, restored.Status.LastHandledRun)
	assert.Zero(t, jobsMade(t, recording, namespace))
}

func TestARestoredActionFindsItsJobByTheMarks(t *testing.T) {
	t.Parallel()
	action := applyAction(t, newNamespace(t), "once", "{image: tools, ttlSecondsAfterFinished: 0}")
	job, pod := awaitJob(t, action), awaitPod(t, action)
	sb.Delete(t, action, client.PropagationPolicy(metav1.DeletePropagationOrphan))
	sb.AwaitGone(t, action)

	restored := restore(t, action, action.Name)
	exit(t, pod, 0, "")
	awaitReason(t, restored, installer.PhaseSucceeded)
	sb.AwaitGone(t, job)
}

func TestACopyUnderAnotherNameRuns(t *testing.T) {
	t.Parallel()
	succeed(t, restore(t, finished(t, newNamespace(t)), "again"))
}

func TestAnActionThatIsMadeAgainRunsAgain(t *testing.T) {
	t.Parallel()
	namespace := newNamespace(t)
	first := applyAction(t, namespace, "hook", "{image: tools}")
	succeed(t, first)
	sb.Delete(t, first)
	second := applyAction(t, namespace, "hook", "{image: tools}")
	succeed(t, second)
	assert.NotEqual(t, first.Status.Run.Job, second.Status.Run.Job)
}

func TestAnEditStartsNothingAndReachesTheNextRun(t *testing.T) {
	t.Parallel()
	namespace, recording := newNamespace(t), sb.Record(t)
	action := applyAction(t, namespace, "edited", "{image: 'tools:1'}")
	pod := awaitPod(t, action)
	assert.Contains(t, sb.Kubectl(t, "patch", "agentaction/edited", "-n", namespace, "--type=merge", `-p={"spec":{"image":"tools:2"}}`), "an edit runs nothing")
	exit(t, pod, 0, "")
	assert.Contains(t, awaitReason(t, action, installer.PhaseSucceeded).Message, "the spec has changed since")
	assert.Equal(t, 1, jobsMade(t, recording, namespace))

	sb.Run(t, action)
	assert.Equal(t, "tools:2", awaitPod(t, action).Spec.Containers[0].Image)
	sb.AwaitGone(t, pod)
}

func TestANewRunWaitsForTheOneThatIsGoing(t *testing.T) {
	t.Parallel()
	namespace, recording := newNamespace(t), sb.Record(t)
	action := applyAction(t, namespace, "busy", "{image: tools}")
	pod := awaitPod(t, action)
	for _, value := range []string{"a", "b"} {
		sb.Patch(t, action, "metadata: {annotations: {tenure.dev/run: "+value+"}}")
		settle(t, action)
	}
	assert.Contains(t, awaitReason(t, action, installer.PhasePending).Message, "the next run starts once this one is over")
	assert.Empty(t, action.Status.LastHandledRun)
	assert.Equal(t, 1, jobsMade(t, recording, namespace))

	exit(t, pod, 0, "")
	sb.Await(t, action, func() bool { return action.Status.LastHandledRun == "b" })
	succeed(t, action)
	assert.Equal(t, 2, jobsMade(t, recording, namespace))
}

func TestANewRunWaitsForAPodThatOutlivedItsJob(t *testing.T) {
	t.Parallel()
	action := applyAction(t, newNamespace(t), "orphaned", "{image: tools}")
	job, pod := awaitJob(t, action), awaitPod(t, action)
	sb.Delete(t, job, client.PropagationPolicy(metav1.DeletePropagationOrphan))
	awaitReason(t, action, installer.PhaseUnknown)
	sb.Patch(t, action, "metadata: {annotations: {tenure.dev/run: again}}")
	assert.Contains(t, awaitReason(t, action, installer.PhasePending).Message, pod.Name)

	exit(t, pod, 0, "")
	sb.Await(t, action, func() bool { return action.Status.LastHandledRun == "again" })
}

func TestAJobThatIsRefusedAfterTheRecordIsMadeLater(t *testing.T) {
	t.Parallel()
	namespace := newNamespace(t)
	sb.Apply(t, "", `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: `+namespace+`}
spec:
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: `+namespace+`}}
    resourceRules: [{apiGroups: [batch], apiVersions: [v1], resources: [jobs], operations: [CREATE]}]
  validations: [{expression: "request.dryRun && object.metadata.name != 'probe'", message: not now}]`)
	binding := sb.Apply(t, "", `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: `+namespace+`}
spec: {policyName: `+namespace+`, validationActions: [Deny]}`)[0]
	sandbox.Eventually(t, func(c *assert.CollectT) {
		_, err := sb.TryKubectl(t, "", "create", "job", "probe", "--image=tools", "-n", namespace, "--dry-run=server")
		assert.ErrorContains(c, err, "not now")
	})

	action := applyAction(t, namespace, "patient", "{image: tools, files: {a: YQ==}}")
	assert.Contains(t, awaitReason(t, action, shared.ReasonRetrying).Message, "not now")
	sb.Delete(t, binding)
	succeed(t, action)
	assert.EqualValues(t, 1, action.Status.Run.Number)
}

func TestACrashNeverMakesASecondRun(t *testing.T) {
	namespace := newNamespace(t)
	done := finished(t, namespace)
	going := applyAction(t, namespace, "going", "{image: tools, ttlSecondsAfterFinished: 0}")
	job, pod := awaitJob(t, going), awaitPod(t, going)
	recorded := applyAction(t, namespace, "recorded", "{image: tools}")
	succeed(t, recorded)

	sb.Manager.Kill(t)
	recording := sb.Record(t)
	exit(t, pod, 0, "")
	sb.Await(t, job, func() bool { return agent.EndOf(job) != nil })
	// This is what a crash between the record and the Job leaves.
	recorded.Annotations[shared.RunAnnotation] = "again"
	recorded.Annotations[shared.StartedAnnotation] = agent.Next(recorded).String()
	require.NoError(t, sb.Client.Update(t.Context(), recorded))
	sb.Manager.Start(t)

	awaitReason(t, going, installer.PhaseSucceeded)
	sb.AwaitGone(t, job)
	awaitReason(t, recorded, installer.PhaseUnknown)
	settle(t, done)
	assert.Equal(t, installer.PhaseSucceeded, done.Status.Phase)
	assert.Zero(t, jobsMade(t, recording, namespace))
}
