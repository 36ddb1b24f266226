package gittrack_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/test/gitserver"
)

const keep = "labels: {" + shared.KeepLabel + `: "true"}`

func remove(folder string, n int) []gitserver.Change {
	changes := make([]gitserver.Change, n)
	for i := range changes {
		changes[i] = gitserver.Remove(fmt.Sprintf("%s/c%d.yaml", folder, i))
	}
	return changes
}

func TestAMistypedSubPathIsHeldUntilApproved(t *testing.T) {
	for name, test := range map[string]struct {
		synced, unrelated int
		file              string
	}{
		"an empty file":                   {20, 0, ""},
		"an unrelated ConfigMap":          {20, 1, configMap("unrelated", "1")},
		"an unrelated ConfigMap, and few": {3, 1, configMap("unrelated", "1")},
	} {
		t.Run(name, func(t *testing.T) {
			f := parallel(t, configMaps("app", test.synced), files{"other/file.yaml": test.file})
			track := f.synced(spec{SubPath: "app"})

			sb.Patch(t, track, "spec: {subPath: other}")

			f.awaitProblem(track, shared.ReasonHeld)
			held := track.Status.Held
			assert.EqualValues(t, test.synced, held.Count)
			assert.Len(t, held.Sample, test.synced)
			sb.Patch(t, track, "metadata: {annotations: {"+shared.ApproveAnnotation+": not-the-digest}}")
			sb.Run(t, track)
			assert.Equal(t, held, track.Status.Held)
			assert.Len(t, f.configMaps(), test.synced+test.unrelated, "applying goes on, and nothing is deleted")

			f.approve(track)

			sb.AwaitReady(t, track)
			assert.Nil(t, track.Status.Held)
			assert.Len(t, f.configMaps(), test.unrelated)
		})
	}
}

func TestCorrectingASubPathEndsTheHold(t *testing.T) {
	f := parallel(t, configMaps("app", 3), files{"other/file.yaml": configMap("unrelated", "1")})
	track := f.synced(spec{SubPath: "app"})
	before := f.configMaps()
	sb.Patch(t, track, "spec: {subPath: other}")
	f.awaitProblem(track, shared.ReasonHeld)

	sb.Patch(t, track, "spec: {subPath: app}")

	sb.AwaitReady(t, track)
	assert.Nil(t, track.Status.Held)
	assert.Equal(t, before, f.configMaps())
}

func TestObjectsAppliedWhileAPruneWaitsDoNotShrinkIt(t *testing.T) {
	f := parallel(t, configMaps("app", 3), files{"other/file.yaml": configMap("unrelated", "1"), "other/broken.yaml": "kind: [\n"})
	track := f.synced(spec{SubPath: "app"})
	sb.Patch(t, track, "spec: {subPath: other}")
	f.awaitProblem(track, gittrackv1.ReasonInvalidManifest)

	f.push(track, gitserver.Remove("other/broken.yaml"))

	f.requireReason(track, shared.ReasonHeld)
	assert.Len(t, f.configMaps(), 4)
}

func TestWhenAPruneIsHeld(t *testing.T) {
	for name, test := range map[string]struct {
		of, removed int
		limit       *intstr.IntOrString
		held        bool
	}{
		"half":                        {of: 10, removed: 5},
		"more than half":              {of: 9, removed: 5, held: true},
		"more than half of few":       {of: 5, removed: 4},
		"everything":                  {of: 1, removed: 1, held: true},
		"everything within the limit": {of: 6, removed: 6, limit: new(intstr.FromString("100%"))},
		"past a count":                {of: 10, removed: 2, limit: new(intstr.FromInt32(1)), held: true},
		"past a limit of zero":        {of: 10, removed: 1, limit: new(intstr.FromInt32(0)), held: true},
		"past a percentage":           {of: 10, removed: 3, limit: new(intstr.FromString("20%")), held: true},
	} {
		t.Run(name, func(t *testing.T) {
			f := parallel(t, configMaps("app", test.of), files{"README.md": ""})
			track := f.synced(spec{MaxDeletions: test.limit})

			f.push(track, remove("app", test.removed)...)

			if test.held {
				f.requireReason(track, shared.ReasonHeld)
				assert.Len(t, f.configMaps(), test.of)
			} else {
				f.requireReason(track, gittrackv1.ReasonSynced)
				assert.Len(t, f.configMaps(), test.of-test.removed)
			}
		})
	}
}

