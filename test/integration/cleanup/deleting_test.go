package cleanup

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admission/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	cleanupv1 "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
	"github.com/tenure-operator/tenure/test/sandbox"
)

// denyDeletion sets up a webhook that refuses to let the target be deleted.
func denyDeletion(t *testing.T, target *corev1.ConfigMap) {
	t.Helper()
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if assert.NoError(t, json.NewDecoder(r.Body).Decode(&review)) {
			review.Response = &admissionv1.AdmissionResponse{
				UID: review.Request.UID, Allowed: review.Request.Name != target.Name, Result: &metav1.Status{Message: "not this one"},
			}
			assert.NoError(t, json.NewEncoder(w).Encode(review))
		}
	}))
	t.Cleanup(server.Close)
	configuration := sb.Apply(t, "", fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: %[1]s}
webhooks:
- name: deny.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {url: %[2]q, caBundle: %[3]s}
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}
  rules: [{apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [DELETE]}]
`, target.Namespace, server.URL, base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))))[0]
	t.Cleanup(func() { assert.NoError(t, sb.Client.Delete(context.WithoutCancel(t.Context()), configuration)) })
	sandbox.Eventually(t, func(c *assert.CollectT) {
		assert.ErrorContains(c, sb.Client.Delete(t.Context(), target.DeepCopy(), client.DryRunAll), "not this one")
	})
}

func TestADeniedDeletionIsOneFailureAndTicksGoOn(t *testing.T) {
	t.Parallel()
	namespace := sb.Namespace(t)
	createConfigMaps(t, namespace, "free-", 2)
	denyDeletion(t, createConfigMap(t, namespace, "denied"))
	policy := applyPolicy(t, namespace, everyConfigMap)

	assert.Equal(t, "matched 3, deleted 2, spared 0, failed 1", run(t, policy))
	assert.Contains(t, awaitNotReady(t, policy, cleanupv1.ReasonRunIncomplete), "not this one")

	sb.Patch(t, policy, "spec: {schedule: '@every 1s'}")
	for range 3 {
		sb.AwaitGone(t, createConfigMap(t, namespace, "later"))
	}
	assert.Equal(t, []string{"denied"}, remaining(t, namespace, "ConfigMap"))
}

func TestAJobsPodsGoWithItUnlessTheyAreOrphaned(t *testing.T) {
	t.Parallel()
	for propagation, podsLeft := range map[string]int{"": 0, "deletionPropagationPolicy: Orphan": 1} {
		namespace := sb.Namespace(t)
		job := finishJob(t, namespace, "job")
		run(t, applyPolicy(t, namespace, only("kinds: [Job], names: ['*']")+propagation))
		sb.AwaitGone(t, job)
		sandbox.Eventually(t, func(c *assert.CollectT) { assert.Len(c, remaining(t, namespace, "Pod"), podsLeft, propagation) })
	}
}

// finishJob makes a Job, and plays the kubelet to its pod.
func finishJob(t *testing.T, namespace, name string) *batchv1.Job {
	t.Helper()
	job := &batchv1.Job{ObjectMeta: named(namespace, name), Spec: batchv1.JobSpec{Template: corev1.PodTemplateSpec{Spec: podSpec()}}}
	sb.Create(t, job)
	var pods corev1.PodList
	sandbox.Eventually(t, func(c *assert.CollectT) {
		require.NoError(c, sb.Client.List(t.Context(), &pods, client.InNamespace(namespace), client.MatchingLabels{batchv1.JobNameLabel: name}))
		assert.Len(c, pods.Items, 1)
	})
	finishPod(t, &pods.Items[0])
	sb.AwaitCondition(t, job, string(batchv1.JobComplete), metav1.ConditionTrue, "")
	return job
}

func finishPod(t *testing.T, pod *corev1.Pod) {
	t.Helper()
	before := pod.DeepCopy()
	pod.Status.Phase = corev1.PodSucceeded
	require.NoError(t, sb.Client.Status().Patch(t.Context(), pod, client.MergeFrom(before)))
}

func TestAMatchThatAFinalizerHoldsIsDeletedOnce(t *testing.T) {
	t.Parallel()
	namespace := sb.Namespace(t)
	sb.Patch(t, createConfigMap(t, namespace, "held"), "metadata: {finalizers: [example.com/hold]}")
	policy := applyPolicy(t, namespace, everyConfigMap)
	recording := sb.Record(t)

	assert.Equal(t, "matched 1, deleted 1, spared 0, failed 0", run(t, policy))
	assert.Equal(t, "matched 1, deleted 0, spared 1, failed 0", run(t, policy))
	assert.Len(t, recording.Operator(t).In(namespace).Verb("delete"), 1)
	assert.Len(t, sb.Manager.Log(t, `"Deleted"`, namespace+"/held"), 1)
}

func TestTicksOnTheRealClockGoOnAfterAChangeOfLeader(t *testing.T) {
	namespace := sb.Namespace(t)
	recording := sb.Record(t)
	policy := applyPolicy(t, namespace, everyConfigMap+"schedule: '@every 1s'")

	sb.AwaitGone(t, createConfigMap(t, namespace, "before"))
	sb.Replica(t)
	sb.Manager.Stop(t)
	for range 2 {
		sb.AwaitGone(t, createConfigMap(t, namespace, "after"))
	}
	sb.Get(t, policy)
	assert.Equal(t, cleanupv1.TriggerSchedule, policy.Status.LastRun.Trigger)
	assert.Empty(t, recording.Operator(t).Resource("cronjobs").Writes())
}
