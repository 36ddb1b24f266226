package gittrack_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/test/gitserver"
)

// move is a repository in which a Secret and a StatefulSet are about to go from track a to track b.
type move struct {
	*fixture

	a    *gittrackv1.GitTrack
	uids map[*unstructured.Unstructured]types.UID
}

var moveToB = gitserver.Move("a/db", "b/db")

func newMove(t *testing.T) *move {
	t.Helper()
	m := &move{fixture: parallel(t, configMaps("a", 3), files{
		"a/db/secret.yaml": "{apiVersion: v1, kind: Secret, metadata: {name: db}}",
		"a/db/set.yaml":    workload("StatefulSet", "db", ""),
		"b/own.yaml":       configMap("own", "1"),
	})}
	m.a = m.track("a", spec{SubPath: "a", OwnershipMode: referenceMode})
	sb.AwaitReady(t, m.a)
	secret, set := m.object("v1", "Secret", "db"), m.object("apps/v1", "StatefulSet", "db")
	m.uids = map[*unstructured.Unstructured]types.UID{secret: m.uid(secret), set: m.uid(set)}
	return m
}

// startB makes track b, with other credentials than a's, so that neither learns of a commit through the other.
func (m *move) startB(s spec) *gittrackv1.GitTrack {
	m.t.Helper()
	sb.Create(m.t, &corev1.Secret{Namespace: m.ns, Name: "key", Data: m.server.HTTPSSecret()})
	s.SubPath, s.Repository, s.DeployKey = "b", m.repo.HTTPSURL(), &gittrackv1.DeployKey{SecretName: "key"}
	b := m.track("b", s)
	sb.AwaitReady(m.t, b)
	return b
}

func (m *move) requireOwner(track gittrackv1.Track) {
	m.t.Helper()
	for obj, uid := range m.uids {
		m.awaitOwner(obj, track)
		require.Equal(m.t, uid, m.uid(obj))
		require.Equal(m.t, track.TrackSpec().OwnershipMode == referenceMode, len(obj.GetOwnerReferences()) > 0)
	}
}

func (m *move) requireAwaitingHandOver() {
	m.t.Helper()
	m.requireReason(m.a, gittrackv1.ReasonSynced)
	require.Len(m.t, m.a.Status.Spared, 2)
	assert.Equal(m.t, gittrackv1.ReasonHandOver, m.a.Status.Spared[0].Reason)
	m.requireOwner(m.a)
}

func TestAManifestMovesWhenTheOldTrackRunsFirst(t *testing.T) {
	m := newMove(t)
	b := m.startB(spec{})

	m.push(m.a, moveToB)
	m.requireAwaitingHandOver()
	sb.Run(t, b)

	m.requireReason(b, gittrackv1.ReasonSynced)
	m.requireOwner(b)
	sb.Await(t, m.a, func() bool { return len(m.a.Status.Spared) == 0 })
}

func TestAManifestMovesWhenTheNewTrackRunsFirst(t *testing.T) {
	m := newMove(t)
	b := m.startB(spec{})

	m.push(b, moveToB)

	m.requireReason(b, gittrackv1.ReasonSynced)
	m.requireOwner(b)
	// The old track wakes at the old commit, which still declares the objects, and must not take them back.
	sb.Await(t, m.a, func() bool { return m.a.Status.Commit == b.Status.Commit })
	sb.AwaitReady(t, m.a)
	m.requireOwner(b)
}

func TestAMovedManifestWaitsForATrackThatCannotTakeItYet(t *testing.T) {
	for name, test := range map[string]struct{ stop, resume string }{
		"suspended":          {"spec: {suspend: true}", "spec: {suspend: false}"},
		"in a dry run":       {"spec: {dryRun: true}", "spec: {dryRun: false}"},
		"failing":            {"spec: {deployKey: {secretName: absent}}", "spec: {deployKey: {secretName: key}}"},
		"on an older commit": {"spec: {reference: old}", "spec: {reference: main}"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMove(t)
			b := m.startB(spec{})
			m.repo.Tag("old", b.Status.Commit)
			sb.Patch(t, b, test.stop)
			sb.Run(t, b)

			m.push(m.a, moveToB)
			m.requireAwaitingHandOver()

			sb.Patch(t, b, test.resume)
			m.requireOwner(b)
		})
	}
}

func TestAManifestMovesToATrackOnAnotherBranch(t *testing.T) {
	m := newMove(t)
	m.repo.CommitOn("next", files{"README.md": ""})
	b := m.startB(spec{Reference: "next"})
	m.repo.CommitOn("next", moveToB)
	sb.Run(t, b)
	m.requireReason(b, shared.ReasonConflict)

	m.push(m.a, gitserver.Remove("a/db"))

	m.requireOwner(b)
}

func TestAManifestMovesToATrackThatTheSameCommitMakes(t *testing.T) {
	m := newMove(t)
	m.repo.Commit(files{"tracks/README.md": ""})
	parent := m.clusterTrack(spec{SubPath: "tracks", Suspend: true})

	m.push(m.a, moveToB, files{"tracks/b.yaml": fmt.Sprintf(
		"{apiVersion: gittrack.tenure.dev/v1alpha1, kind: GitTrack, metadata: {name: b}, spec: {repository: %q, subPath: b}}", m.repo.HTTPURL())})
	m.requireAwaitingHandOver()

	sb.Patch(t, parent, "spec: {suspend: false}")
	m.requireOwner(&gittrackv1.GitTrack{Namespace: m.ns, Name: "b"})
}

func TestAManifestThatBreaksAsItMovesIsNotPruned(t *testing.T) {
	m := newMove(t)
	b := m.startB(spec{})

	m.push(m.a, moveToB, files{"b/db/secret.yaml": "{apiVersion: v1, knid: Secret, metadata: {name: db}}"})

	assert.Contains(t, m.awaitProblem(m.a, gittrackv1.ReasonPruneFailed), b.Ref().String())
	m.requireOwner(m.a)
}

func TestAnotherTracksBrokenFileDoesNotHideThatEverythingWouldGo(t *testing.T) {
	f := parallel(t, configMaps("a", 3), files{"empty/README.md": "", "b/c0.yaml": "{apiVersion: v1, kind: ConfigMapp, metadata: {name: c0}}"})
	track := f.synced(spec{SubPath: "a"})
	f.track("b", spec{SubPath: "b", Suspend: true})
	before := f.configMaps()

	sb.Patch(t, track, "spec: {subPath: empty}")
	sb.Run(t, track)

	f.requireReason(track, shared.ReasonHeld)
	assert.Equal(t, before, f.configMaps())
}

func TestWhatWasLeftForATrackIsPrunedOnceThatTrackIsGone(t *testing.T) {
	m := newMove(t)
	b := m.startB(spec{})
	m.push(m.a, moveToB)
	m.requireAwaitingHandOver()

	sb.Delete(t, b)

	for obj := range m.uids {
		sb.AwaitGone(t, obj)
	}
}
