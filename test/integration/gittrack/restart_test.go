package gittrack_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/test/gitserver"
	"github.com/tenure-operator/tenure/test/sandbox"
)

func (f *fixture) patchStatus(track gittrackv1.Track, patch string) {
	f.t.Helper()
	require.NoError(f.t, sb.Client.Status().Patch(f.t.Context(), track, client.RawPatch(types.JSONPatchType, []byte(patch))))
}

func TestARestartWritesNothingAndReadsNoObjectOneByOne(t *testing.T) {
	f := serial(t, configMaps("app", 5), files{
		"web.yaml": workload("Deployment", "web", "replicas: 2"), "api.yaml": workload("Deployment", "api", ""),
		"db.yaml":      workload("StatefulSet", "db", "volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]"),
		"service.yaml": "{apiVersion: v1, kind: Service, metadata: {name: db}, spec: {ports: [{port: 80}]}}",
	})
	track := f.synced(spec{OwnershipMode: referenceMode})
	sb.Manager.Stop(t)
	recording := sb.Record(t)

	sb.Manager.Start(t)
	sb.Run(t, track)

	f.requireReason(track, gittrackv1.ReasonSynced)
	requests := recording.Operator(t).In(f.ns)
	assert.Empty(t, requests.Verb("get", "patch", "create", "delete"))
	assert.Len(t, requests.Resource("gittracks/status"), 1, "the echo of the run")
}

func TestAHoldOutlastsACrashAndTheLossOfTheStatus(t *testing.T) {
	f := serial(t, files{"other/c.yaml": configMap("unrelated", "1")})
	for _, name := range []string{"a", "b", "c"} {
		f.repo.Commit(files{"app/" + name + ".yaml": "{apiVersion: v1, kind: PodTemplate, metadata: {name: " + name + "}, template: {spec: {containers: [{name: a, image: a}]}}}"})
	}
	track := f.synced(spec{SubPath: "app"})
	sb.Patch(t, track, "spec: {subPath: other}")
	f.awaitProblem(track, shared.ReasonHeld)
	held := track.Status.Held

	sb.Manager.Kill(t)
	sb.Manager.Start(t, "--leader-elect=false")
	sb.Run(t, track)
	assert.Equal(t, held, track.Status.Held)

	// The track is made again, as by a restore, and nothing says which kinds it had.
	sb.Delete(t, track)
	sb.Delete(t, f.configMap("unrelated"))
	sb.Manager.Restart(t, "--leader-elect=false")
	track = f.track("track", spec{SubPath: "other"})

	f.awaitProblem(track, shared.ReasonHeld)
	assert.Equal(t, held.Sample, track.Status.Held.Sample)
	assert.Equal(t, []string{"ConfigMap", "PodTemplate"}, track.Status.Kinds)
}

func TestTheHoldAndTheKindsAreStoredBeforeAnythingIsApplied(t *testing.T) {
	f := parallel(t, configMaps("app", 3), files{"other/s.yaml": "{apiVersion: v1, kind: Secret, metadata: {name: unrelated}}"})
	track := f.synced(spec{SubPath: "app"})
	watcher, err := sb.Client.Watch(t.Context(), &gittrackv1.GitTrackList{}, client.InNamespace(f.ns))
	require.NoError(t, err)
	defer watcher.Stop()

	sb.Patch(t, track, "spec: {subPath: other}")

	secret := f.object("v1", "Secret", "unrelated")
	sb.AwaitExists(t, secret)
	for event := range watcher.ResultChan() {
		if seen, ok := event.Object.(*gittrackv1.GitTrack); ok && seen.Status.Held != nil {
			assert.Contains(t, seen.Status.Kinds, "Secret")
			assert.True(t, objects.Newer(secret.GetResourceVersion(), seen.ResourceVersion))
			return
		}
	}
	t.Fatal("no hold was stored")
}

// job needs no completions, so it ends at once and removes itself.
func job(version int) files {
	return files{"job.yaml": fmt.Sprintf(`{apiVersion: batch/v1, kind: Job, metadata: {name: migrate}, spec: {ttlSecondsAfterFinished: 0, completions: 0,
		template: {spec: {restartPolicy: Never, containers: [{name: main, image: "example.com/migrate:%d"}]}}}}`, version)}
}

func (f *fixture) runsOf(recording *sandbox.Recording) int {
	f.t.Helper()
	sb.AwaitGone(f.t, &batchv1.Job{Namespace: f.ns, Name: "migrate"})
	return len(f.objectWrites(recording).Resource("jobs").Where(func(r sandbox.Request) bool { return r.Code == http.StatusCreated }))
}

