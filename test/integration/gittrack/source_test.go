package gittrack_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/test/gitserver"
)

func (f *fixture) key(data map[string][]byte) *corev1.Secret {
	f.t.Helper()
	secret := &corev1.Secret{Namespace: f.ns, Name: "key", Data: data}
	sb.Create(f.t, secret)
	return secret
}

func TestAChangedDeployKeyTakesEffectAtOnce(t *testing.T) {
	f := parallel(t, configMaps("app", 1))
	track := f.track("track", spec{Repository: f.repo.HTTPSURL(), DeployKey: &gittrackv1.DeployKey{SecretName: "key", Type: gittrackv1.DeployKeyHTTPBasicAuth}})
	assert.Contains(t, f.awaitProblem(track, gittrackv1.ReasonAuthenticationFailed), "does not exist")
	secret := f.key(f.server.HTTPSSecret())
	sb.AwaitReady(t, track)
	recording := sb.Record(t)

	f.server.RotatePassword()
	f.push(track, files{"app/c0.yaml": configMap("c0", "2")})
	f.requireReason(track, gittrackv1.ReasonAuthenticationFailed)
	assert.Empty(t, recording.Operator(t).In(f.ns).Resource("secrets"), "an unchanged key is not read again")

	secret.Data = f.server.HTTPSSecret()
	require.NoError(t, sb.Client.Update(t.Context(), secret))

	f.awaitValue("c0", "2")
}

func TestAClusterTrackFetchesOverSSHAndVerifiesTheHost(t *testing.T) {
	f := parallel(t, configMaps("app", 1))
	data := f.server.SSHSecret()
	data["known_hosts"] = gitserver.New(t).SSHSecret()["known_hosts"]
	secret := f.key(data)
	track := f.clusterTrack(spec{Repository: f.repo.SSHURL(), DeployKey: &gittrackv1.DeployKey{SecretName: "key", SecretNamespace: f.ns, Key: "identity", Type: gittrackv1.DeployKeySSH}})
	f.awaitProblem(track, gittrackv1.ReasonAuthenticationFailed)

	secret.Data = f.server.SSHSecret()
	require.NoError(t, sb.Client.Update(t.Context(), secret))

	sb.AwaitReady(t, track)
	assert.Equal(t, "1", f.value("c0"))
}

func TestATrackFollowsABranchATagOrACommit(t *testing.T) {
	f := parallel(t)
	commit := f.repo.Commit(files{"c.yaml": configMap("c", "commit")})
	f.repo.Tag("v1", f.repo.Commit(files{"c.yaml": configMap("c", "tag")}))
	f.repo.CommitOn("next", files{"c.yaml": configMap("c", "branch")})
	f.repo.Commit(files{"c.yaml": configMap("c", "head")})
	track := f.synced(spec{})
	assert.Equal(t, "head", f.value("c"))

	for reference, value := range map[string]string{commit: "commit", "v1": "tag", "next": "branch"} {
		sb.Patch(t, track, fmt.Sprintf("spec: {reference: %q}", reference))
		sb.AwaitReady(t, track)
		assert.Equal(t, value, f.value("c"))
	}
}

func TestATrackPollsAtItsInterval(t *testing.T) {
	f := parallel(t, configMaps("app", 1))
	f.synced(spec{Interval: "1s"})

	for _, value := range []string{"2", "3"} {
		f.repo.Commit(files{"app/c0.yaml": configMap("c0", value)})
		f.awaitValue("c0", value)
	}
}

func TestAFailedFetchPrunesNothingAndDriftRepairGoesOn(t *testing.T) {
	for name, fault := range map[string]gitserver.Fault{"500": gitserver.ServerError, "a short pack": gitserver.CutPack} {
		t.Run(name, func(t *testing.T) {
			f := parallel(t, configMaps("app", 3))
			track := f.synced(spec{})
			good := track.Status.Commit
			f.repo.SetFault(fault)

			f.push(track, gitserver.Remove("app/c0.yaml"))

			f.requireReason(track, gittrackv1.ReasonFetchFailed)
			assert.Equal(t, good, track.Status.Commit)
			status, err := json.Marshal(track.Status)
			require.NoError(t, err)
			assert.NotContains(t, string(status), gitserver.ErrorBody)
			sb.Delete(t, f.configMap("c1"))
			f.awaitValue("c1", "1")
			assert.Len(t, f.configMaps(), 3)

			f.repo.SetFault(gitserver.Healthy)
			sb.AwaitGone(t, f.configMap("c0"))
		})
	}
}

func TestACommitWithoutTheSubPathPrunesNothingAndDriftRepairGoesOn(t *testing.T) {
	f := parallel(t, configMaps("app", 2))
	track := f.synced(spec{SubPath: "app"})

	f.push(track, gitserver.Move("app", "renamed"))

	f.requireReason(track, gittrackv1.ReasonRenderFailed)
	sb.Delete(t, f.configMap("c1"))
	f.awaitValue("c1", "1")
	assert.Len(t, f.configMaps(), 2)
}

func TestANewSpecIsNeverJudgedAgainstTheOldCommit(t *testing.T) {
	f := parallel(t, configMaps("app", 4), files{"next/c0.yaml": configMap("c0", "stale"), "next/c1.yaml": configMap("c1", "1")})
	track := f.synced(spec{SubPath: "app"})
	before := f.configMaps()
	f.repo.Commit(configMaps("next", 4))
	f.repo.SetFault(gitserver.ServerError)

	sb.Patch(t, track, "spec: {subPath: next}")

	f.awaitProblem(track, gittrackv1.ReasonFetchFailed)
	assert.Equal(t, "1", f.value("c0"))
	f.repo.SetFault(gitserver.Healthy)
	sb.AwaitReady(t, track)
	assert.Equal(t, before, f.configMaps())
}

func TestAHangingServerDelaysNeitherDriftRepairNorOtherTracks(t *testing.T) {
	f := parallel(t, configMaps("app", 1))
	track := f.synced(spec{})
	f.repo.SetFault(gitserver.Hang)
	t.Cleanup(func() { f.repo.SetFault(gitserver.Healthy) })
	sb.Patch(t, track, "metadata: {annotations: {"+shared.RunAnnotation+": now}}")
	const moreThanTheWorkers = 33
	for i := range moreThanTheWorkers {
		f.track(fmt.Sprint("waiting-", i), spec{DryRun: true})
	}

	other := f.server.Create("other")
	other.Commit(files{"c.yaml": configMap("other", "1")})
	sb.AwaitReady(t, f.track("other", spec{Repository: other.HTTPURL()}))
	sb.Delete(t, f.configMap("c0"))
	f.awaitValue("c0", "1")

	sb.Get(t, track)
	assert.Empty(t, track.Status.LastHandledRun, "a run is handled only by a listing that is newer")
}

func TestTracksOnOneRepositoryShareAFetch(t *testing.T) {
	f := parallel(t, files{"a/c.yaml": configMap("a", "1"), "b/c.yaml": configMap("b", "1")})
	a, b := f.track("a", spec{SubPath: "a"}), f.track("b", spec{SubPath: "b"})
	sb.AwaitReady(t, a)
	sb.AwaitReady(t, b)

	f.push(a, files{"b/c.yaml": configMap("b", "2")})

	f.awaitValue("b", "2")
	assert.Equal(t, 2, f.repo.Fetches(), "one for each commit")
}
