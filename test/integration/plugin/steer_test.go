package plugin

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/plugin/inspect"
	"github.com/tenure-operator/tenure/test/gitserver"
	"github.com/tenure-operator/tenure/test/sandbox"
)

func TestRunSuspendAndResume(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.apply(configMap("old", "role: scratch", "1"))
	stored := s.ready(policy("scratch", ""))

	assert.Contains(t, s.tenure(0, "suspend", "cleanup/scratch"), "suspended")
	sb.AwaitCondition(t, stored, shared.ConditionReady, metav1.ConditionTrue, shared.ReasonSuspended)
	assert.Contains(t, s.tenure(1, "run", "cleanup/scratch"), "resume it first")
	s.tenure(0, "resume", "cleanup/scratch")
	require.Equal(t, []string{"old"}, s.configMaps())

	assert.Contains(t, s.tenure(0, "run", "cleanup/scratch"), "deleted 1")
	assert.Empty(t, s.configMaps())
}

func TestRunExitsWithTheResult(t *testing.T) {
	t.Parallel()
	s, repository := newShop(t), gitserver.New(t).Create("shop")
	repository.Commit(gitserver.Files{"a.yaml": configMap("web", "", "1")})
	s.ready(track(repository, ""))

	repository.Commit(gitserver.Files{"b.yaml": "kind: [Broken"})
	assert.Contains(t, s.tenure(1, "run", "gittrack/shop"), "b.yaml:")
	commit := repository.Commit(gitserver.Remove("b.yaml"))
	assert.Contains(t, answer[inspect.Summary](s, 0, "", "run", "gittrack/shop").Message, commit[:12])
	repository.SetFault(gitserver.ServerError)
	assert.Equal(t, gittrackv1.ReasonFetchFailed, answer[inspect.Summary](s, 1, "", "run", "gittrack/shop").Reason)
}

func TestRunWaitsForAnActionsJob(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	action := sandbox.As[installer.AgentAction](t, s.apply(
		"{apiVersion: installer.tenure.dev/v1alpha1, kind: AgentAction, metadata: {name: migrate}, spec: {image: registry.example.com/tools}}"))
	// The sandbox has no node, so the test ends each run's pod.
	finish := func(number int32, phase corev1.PodPhase) {
		sb.Await(t, action, func() bool { return action.Status.Run != nil && action.Status.Run.Number == number })
		sandbox.Until(t, "the pod has ended", func() error {
			var pods corev1.PodList
			if err := sb.Client.List(t.Context(), &pods, client.InNamespace(s.namespace), client.MatchingLabels{batchv1.JobNameLabel: action.Status.Run.Job}); err != nil || len(pods.Items) == 0 {
				return errors.Join(err, errors.New("there is no pod"))
			}
			pods.Items[0].Status.Phase = phase
			return sb.Client.Status().Update(t.Context(), &pods.Items[0])
		})
	}
	finish(1, corev1.PodSucceeded)
	sb.AwaitReady(t, action)
	assert.Contains(t, s.tenure(0, "upcoming"), "Job.batch/"+s.namespace+"/"+action.Status.Run.Job)
	assert.Contains(t, s.tenure(0, "why", "job/"+action.Status.Run.Job), "when the action's TTL ends")

	var output strings.Builder
	waiting := s.command("run", "action/migrate")
	waiting.Stdout = &output
	require.NoError(t, waiting.Start())
	finish(2, corev1.PodSucceeded)
	require.NoError(t, waiting.Wait())
	assert.Contains(t, output.String(), "Ready")

	assert.Contains(t, s.tenure(1, "run", "action/migrate", "--timeout", "1s"), "stopped waiting")
	s.tenure(0, "run", "action/migrate", "--wait=false")
}

func TestScriptIsReadyToPipe(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	const config = "{apiVersion: installer.tenure.dev/v1alpha1, kind: K8sInstallerConfig, metadata: {name: %s}, spec: {kubernetesVersion: v1.34.3, %s}}"
	s.ready(fmt.Sprintf(config, "edge", "host: {osImage: Ubuntu 24.04.1 LTS, architecture: amd64}"))
	secret := &corev1.Secret{Namespace: s.namespace, Name: "edge"}
	sb.Get(t, secret)

	filledIn := func(key, path string) string {
		return strings.ReplaceAll(string(secret.Data[key]), "{{.BundleDownloadPath}}", path)
	}
	assert.Equal(t, filledIn("install", "/var/lib/byoh/bundles"), s.tenure(0, "script", "edge"))
	assert.Equal(t, filledIn("uninstall", "/opt/k8s"), s.tenure(0, "script", "kic/edge", "--uninstall", "--download-path", "/opt/k8s"))
	assert.Contains(t, s.tenure(1, "script", "edge", "--download-path", "relative"), "must be absolute")

	sb.AwaitCondition(t, s.apply(fmt.Sprintf(config, "hostless", "")), shared.ConditionReady, metav1.ConditionFalse, installer.ReasonWaitingForHost)
	refused := s.try("", "script", "hostless")
	assert.Equal(t, 1, refused.code)
	assert.Empty(t, refused.stdout)
}