func TestAJobWithATTLRunsOnceForEachVersionOfItsManifest(t *testing.T) {
	f := serial(t, configMaps("app", 2), job(1))
	recording := sb.Record(t)
	track := f.synced(spec{})
	require.Equal(t, 1, f.runsOf(recording))

	f.push(track, gitserver.Remove("job.yaml"))
	f.push(track, job(1))
	sb.Manager.Restart(t)
	sb.Run(t, track)

	f.requireReason(track, gittrackv1.ReasonSynced)
	assert.Equal(t, gittrackv1.ObjectCounts{ObjectsDiscovered: 3, ObjectsApplied: 3, ObjectsInSync: 3, ObjectsIgnored: 1, ObjectsHealthy: 3}, track.Status.ObjectCounts)
	require.Equal(t, 1, f.runsOf(recording))

	f.push(track, job(2))
	require.Equal(t, 2, f.runsOf(recording))

	// A crash while the Job was being made leaves this, and whether it ran is then unknown.
	sb.Manager.Stop(t)
	f.patchStatus(track, `[{"op": "add", "path": "/status/runOnce/0/unconfirmed", "value": true}]`)
	sb.Manager.Start(t)
	assert.Contains(t, f.awaitProblem(track, gittrackv1.ReasonApplyFailed), "may have run")
	require.Equal(t, 2, f.runsOf(recording))

	sb.Run(t, track)
	f.requireReason(track, gittrackv1.ReasonSynced)
	assert.Equal(t, 3, f.runsOf(recording))
}

func TestTheDefaultModeIsASettingThatLeavesStoredTracksAlone(t *testing.T) {
	f := serial(t, configMaps("app", 1))
	old := f.synced(spec{})

	sb.Manager.Restart(t, "--default-ownership-mode=OwnerReference")

	assert.Equal(t, referenceMode, f.track("new", spec{Suspend: true}).Spec.OwnershipMode)
	sb.Patch(t, old, "spec: {ownershipMode: null, suspend: true}")
	assert.Equal(t, annotationMode, old.Spec.OwnershipMode)
}

const refusePruneBase = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: %[1]s}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [gittrack.tenure.dev], apiVersions: ["*"], operations: [UPDATE], resources: [gittracks/status]}]}
  validations: [{expression: "request.namespace != '%[1]s' || !has(object.status.pruneBase)"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: %[1]s}
spec: {policyName: %[1]s, validationActions: [Deny]}
`

func TestAFailedStatusWriteDoesNotLetNewObjectsMakeAPruneLookSmall(t *testing.T) {
	f := parallel(t, configMaps("app", 6), files{"other/c.yaml": configMap("unrelated", "1")})
	track := f.synced(spec{SubPath: "app"})
	f.track("sibling", spec{SubPath: "other", Suspend: true})
	binding := sb.Apply(t, "", fmt.Sprintf(refusePruneBase, f.ns))[1]
	sandbox.Eventually(t, func(c *assert.CollectT) {
		patch := client.RawPatch(types.MergePatchType, []byte(`{"status": {"pruneBase": 1}}`))
		assert.Error(c, sb.Client.Status().Patch(t.Context(), track.DeepCopy(), patch, client.DryRunAll))
	})
	recording := sb.Record(t)

	// The sibling's broken file leaves the prune in doubt, so there is no hold to store yet.
	replacement := files{"other/c.yaml": "kind: ["}
	for i := range 6 {
		replacement[fmt.Sprintf("app/new-%d.yaml", i)] = configMap(fmt.Sprint("new-", i), "1")
	}
	f.repo.Commit(gitserver.RemoveAll(), replacement)
	sb.Patch(t, track, "metadata: {annotations: {tenure.dev/run: now}}")
	sandbox.Eventually(t, func(c *assert.CollectT) {
		refused := recording.Operator(t).In(f.ns).Where(func(r sandbox.Request) bool { return r.Code == http.StatusUnprocessableEntity })
		assert.Greater(c, len(refused), 2, "a second pass has tried")
	})
	assert.Empty(t, f.objectWrites(recording))

	sb.Delete(t, binding)
	sb.AwaitExists(t, f.configMap("new-5"))
	f.push(track, files{"other/c.yaml": configMap("unrelated", "1")})
	f.awaitProblem(track, shared.ReasonHeld)
	assert.EqualValues(t, 6, track.Status.Held.Count)
}
