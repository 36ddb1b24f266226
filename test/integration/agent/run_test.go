package agent_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/test/sandbox"
)

func TestARunIsMadeFromTheActionAndItsConfig(t *testing.T) {
	t.Parallel()
	namespace := sb.Namespace(t)
	sb.ServiceAccount(t, namespace, "installer")
	applyConfig(t, namespace, "tools", `{image: tools:1, pullPolicy: Always, imagePullSecrets: [{name: registry}], serviceAccount: installer,
  resources: {limits: {memory: 64Mi}}, volumeSize: 1Gi, storageClassName: fast, retryLimit: 2, activeDeadlineSeconds: 900, podLabels: {tier: ops}}`)
	action := applyAction(t, namespace, "migrate", `{agentConfig: {name: tools}, command: [sh], args: [run.sh], files: {run.sh: "ZWNobyBo\r\naQo=\n"},
  env: [{name: A, value: b}], envFrom: [{secretRef: {name: db}}],
  volumes: [{name: extra, configMap: {name: extra}}], volumeMounts: [{name: extra, mountPath: /extra}]}`)

	job, pod := awaitJob(t, action), awaitPod(t, action)
	secret, claim := partOf(action, &corev1.Secret{}), partOf(action, &corev1.PersistentVolumeClaim{})
	sb.Get(t, secret)
	sb.Get(t, claim)
	for _, part := range []metav1.Object{job, secret, claim} {
		assert.True(t, metav1.IsControlledBy(part, action))
	}
	assert.Equal(t, map[string][]byte{"run.sh": []byte("echo hi\n")}, secret.Data)
	assert.Equal(t, "1Gi", claim.Spec.Resources.Requests.Storage().String())
	assert.Equal(t, "fast", *claim.Spec.StorageClassName)
	assert.EqualValues(t, 2, *job.Spec.BackoffLimit)
	assert.EqualValues(t, 900, *job.Spec.ActiveDeadlineSeconds)
	assert.Nil(t, job.Spec.TTLSecondsAfterFinished, "the Job must outlast an operator that is down")

	container := pod.Spec.Containers[0]
	assert.Equal(t, corev1.RestartPolicyNever, pod.Spec.RestartPolicy)
	assert.Equal(t, "installer", pod.Spec.ServiceAccountName)
	assert.Equal(t, "ops", pod.Labels["tier"])
	assert.Equal(t, "registry", pod.Spec.ImagePullSecrets[0].Name)
	assert.Equal(t, claim.Name, pod.Spec.Volumes[0].PersistentVolumeClaim.ClaimName)
	assert.Equal(t, []string{"tools:1", "Always", "sh", "run.sh", "b", "db", "64Mi", "/workspace"}, []string{
		container.Image, string(container.ImagePullPolicy), container.Command[0], container.Args[0], container.Env[0].Value,
		container.EnvFrom[0].SecretRef.Name, container.Resources.Limits.Memory().String(), container.WorkingDir,
	})
	assert.Contains(t, container.VolumeMounts, corev1.VolumeMount{Name: "extra", MountPath: "/extra"})

	setStatus(t, pod, corev1.PodRunning, corev1.ContainerState{Running: &corev1.ContainerStateRunning{}})
	awaitReason(t, action, installer.PhaseRunning)

	sb.Delete(t, action)
	sb.AwaitGone(t, job, pod, secret, claim)
}

func TestPodsMeetTheRestrictedLevel(t *testing.T) {
	t.Parallel()
	namespace := restrictedNamespace(t)
	pod := awaitPod(t, applyAction(t, namespace, "plain", "{image: tools, files: {a: YQ==}}"))
	assert.NotNil(t, pod.Spec.Volumes[0].EmptyDir)
}