func TestAKeptObjectIsSparedAndDoesNotHideThatAllElseWouldGo(t *testing.T) {
	f := parallel(t, configMaps("app", 2), files{"app/kept.yaml": withMetadata(configMap("kept", "1"), keep), "README.md": ""})
	track := f.synced(spec{})

	f.push(track, gitserver.Remove("app"))
	f.requireReason(track, shared.ReasonHeld)
	f.approve(track)

	sb.AwaitReady(t, track)
	assert.Equal(t, "1", f.value("kept"))
	require.Len(t, track.Status.Spared, 1)
	assert.Equal(t, deletion.ReasonKept, track.Status.Spared[0].Reason)
}

func TestAnApprovalCoversOnlyTheSetThatWasHeld(t *testing.T) {
	f := parallel(t, configMaps("app", 4))
	track := f.synced(spec{MaxDeletions: new(intstr.FromInt32(0))})
	f.push(track, gitserver.Remove("app/c0.yaml"))
	first := track.Status.Held.Digest
	f.push(track, gitserver.Remove("app/c1.yaml"))

	sb.Patch(t, track, fmt.Sprintf("metadata: {annotations: {%s: %q}}", shared.ApproveAnnotation, first))
	sb.Run(t, track)

	f.requireReason(track, shared.ReasonHeld)
	assert.Len(t, f.configMaps(), 4)
}

func TestAnApprovalWaitsForTheRestToApply(t *testing.T) {
	f := parallel(t, configMaps("app", 2))
	track := f.synced(spec{MaxDeletions: new(intstr.FromInt32(0))})
	f.push(track, gitserver.Remove("app/c0.yaml"), files{"bad.yaml": configMap("Not_Valid", "1")})
	f.requireReason(track, gittrackv1.ReasonApplyFailed)

	sb.Patch(t, track, fmt.Sprintf("metadata: {annotations: {%s: %q}}", shared.ApproveAnnotation, track.Status.Held.Digest))
	sb.Run(t, track)
	assert.Len(t, f.configMaps(), 2)

	f.push(track, gitserver.Remove("bad.yaml"))
	f.requireReason(track, gittrackv1.ReasonSynced)
	assert.Len(t, f.configMaps(), 1)
}

func TestPruneFalseDeletesNothing(t *testing.T) {
	f := parallel(t, configMaps("app", 3))
	track := f.synced(spec{Prune: new(false)})

	f.push(track, gitserver.Remove("app/c0.yaml"))

	f.requireReason(track, gittrackv1.ReasonSynced)
	assert.Len(t, f.configMaps(), 3)
	require.Len(t, track.Status.Spared, 1)
	assert.Equal(t, gittrackv1.ReasonPruneOff, track.Status.Spared[0].Reason)
}

func TestABrokenManifestIsReportedAndItsObjectStays(t *testing.T) {
	good := "# The first line.\n" + withMetadata(configMap("c", "1"), "labels: {tier: web}")
	f := parallel(t, configMaps("app", 5), files{"c.yaml": good})
	track, obj := f.synced(spec{}), f.configMap("c")
	uid := f.uid(obj)

	for _, test := range []struct {
		from, to, words string
		line            int32
	}{
		{"apiVersion:", "apiVerson:", "apiVersion", 2},
		{"kind:", "knid:", "kind", 3},
		{"ConfigMap", "ConfigMapp", "does not serve", 2},
		{"ConfigMap", "configmap", "does not serve", 2},
		{"apiVersion: v1", "apiVersion: v11", "does not serve", 2},
		{"  name: c\n", "", "metadata.name", 2},
		{"name: c", "name: C", "RFC 1123", 2},
		{"tier: web", "tier: true", `"tier"`, 5},
		{"tier: web", "tier: 1", `"tier"`, 5},
		{`value: "1"`, "value: ENC[AES256_GCM,data:eA==]\nsops: {mac: 'ENC[AES256_GCM,data:eA==]', version: 3.9.0}", "SOPS", 2},
		{"ConfigMap", strings.Repeat("Long", 400), "does not serve", 2},
	} {
		f.push(track, files{"c.yaml": strings.Replace(good, test.from, test.to, 1)})

		require.Len(t, track.Status.Failures, 1, test.to)
		failure := track.Status.Failures[0]
		assert.Equal(t, "c.yaml", failure.File)
		assert.Equal(t, test.line, failure.Line, test.to)
		assert.Contains(t, failure.Message, test.words)
		f.requireReason(track, failure.Reason)
		assert.NotEqual(t, track.Status.Commit, track.Status.AppliedCommit)
		assert.Equal(t, uid, f.uid(obj))
		assert.Equal(t, "web", obj.Labels["tier"])
		assert.Equal(t, "1", obj.Data["value"])
	}
}

