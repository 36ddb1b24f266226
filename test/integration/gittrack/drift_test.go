package gittrack_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/test/sandbox"
)

func (f *fixture) deployment(name string) *appsv1.Deployment {
	return &appsv1.Deployment{Namespace: f.ns, Name: name}
}

func TestDriftIsRepairedWithoutAskingGit(t *testing.T) {
	f := parallel(t, configMaps("app", 4))
	f.synced(spec{})
	listings := f.repo.Listings()

	sb.Patch(t, f.configMap("c0"), "data: {value: edited}")
	sb.Patch(t, f.configMap("c1"), "data: {value: null}")
	sb.Delete(t, f.configMap("c2"))
	unlabelled := f.configMap("c3")
	sb.Patch(t, unlabelled, "metadata: {labels: null}")

	for _, name := range []string{"c0", "c1", "c2"} {
		f.awaitValue(name, "1")
	}
	sb.Await(t, unlabelled, func() bool { return unlabelled.Labels[shared.OwnerLabel] != "" })
	assert.Equal(t, listings, f.repo.Listings())
	f.awaitEvent("Repaired")
}

func TestAFightOverAFieldIsSlowedAndTheRivalNamed(t *testing.T) {
	f := parallel(t, configMaps("app", 1))
	track := f.synced(spec{})
	edit := client.RawPatch(types.MergePatchType, []byte(`{"data": {"value": "mine"}}`))

	sandbox.Eventually(t, func(c *assert.CollectT) {
		require.NoError(c, sb.Client.Patch(t.Context(), f.configMap("c0"), edit, client.FieldOwner("rival-operator")))
		require.NoError(c, sb.Client.Get(t.Context(), client.ObjectKeyFromObject(track), track))
		assert.Equal(c, gittrackv1.ReasonContested, ready(track).Reason)
		assert.Contains(c, ready(track).Message, "rival-operator keeps changing data.value")
	})

	f.awaitValue("c0", "1")
	sb.AwaitReady(t, track)
}

func TestIgnoredFieldsAreSetOnceAndThenLeftAlone(t *testing.T) {
	f := parallel(t, files{"c.yaml": configMap("c", "1") + "  other: x\n", "d.yaml": configMap("d", "1")})
	track := f.synced(spec{IgnoreFields: []gittrackv1.IgnoreRule{{Kind: "ConfigMap", Name: "c", Paths: []string{"/data/value"}}}})
	assert.Equal(t, "1", f.value("c"))
	obj := f.configMap("c")

	sb.Patch(t, obj, "data: {value: tuned}")
	sb.Patch(t, f.configMap("d"), "data: {value: tuned}")
	f.push(track, files{"c.yaml": configMap("c", "2") + "  other: z\n"})

	sb.Get(t, obj)
	assert.Equal(t, map[string]string{"value": "tuned", "other": "z"}, obj.Data)
	f.awaitValue("d", "1")
}

func TestAutoscaledReplicasNeitherFlapNorDip(t *testing.T) {
	f := parallel(t, files{"web.yaml": workload("Deployment", "web", "replicas: 3"), "hpa.yaml": `{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler,
		metadata: {name: web}, spec: {maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}`})
	track, web := f.synced(spec{}), f.deployment("web")
	scale := &autoscalingv1.Scale{ObjectMeta: web.ObjectMeta, Spec: autoscalingv1.ScaleSpec{Replicas: 6}}
	require.NoError(t, sb.Client.SubResource("scale").Update(t.Context(), web, client.WithSubResourceBody(scale), client.FieldOwner("kube-controller-manager")))
	sb.Get(t, web)
	generation := web.Generation

	sb.Run(t, track)
	sb.Get(t, web)
	assert.Equal(t, generation, web.Generation, "the spec was never written")

	f.push(track, files{"web.yaml": workload("Deployment", "web", "")})
	f.requireReason(track, gittrackv1.ReasonSynced)
	sb.Get(t, web)
	assert.EqualValues(t, 6, *web.Spec.Replicas)
	assert.LessOrEqual(t, web.Generation, generation+1, "one write for the new digest leaves no room for a dip")
}

func TestReplicasDoNotDipWhenOneCommitHandsThemToAnAutoscaler(t *testing.T) {
	f := parallel(t, files{"web.yaml": workload("Deployment", "web", "replicas: 3")})
	track, web := f.synced(spec{}), f.deployment("web")
	sb.Run(t, track) // The first look for autoscalers is slow enough to find the new one.

	f.push(track, files{"web.yaml": workload("Deployment", "web", ""), "hpa.yaml": `{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler,
		metadata: {name: web}, spec: {maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}`})

	f.requireReason(track, gittrackv1.ReasonSynced)
	sb.Get(t, web)
	assert.EqualValues(t, 3, *web.Spec.Replicas)
}

func TestHealthFollowsKstatusAndReadsOnlyWhatHasChanged(t *testing.T) {
	f := parallel(t, configMaps("app", 2), files{"web.yaml": workload("Deployment", "web", ""), "api.yaml": workload("Deployment", "api", "")})
	track := f.synced(spec{})
	sb.AwaitCondition(t, track, gittrackv1.ConditionHealthy, metav1.ConditionFalse, gittrackv1.ReasonProgressing)
	assert.EqualValues(t, 2, track.Status.ObjectsHealthy)
	assert.Len(t, track.Status.Unhealthy, 2)
	recording := sb.Record(t)
	report := func(name, progress string) {
		sb.Kubectl(t, "-n", f.ns, "patch", "deployment", name, "--subresource=status", "--type=merge", "-p", strings.ReplaceAll(`{"status": {
			"observedGeneration": 1, "replicas": 1, "updatedReplicas": 1, "readyReplicas": 1, "availableReplicas": 1,
			"conditions": [{"type": "Available", "status": "True"}, {"type": "Progressing", "status": "True", "reason": "PROGRESS"}]}}`, "PROGRESS", progress))
	}

	report("web", "ProgressDeadlineExceeded")
	sb.AwaitCondition(t, track, gittrackv1.ConditionHealthy, metav1.ConditionFalse, gittrackv1.ReasonUnhealthy)
	report("web", "NewReplicaSetAvailable")
	report("api", "NewReplicaSetAvailable")
	sb.AwaitCondition(t, track, gittrackv1.ConditionHealthy, metav1.ConditionTrue, gittrackv1.ReasonHealthy)

	assert.Empty(t, track.Status.Unhealthy)
	requests := recording.Operator(t).In(f.ns)
	assert.Empty(t, requests.Resource("configmaps"))
	assert.LessOrEqual(t, len(requests.Resource("deployments")), 3, "one read for each change")
	for _, read := range requests.Resource("deployments") {
		assert.Contains(t, read.As, sandbox.AdminAccount)
	}
}
