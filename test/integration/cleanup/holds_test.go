package cleanup

import (
	"testing"

	"github.com/stretchr/testify/assert"

	cleanupv1 "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
)

func awaitHold(t *testing.T, policy cleanupv1.Policy) shared.Hold {
	t.Helper()
	sb.Run(t, policy)
	awaitNotReady(t, policy, shared.ReasonHeld)
	return *policy.PolicyStatus().Held
}

func approve(t *testing.T, policy cleanupv1.Policy, hold shared.Hold) {
	t.Helper()
	annotate(t, policy, shared.ApproveAnnotation, hold.Digest)
	sb.Await(t, policy, func() bool {
		held := policy.PolicyStatus().Held
		return held == nil || held.Digest != hold.Digest
	})
}

func TestANewPolicyIsHeldOnceForManyObjectsAndAgainAfterAnEdit(t *testing.T) {
	t.Parallel()
	namespace := sb.Namespace(t)
	policy := applyPolicy(t, namespace, everyConfigMap)
	createConfigMaps(t, namespace, "few-", 100)
	assert.Equal(t, "matched 100, deleted 100, spared 0, failed 0", run(t, policy))

	createConfigMaps(t, namespace, "first-", 101)
	hold := awaitHold(t, policy)
	assert.EqualValues(t, 101, hold.Count)
	assert.Len(t, remaining(t, namespace, "ConfigMap"), 101)
	approve(t, policy, hold)
	assert.Empty(t, remaining(t, namespace, "ConfigMap"))
	assert.Equal(t, cleanupv1.TriggerApproval, policy.Status.LastRun.Trigger)

	sb.Patch(t, policy, "spec: {schedule: '@every 1000h'}")
	createConfigMaps(t, namespace, "later-", 102)
	assert.Equal(t, "matched 102, deleted 102, spared 0, failed 0", run(t, policy))

	sb.Patch(t, policy, "spec: {match: {any: [{resources: {kinds: [ConfigMap], names: ['e*']}}]}}")
	createConfigMaps(t, namespace, "edited-", 101)
	assert.NotEqual(t, hold.Digest, awaitHold(t, policy).Digest)
	assert.Len(t, remaining(t, namespace, "ConfigMap"), 101)
}

func TestANewPolicyIsHeldForAnythingThatHoldsData(t *testing.T) {
	t.Parallel()
	namespace := sb.Namespace(t)
	claim := sb.Apply(t, namespace, `
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}`)[0]
	bystander := createConfigMap(t, namespace, "bystander")

	assert.Contains(t, awaitHold(t, applyClusterPolicy(t, namespace, only("kinds: [Namespace], names: ['?%s']", namespace[1:]))).Reason, "holds data")
	policy := applyPolicy(t, namespace, only("kinds: [ConfigMap, pvc], names: ['*']"))
	hold := awaitHold(t, policy)
	assert.Contains(t, hold.Reason, "PersistentVolumeClaim")
	requireAlive(t, claim, bystander)

	approve(t, policy, hold)
	sb.AwaitGone(t, claim, bystander)
}

func TestEveryRunOverMaxDeletionsIsHeldWholeAndAnApprovalCoversOnlyItsCount(t *testing.T) {
	t.Parallel()
	namespace := sb.Namespace(t)
	policy := applyPolicy(t, namespace, everyConfigMap+"maxDeletions: 2")
	createConfigMaps(t, namespace, "a-", 3)
	three := awaitHold(t, policy)
	assert.Equal(t, three, awaitHold(t, policy), "the digest stays while it covers the run")

	createConfigMap(t, namespace, "fourth")
	approve(t, policy, three)
	assert.Len(t, remaining(t, namespace, "ConfigMap"), 4)
	approve(t, policy, *policy.Status.Held)
	assert.Empty(t, remaining(t, namespace, "ConfigMap"))

	createConfigMaps(t, namespace, "b-", 3)
	awaitHold(t, policy)
	assert.Len(t, remaining(t, namespace, "ConfigMap"), 3)
}

func TestDryRunReportsAndDeletesNothing(t *testing.T) {
	t.Parallel()
	namespace := sb.Namespace(t)
	createConfigMaps(t, namespace, "a-", 2)
	policy := applyPolicy(t, namespace, everyConfigMap+"dryRun: true\nmaxDeletions: 1")

	assert.Equal(t, "matched 2, would delete 2, spared 0, failed 0", run(t, policy))
	assert.Equal(t, cleanupv1.ReasonWouldDelete, policy.Status.LastRun.Sample[0].Reason)
	assert.Contains(t, awaitEvents(t, policy, "DryRun")[0], "would be held")
	assert.Len(t, remaining(t, namespace, "ConfigMap"), 2)
}

func TestARestoredPolicyRepeatsNeitherARunNorAnApproval(t *testing.T) {
	t.Parallel()
	namespace := sb.Namespace(t)
	policy := applyPolicy(t, namespace, everyConfigMap+"maxDeletions: 0")
	createConfigMap(t, namespace, "target")
	approve(t, policy, awaitHold(t, policy))
	sb.Delete(t, policy)

	target := createConfigMap(t, namespace, "target")
	restored := &cleanupv1.CleanupPolicy{ObjectMeta: named(namespace, policy.Name), Spec: policy.Spec}
	restored.Annotations = policy.Annotations
	sb.Create(t, restored)
	sb.AwaitReady(t, restored)
	assert.Nil(t, restored.Status.LastRun)
	awaitHold(t, restored)
	requireAlive(t, target)
}

func TestASuspendedPolicyDeletesNothingEvenOnRequest(t *testing.T) {
	t.Parallel()
	namespace := sb.Namespace(t)
	target := createConfigMap(t, namespace, "target")
	policy := applyPolicy(t, namespace, everyConfigMap+"suspend: true")
	sb.Run(t, policy)
	assert.Equal(t, shared.ReasonSuspended, sb.AwaitReady(t, policy).Reason)
	assert.Nil(t, policy.Status.NextExecutionTime)

	sb.Patch(t, policy, "spec: {suspend: false}")
	assert.Equal(t, cleanupv1.ReasonScheduled, sb.AwaitReady(t, policy).Reason)
	requireAlive(t, target)
}
