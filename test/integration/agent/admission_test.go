package agent_test

import (
	"encoding/base64"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/agent"
	"github.com/tenure-operator/tenure/test/sandbox"
)

func ttls(afterFinished, afterFailure int32) installer.Retention {
	return installer.Retention{TTLSecondsAfterFinished: &afterFinished, TTLSecondsAfterFailure: &afterFailure}
}

func TestTTLsAreTheActionsElseItsConfigsElseTheOperators(t *testing.T) {
	t.Parallel()
	namespace := newNamespace(t)
	assert.Equal(t, ttls(600, 86400), applyAction(t, namespace, "bare", "{image: tools}").Spec.Retention)
	assert.Equal(t, ttls(0, 86400), applyConfig(t, namespace, "default", "{ttlSecondsAfterFinished: 0}").Spec.Retention)
	assert.Equal(t, ttls(0, 86400), applyAction(t, namespace, "implied", "{image: tools}").Spec.Retention)
	applyConfig(t, namespace, "slow", "{ttlSecondsAfterFinished: 30, ttlSecondsAfterFailure: 40}")
	assert.Equal(t, ttls(30, 0), applyAction(t, namespace, "named", "{image: tools, agentConfig: {name: slow}, ttlSecondsAfterFailure: 0}").Spec.Retention)

	assert.Equal(t, ttls(30, 40), applyConfig(t, namespace, "slow", "{image: tools}").Spec.Retention, "a TTL that is left out keeps its stored value")
	assert.Equal(t, ttls(600, 86400), applyAction(t, namespace, "bare", "{image: other}").Spec.Retention)
}

func TestTheOperatorsTTLsAreFlagsAndAlterNothingStored(t *testing.T) {
	namespace := newNamespace(t)
	applyConfig(t, namespace, "old", "{}")
	sb.Manager.Restart(t, "--default-ttl-seconds-after-finished=0", "--default-ttl-seconds-after-failure=5")
	assert.Equal(t, ttls(0, 5), applyConfig(t, namespace, "new", "{}").Spec.Retention)
	assert.Equal(t, ttls(600, 86400), applyConfig(t, namespace, "old", "{image: tools}").Spec.Retention)
}

func TestANamedConfigThatIsMissingIsNeverSkipped(t *testing.T) {
	t.Parallel()
	namespace := newNamespace(t)
	applyConfig(t, namespace, "default", "{image: wrong}")
	action := applyAction(t, namespace, "early", "{agentConfig: {name: late}}")
	assert.Contains(t, awaitReason(t, action, installer.ReasonConfigNotFound).Message, "AgentConfig late does not exist")
	assert.Nil(t, action.Status.Run)

	applyConfig(t, namespace, "late", "{image: right, ttlSecondsAfterFinished: 30}")
	assert.Equal(t, "right", awaitPod(t, action).Spec.Containers[0].Image)
	assert.Equal(t, ttls(30, 86400), action.Spec.Retention)
}