func TestAnObjectThatIsDeclaredTwiceIsAnErrorThatNamesBothFiles(t *testing.T) {
	f := parallel(t, files{"one.yaml": configMap("c", "1")})
	track := f.synced(spec{})

	f.push(track, files{"two.yaml": withMetadata(configMap("c", "2"), "namespace: "+f.ns)})

	message := f.awaitProblem(track, gittrackv1.ReasonInvalidManifest)
	assert.Contains(t, message, "one.yaml:1")
	assert.Contains(t, message, "two.yaml:1")
	assert.Equal(t, "1", f.value("c"))
}

func TestWhatLeavesTheRepositoryIsRefusedAndPrunesNothing(t *testing.T) {
	f := parallel(t, configMaps("app", 3))
	track := f.synced(spec{SubPath: "app"})
	base := f.server.Create("base")
	base.Commit(files{"kustomization.yaml": "resources: [c.yaml]\n", "c.yaml": configMap("remote", "1")})

	for _, change := range []gitserver.Change{
		gitserver.Symlink("app/link.yaml", "../../outside.yaml"),
		files{"app/kustomization.yaml": "resources: [../../outside]\n"},
		files{"app/kustomization.yaml": "resources: [" + base.HTTPURL() + "]\n"},
	} {
		f.push(track, gitserver.RemoveAll(), configMaps("app", 2), change)

		f.requireReason(track, gittrackv1.ReasonInvalidManifest)
		assert.Len(t, f.configMaps(), 3)
	}
	assert.Zero(t, base.Listings())
}

func namespace(name string) string {
	return "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: " + name + "\n"
}

func TestANamespaceThatLeavesGitStaysUntilApproved(t *testing.T) {
	f := parallel(t, configMaps("app", 3))
	theirs := sb.Namespace(t)
	secret := &corev1.Secret{Namespace: theirs, Name: "precious"}
	sb.Create(t, secret)
	track := f.clusterTrack(spec{})
	f.push(track, files{"ns.yaml": namespace(theirs)})

	f.push(track, gitserver.Remove("ns.yaml"))

	assert.Contains(t, f.awaitProblem(track, shared.ReasonHeld), "holds data")
	f.uid(&corev1.Namespace{Name: theirs})
	f.uid(secret)

	f.approve(track)
	sb.AwaitGone(t, secret)
}

func TestASparedNamespaceIsNotSearchedAtEachWakeUp(t *testing.T) {
	f := parallel(t, configMaps("app", 3))
	theirs := sb.Namespace(t)
	sb.Apply(t, theirs, withMetadata(configMap("kept", "1"), keep))
	track := f.clusterTrack(spec{})
	f.push(track, files{"ns.yaml": namespace(theirs)})
	f.push(track, gitserver.Remove("ns.yaml"))
	require.Len(t, track.Status.Spared, 1)
	assert.Equal(t, deletion.ReasonInUse, track.Status.Spared[0].Reason)
	recording := sb.Record(t)

	for _, name := range []string{"c0", "c1", "c2"} {
		sb.Patch(t, f.configMap(name), "data: {value: edited}")
		f.awaitValue(name, "1")
	}

	assert.Empty(t, recording.Operator(t).In(theirs))
}