func restrictedNamespace(t *testing.T) string {
	t.Helper()
	namespace := &corev1.Namespace{GenerateName: "restricted-", Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted"}}
	sb.Create(t, namespace)
	sb.AwaitExists(t, &corev1.ServiceAccount{Namespace: namespace.Name, Name: "default"})
	return namespace.Name
}

// newNamespace waits for the default account, without which the Job controller's first pod is refused.
func newNamespace(t *testing.T) string {
	t.Helper()
	namespace := sb.Namespace(t)
	sb.AwaitExists(t, &corev1.ServiceAccount{Namespace: namespace, Name: "default"})
	return namespace
}

func TestAtTheTTLEverythingGoesAndNothingRunsAgain(t *testing.T) {
	t.Parallel()
	namespace, recording := newNamespace(t), sb.Record(t)
	applyConfig(t, namespace, "default", "{image: tools, volumeSize: 1Gi, ttlSecondsAfterFinished: 2}")
	action := applyAction(t, namespace, "migrate", "{files: {a: YQ==}}")
	job, pod := awaitJob(t, action), awaitPod(t, action)
	exit(t, pod, 0, "3 tables\n")

	sb.AwaitGone(t, job, pod, partOf(action, &corev1.Secret{}), partOf(action, &corev1.PersistentVolumeClaim{}))
	settle(t, action)
	awaitReason(t, action, installer.PhaseSucceeded)
	assert.Equal(t, installer.PhaseSucceeded, action.Status.Phase)
	assert.Equal(t, "the command succeeded: 3 tables", action.Status.Message)
	assert.EqualValues(t, 0, *action.Status.ExitCode)
	assert.Equal(t, 2*time.Second, action.Status.ExpirationTime.Sub(action.Status.CompletionTime.Time))
	assert.Equal(t, 1, jobsMade(t, recording, namespace))
	for _, deletion := range recording.Operator(t).In(namespace).Verb("delete") {
		assert.False(t, deletion.Received.Before(action.Status.ExpirationTime.Time), "%s came early", deletion)
	}
	assert.Len(t, sb.Manager.Log(t, "Deleted", "withdraw", namespace), 3)
}

func TestWithATTLOfZeroTheOutcomeIsStoredFirst(t *testing.T) {
	t.Parallel()
	action := applyAction(t, newNamespace(t), "brief", "{image: tools, ttlSecondsAfterFailure: 0}")
	job := awaitJob(t, action)
	exit(t, awaitPod(t, action), 7, "")
	sb.AwaitGone(t, job)

	sb.Get(t, action)
	assert.Equal(t, installer.PhaseFailed, action.Status.Phase)
	assert.EqualValues(t, 7, *action.Status.ExitCode)
}

func TestFailedAttemptsStayAndOnlyTheLastFailsTheRun(t *testing.T) {
	t.Parallel()
	namespace := newNamespace(t)
	applyConfig(t, namespace, "default", "{image: tools, retryLimit: 2, ttlSecondsAfterFinished: 0}")
	action := applyAction(t, namespace, "doomed", "{}")
	job := awaitJob(t, action)
	for attempt := int32(1); attempt <= 2; attempt++ {
		exit(t, awaitPod(t, action), attempt, "")
		sb.Await(t, action, func() bool { return action.Status.Attempts == attempt+1 })
		assert.Equal(t, installer.PhaseRunning, action.Status.Phase)
	}
	exit(t, awaitPod(t, action), 3, "no database")

	condition := sb.AwaitCondition(t, action, shared.ConditionStalled, metav1.ConditionTrue, "Failed")
	assert.Contains(t, condition.Message, "exit code 3 after 3 attempts: no database")
	assert.EqualValues(t, 3, *action.Status.ExitCode)
	settle(t, action)
	assert.Len(t, podsOf(t, job), 3)

	sb.Patch(t, action, "spec: {ttlSecondsAfterFailure: 0}")
	sb.AwaitGone(t, job)
	sandbox.Eventually(t, func(c *assert.CollectT) { assert.Empty(c, podsOf(t, job)) })
}

func TestARunThatPassesItsDeadlineFails(t *testing.T) {
	t.Parallel()
	namespace := newNamespace(t)
	applyConfig(t, namespace, "default", "{image: tools, activeDeadlineSeconds: 1}")
	action := applyAction(t, namespace, "slow", "{}")
	assert.Contains(t, awaitReason(t, action, installer.PhaseFailed).Message, "activeDeadlineSeconds")
}

func TestAKeptPartOutlastsTheTTLAndTheAction(t *testing.T) {
	t.Parallel()
	namespace := newNamespace(t)
	applyConfig(t, namespace, "default", "{image: tools, volumeSize: 1Gi, ttlSecondsAfterFinished: 0}")
	action := applyAction(t, namespace, "export", "{files: {a: YQ==}}")
	job := awaitJob(t, action)
	claim, secret := partOf(action, &corev1.PersistentVolumeClaim{}), partOf(action, &corev1.Secret{})
	sb.Patch(t, claim, `metadata: {labels: {tenure.dev/keep: "true"}}`)
	sb.Patch(t, secret, `metadata: {labels: {tenure.dev/keep: "true"}}`)
	sb.Await(t, claim, func() bool { return len(claim.OwnerReferences) == 0 })

	succeed(t, action)
	sb.AwaitGone(t, job)
	sb.Get(t, secret)
	sb.Patch(t, secret, `metadata: {labels: {tenure.dev/keep: null}}`)
	sb.AwaitGone(t, secret)

	sb.Delete(t, action)
	sb.AwaitGone(t, action)
	sb.Get(t, claim)
	assert.Nil(t, claim.DeletionTimestamp)
}

func TestAPodThatCannotStartShowsInTheStatus(t *testing.T) {
	t.Parallel()
	action := applyAction(t, newNamespace(t), "stuck", "{image: nowhere.invalid/tools}")
	pod := awaitPod(t, action)
	setStatus(t, pod, corev1.PodPending, corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ErrImagePull", Message: "<html>"}})
	message := awaitReason(t, action, installer.ReasonPodCannotStart).Message
	assert.Contains(t, message, "image nowhere.invalid/tools cannot be pulled")
	assert.NotContains(t, message, "html")
	assert.Equal(t, installer.PhasePending, action.Status.Phase)

	succeed(t, action)
}

func TestARefusedPodShowsInTheStatus(t *testing.T) {
	t.Parallel()
	action := applyAction(t, restrictedNamespace(t), "greedy", "{image: tools, volumes: [{name: logs, hostPath: {path: /var/log}}]}")
	assert.Contains(t, awaitReason(t, action, installer.ReasonPodCannotStart).Message, "FailedCreate: violates PodSecurity")
}

func TestARefusedJobDoesNotUseUpTheRun(t *testing.T) {
	t.Parallel()
	action := applyAction(t, newNamespace(t), "typo", "{image: tools, files: {a: YQ==}, env: [{name: A, valueFrom: {fieldRef: {fieldPath: nonsense}}}]}")
	assert.Contains(t, awaitReason(t, action, shared.ReasonInvalidSpec).Message, "fieldPath")
	assert.Nil(t, action.Status.Run)

	sb.Patch(t, action, "spec: {env: null}")
	succeed(t, action)
	assert.EqualValues(t, 1, action.Status.Run.Number)
}

func TestAnyValidNameCanRun(t *testing.T) {
	t.Parallel()
	namespace := newNamespace(t)
	for _, name := range []string{"v1.2.3", strings.Repeat("a", 37) + "-" + strings.Repeat("b", 7) + "." + strings.Repeat("c", 206)} {
		succeed(t, applyAction(t, namespace, name, "{image: tools}"))
	}
	jobs := &batchv1.JobList{}
	require.NoError(t, sb.Client.List(t.Context(), jobs, client.InNamespace(namespace)))
	assert.Len(t, jobs.Items, 2)
}