func TestBadSpecsAreRefusedWithTheirField(t *testing.T) {
	t.Parallel()
	namespace := sb.Namespace(t)
	tooLarge := base64.StdEncoding.EncodeToString(make([]byte, corev1.MaxSecretSize+1))
	for _, bad := range []struct{ kind, spec, want string }{
		{"AgentAction", "{}", "spec.image: Required value"},
		{"AgentAction", "{image: 'tools '}", "spec.image: Invalid value"},
		{"AgentAction", "{image: a, files: {run.sh: echo hunter2}}", "spec.files[run.sh]: Invalid value: illegal base64"},
		{"AgentAction", "{image: a, files: {bin/run.sh: YQ==}}", "spec.files[bin/run.sh]"},
		{"AgentAction", "{image: a, files: {big: " + tooLarge + "}}", "a Secret holds 1 MiB"},
		{"AgentAction", "{image: a, ttlSecondsAfterFinished: -1}", "spec.ttlSecondsAfterFinished"},
		{"AgentAction", "{image: a, agentConfig: {name: other/tools}}", "spec.agentConfig.name"},
		{"AgentAction", "{image: a, env: [{name: A=B}]}", "spec.env[0].name"},
		{"AgentAction", "{image: a, envFrom: [{prefix: A}]}", "spec.envFrom[0]"},
		{"AgentAction", "{image: a, volumeMounts: [{name: data, mountPath: /data}]}", "spec.volumeMounts[0].name"},
		{"AgentAction", "{image: a, volumes: [{name: v}], volumeMounts: [{name: v, mountPath: /workspace/}]}", "spec.volumeMounts[0].mountPath"},
		{"AgentAction", "{image: a, volumes: [{name: tenure-files}]}", "spec.volumes[0].name"},
		{"AgentConfig", "{volumeSize: 0}", "spec.volumeSize: Invalid value"},
		{"AgentConfig", "{storageClassName: fast}", "spec.volumeSize: Required value"},
		{"AgentConfig", "{serviceAccount: 'kube-system:default'}", "spec.serviceAccount"},
		{"AgentConfig", "{resources: {requests: {cpu: 2}, limits: {cpu: 1}}}", "spec.resources.requests[cpu]"},
		{"AgentConfig", "{podLabels: {a: b c}}", "spec.podLabels"},
	} {
		_, err := sb.TryApply(t, namespace, document(bad.kind, "bad", bad.spec))
		require.ErrorContains(t, err, bad.want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestAnAuthorMustBeAllowedToCreateJobs(t *testing.T) {
	t.Parallel()
	namespace := newNamespace(t)
	author := sb.User(t, namespace, sandbox.Rule("*", "installer.tenure.dev", "agentactions,agentconfigs"))
	for _, kind := range []string{"AgentAction", "AgentConfig"} {
		_, err := author.TryApply(t, namespace, document(kind, "mine", "{image: tools}"))
		require.ErrorContains(t, err, `"create" on jobs`)
	}
	theirs := finished(t, namespace)
	require.ErrorContains(t, author.TryPatch(t, theirs, "metadata: {annotations: {tenure.dev/run: again}}"), `"create" on jobs`)
	require.ErrorContains(t, author.TryPatch(t, theirs, "metadata: {annotations: {tenure.dev/started: null}}"), `"create" on jobs`)

	author.Grant(t, namespace, sandbox.Rule("create", "batch", "jobs"))
	sandbox.Until(t, "the author is let in", func() error {
		_, err := author.TryApply(t, namespace, document("AgentAction", "mine", "{image: tools}"))
		return err
	})
}

func TestARecordThatNamesSomeoneElsesObjectsReachesNothing(t *testing.T) {
	t.Parallel()
	namespace := newNamespace(t)
	theirs := applyAction(t, namespace, "theirs", "{image: tools, files: {a: YQ==}}")
	exit(t, awaitPod(t, theirs), 0, "private")
	awaitReason(t, theirs, installer.PhaseSucceeded)

	record := agent.Record{ActionRun: *theirs.Status.Run, Action: "mine"}
	mine := &installer.AgentAction{
		Namespace: namespace, Name: "mine", Annotations: map[string]string{shared.StartedAnnotation: record.String()},
		Spec: installer.AgentActionSpec{Image: "tools", Retention: ttls(0, 0)},
	}
	sb.Create(t, mine)
	assert.NotContains(t, awaitReason(t, mine, installer.PhaseUnknown).Message, "private")
	settle(t, mine)
	sb.Get(t, partOf(theirs, &batchv1.Job{}))
	sb.Get(t, partOf(theirs, &corev1.Secret{}))
}

func TestAnAuthorsMarksDoNotReachTheSecret(t *testing.T) {
	t.Parallel()
	action := &installer.AgentAction{
		Namespace: newNamespace(t), Name: "marked", Labels: map[string]string{"argocd.argoproj.io/secret-type": "cluster"},
		Spec: installer.AgentActionSpec{Image: "tools", Files: map[string]string{"a": "YQ=="}},
	}
	sb.Create(t, action)
	awaitJob(t, action)
	secret := partOf(action, &corev1.Secret{})
	sb.Get(t, secret)
	assert.Equal(t, map[string]string{shared.OwnerLabel: secret.Labels[shared.OwnerLabel]}, secret.Labels)
}