func TestRenamingAnOwnerThatCascadesIsHeld(t *testing.T) {
	child := func(mode string) string {
		return "{apiVersion: gittrack.tenure.dev/v1alpha1, kind: GitTrack, metadata: {name: NAME}, spec: {repository: URL, subPath: child, ownershipMode: " + mode + "}}"
	}
	for name, test := range map[string]struct {
		manifest, reason string
	}{
		"a track in OwnerReference mode": {child("OwnerReference"), shared.ReasonHeld},
		"a track in Annotation mode":     {child("Annotation"), gittrackv1.ReasonSynced},
		"a distribution": {
			"{apiVersion: installer.tenure.dev/v1alpha1, kind: Distribution, metadata: {name: NAME}, spec: {targetNamespaces: [absent], configMaps: [{name: c0}]}}",
			shared.ReasonHeld,
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := parallel(t, configMaps("app", 3), files{"child/c.yaml": configMap("grandchild", "1")})
			named := func(name string) files {
				return files{"app/child.yaml": strings.NewReplacer("NAME", name, "URL", f.repo.HTTPURL()).Replace(test.manifest)}
			}
			track := f.clusterTrack(spec{SubPath: "app"})
			f.push(track, named("old"))
			if strings.Contains(test.manifest, "GitTrack") {
				sb.AwaitReady(t, &gittrackv1.GitTrack{Namespace: f.ns, Name: "old"})
			}
			before := f.configMaps()

			f.push(track, named("new"))

			f.requireReason(track, test.reason)
			if test.reason == gittrackv1.ReasonSynced {
				sb.AwaitReady(t, &gittrackv1.GitTrack{Namespace: f.ns, Name: "new"})
			}
			assert.Equal(t, before, f.configMaps())
		})
	}
}

func TestADryRunNamesExactlyWhatIsThenDone(t *testing.T) {
	f := parallel(t, configMaps("app", 4))
	track := f.synced(spec{})
	sb.Patch(t, track, "spec: {dryRun: true}")
	sb.AwaitReady(t, track)
	recording := sb.Record(t)

	f.push(track, files{"app/new.yaml": configMap("new", "1"), "app/c0.yaml": configMap("c0", "2")}, gitserver.Remove("app/c1.yaml"))

	f.requireReason(track, gittrackv1.ReasonDryRun)
	assert.Empty(t, f.objectWrites(recording))
	preview := track.Status.Preview
	assert.Equal(t, []int32{1, 1, 1}, []int32{preview.Create, preview.Change, preview.Prune})
	var planned, done []string
	for _, finding := range preview.Sample {
		planned = append(planned, finding.Reason+" "+finding.Object.Name)
	}
	assert.Equal(t, []string{"Created new", "Updated c0", "Pruned c1"}, planned)

	sb.Patch(t, track, "spec: {dryRun: false}")

	sb.AwaitReady(t, track)
	assert.Nil(t, track.Status.Preview)
	for _, write := range f.objectWrites(recording) {
		done = append(done, fmt.Sprint(write.Verb, " ", write.Code, " ", write.Name))
	}
	assert.ElementsMatch(t, []string{"patch 201 new", "patch 200 c0", "delete 200 c1"}, done)
}

func TestADryRunOfANewTrackSeesThroughItsOwnNamespacesAndCRDs(t *testing.T) {
	f := parallel(t)
	group, inner := f.ns+".example.com", f.ns+"-inner"
	f.repo.Commit(files{
		"ns.yaml": namespace(inner), "c.yaml": withMetadata(configMap("c", "1"), "namespace: "+inner),
		"crd.yaml": crd(group, "Namespaced", ""), "w.yaml": widget(group + "/v1"),
	})
	recording := sb.Record(t)

	track := f.clusterTrack(spec{DryRun: true})

	sb.AwaitReady(t, track)
	assert.EqualValues(t, 4, track.Status.Preview.Create)
	assert.Zero(t, track.Status.ObjectsApplied)
	assert.Empty(t, recording.Operator(t).Writes().Named(inner, "widgets."+group))
}
