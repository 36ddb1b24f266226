package gittrack_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/test/gitserver"
	"github.com/tenure-operator/tenure/test/sandbox"
)

const (
	annotationMode = gittrackv1.OwnershipAnnotation
	referenceMode  = gittrackv1.OwnershipOwnerReference
)

// deleteAndCollect deletes a track, and returns once the garbage collector has dealt with its dependents.
func (f *fixture) deleteAndCollect(track gittrackv1.Track, propagation metav1.DeletionPropagation) {
	f.t.Helper()
	canary := f.configMap("canary")
	canary.OwnerReferences = []metav1.OwnerReference{{APIVersion: gittrackv1.GroupVersion.String(), Kind: track.Ref().Kind, Name: track.GetName(), UID: track.GetUID()}}
	sb.Create(f.t, canary)
	sb.Delete(f.t, track, client.PropagationPolicy(propagation))
	sb.AwaitGone(f.t, track)
	if propagation == metav1.DeletePropagationOrphan {
		require.NoError(f.t, client.IgnoreNotFound(sb.Client.Delete(f.t.Context(), canary)))
	}
	sb.AwaitGone(f.t, canary)
}

func TestWhatDeletingATrackTakes(t *testing.T) {
	for _, mode := range []gittrackv1.OwnershipMode{annotationMode, referenceMode} {
		for _, propagation := range []metav1.DeletionPropagation{metav1.DeletePropagationBackground, metav1.DeletePropagationForeground, metav1.DeletePropagationOrphan} {
			t.Run(fmt.Sprint(mode, " ", propagation), func(t *testing.T) {
				f := parallel(t, configMaps("app", 2), files{"kept.yaml": withMetadata(configMap("kept", "1"), keep), "pvc.yaml": claim("data", "ReadWriteOnce")})
				track, volume := f.synced(spec{OwnershipMode: mode}), f.object("v1", "PersistentVolumeClaim", "data")
				want, volumeUID := f.configMaps(), f.uid(volume)
				keptByHand := f.configMap("c1")
				sb.Patch(t, keptByHand, "metadata: {"+keep+"}")
				sb.Await(t, keptByHand, func() bool { return len(keptByHand.OwnerReferences) == 0 })

				f.deleteAndCollect(track, propagation)

				if mode == referenceMode && propagation != metav1.DeletePropagationOrphan {
					sb.AwaitGone(t, f.configMap("c0"))
					delete(want, "c0")
				}
				assert.Equal(t, want, f.configMaps())
				assert.Equal(t, volumeUID, f.uid(volume))
			})
		}
	}
}

func TestWhatDeletingTenuresCRDTakes(t *testing.T) {
	t.Parallel()
	own := sandbox.New(options)
	t.Cleanup(func() { require.NoError(t, own.Stop()) })
	require.NoError(t, own.Start(t.Context()))
	repo := gitserver.New(t).Create("app")
	repo.Commit(configMaps("app", 1), files{"kept.yaml": withMetadata(configMap("kept", "1"), keep), "pvc.yaml": claim("data", "ReadWriteOnce")})
	var survivors []client.Object
	var collected client.Object
	for _, mode := range []gittrackv1.OwnershipMode{annotationMode, referenceMode} {
		f := &fixture{t: t, ns: own.Namespace(t)}
		track := &gittrackv1.GitTrack{Namespace: f.ns, Name: "track", Spec: spec{Repository: repo.HTTPURL(), OwnershipMode: mode}}
		require.NoError(t, own.Client.Create(t.Context(), track))
		own.AwaitReady(t, track)
		survivors = append(survivors, f.configMap("kept"), f.object("v1", "PersistentVolumeClaim", "data"))
		if collected = f.configMap("c0"); mode == annotationMode {
			survivors = append(survivors, collected)
		}
	}
	for _, obj := range survivors {
		own.Get(t, obj)
	}

	own.Kubectl(t, "delete", "crd", "gittracks.gittrack.tenure.dev", "clustergittracks.gittrack.tenure.dev")

	own.AwaitGone(t, collected)
	for _, obj := range survivors {
		uid := obj.GetUID()
		own.Get(t, obj)
		assert.Equal(t, uid, obj.GetUID())
		assert.Nil(t, obj.GetDeletionTimestamp())
	}
}

func (f *fixture) referenced() (names []string) {
	f.t.Helper()
	var list corev1.ConfigMapList
	require.NoError(f.t, sb.Client.List(f.t.Context(), &list, client.InNamespace(f.ns)))
	for _, obj := range list.Items {
		if len(obj.OwnerReferences) > 0 {
			names = append(names, obj.Name)
		}
	}
	return names
}

func (f *fixture) awaitObserved(track gittrackv1.Track) {
	f.t.Helper()
	sb.Await(f.t, track, func() bool { return track.SharedStatus().ObservedGeneration == track.GetGeneration() })
}

func TestTheModeSwitchesBothWaysWhileGitIsDown(t *testing.T) {
	f := parallel(t, configMaps("app", 3))
	track := f.synced(spec{Prune: new(false)})
	f.push(track, gitserver.Remove("app/c2.yaml"))
	before := f.configMaps()
	f.repo.SetFault(gitserver.ServerError)

	sb.Patch(t, track, "spec: {ownershipMode: OwnerReference}")
	f.awaitObserved(track)
	assert.Equal(t, []string{"c0", "c1", "c2"}, f.referenced())

	sb.Patch(t, track, "spec: {ownershipMode: Annotation, suspend: true}")
	f.awaitObserved(track)
	assert.Empty(t, f.referenced())
	assert.Empty(t, track.Finalizers)

	f.deleteAndCollect(track, metav1.DeletePropagationBackground)
	assert.Equal(t, before, f.configMaps())
}

func TestASwitchIsNotClaimedNorOvertakenUntilTheReferencesAreGone(t *testing.T) {
	f := parallel(t, configMaps("app", 3))
	account := sb.ServiceAccount(t, f.ns, "deployer", sandbox.Rule("get,list", "", "configmaps"))
	revoke := account.Grant(t, f.ns, sandbox.Rule("*", "", "configmaps"))
	track := f.synced(spec{OwnershipMode: referenceMode, ServiceAccountName: "deployer"})
	before := f.configMaps()
	revoke()

	sb.Patch(t, track, "spec: {ownershipMode: Annotation}")

	sb.Await(t, track, func() bool { return ready(track).Reason == gittrackv1.ReasonModeNotSwitched })
	assert.Less(t, track.Status.ObservedGeneration, track.Generation)

	sb.Delete(t, track)
	f.repo.Commit(files{"late.yaml": configMap("late", "1")})
	account.Grant(t, f.ns, sandbox.Rule("*", "", "configmaps"))

	sb.AwaitGone(t, track)
	assert.Empty(t, f.referenced())
	assert.Equal(t, before, f.configMaps(), "a track that is being deleted applies nothing")
}

func TestAnUnmanagedObjectIsAdoptedWithAnEvent(t *testing.T) {
	f := parallel(t, configMaps("app", 1))
	existing := f.configMap("c0")
	sb.Create(t, existing)

	f.synced(spec{})

	assert.Equal(t, existing.UID, f.uid(f.configMap("c0")))
	assert.Equal(t, "1", f.value("c0"))
	f.awaitEvent("Adopted", "c0")
}

func TestAnotherToolsObjectIsAConflictUntilAdopted(t *testing.T) {
	for tool, test := range map[string]struct {
		manager             string
		labels, annotations map[string]string
	}{
		"Flux":    {"kustomize-controller", map[string]string{"kustomize.toolkit.fluxcd.io/name": "apps", "kustomize.toolkit.fluxcd.io/namespace": "flux-system"}, nil},
		"Argo CD": {"argocd-controller", nil, map[string]string{"argocd.argoproj.io/tracking-id": "apps:/ConfigMap:x/c0"}},
		"Helm":    {"helm", map[string]string{"app.kubernetes.io/managed-by": "Helm"}, map[string]string{"meta.helm.sh/release-name": "apps"}},
	} {
		t.Run(tool, func(t *testing.T) {
			f := parallel(t, configMaps("app", 1))
			theirs := f.configMap("c0")
			theirs.Labels, theirs.Annotations, theirs.Data = test.labels, test.annotations, map[string]string{"value": "theirs", "old": "x"}
			require.NoError(t, sb.Client.Create(t.Context(), theirs, client.FieldOwner(test.manager)))
			track := f.track("track", spec{})

			assert.Contains(t, f.awaitProblem(track, shared.ReasonConflict), tool)
			assert.Equal(t, "theirs", f.value("c0"))

			sb.Patch(t, track, "spec: {adopt: true}")

			sb.AwaitReady(t, track)
			ours := f.configMap("c0")
			assert.Equal(t, theirs.UID, f.uid(ours))
			assert.Equal(t, map[string]string{"value": "1"}, ours.Data)
			// Flux prunes only what still has its labels.
			assert.Len(t, ours.Labels, 1)
			for mark := range test.annotations {
				assert.NotContains(t, ours.Annotations, mark)
			}
		})
	}
}

func TestTheFirstOfTwoClaimantsKeepsTheObject(t *testing.T) {
	f := parallel(t, files{"a/c.yaml": configMap("c", "a"), "b/c.yaml": configMap("c", "b"), "b/own.yaml": configMap("own", "b")})
	first := f.track("a", spec{SubPath: "a"})
	sb.AwaitReady(t, first)
	recording := sb.Record(t)

	second := f.track("b", spec{SubPath: "b", Adopt: true})

	assert.Contains(t, f.awaitProblem(second, shared.ReasonConflict), first.Ref().String())
	f.push(second, gitserver.Remove("b/c.yaml"))
	f.requireReason(second, gittrackv1.ReasonSynced)
	assert.Equal(t, "a", f.value("c"))
	assert.Empty(t, f.objectWrites(recording).Named("c"))
}

func TestAVanishedTracksObjectsAreAdopted(t *testing.T) {
	f := parallel(t, configMaps("app", 2))
	first := f.synced(spec{})
	before, second := f.configMaps(), f.track("second", spec{})
	f.awaitProblem(second, shared.ReasonConflict)

	sb.Delete(t, first)

	sb.AwaitReady(t, second)
	assert.Equal(t, before, f.configMaps())
}

func TestCopiedMarksMeanNothing(t *testing.T) {
	f := parallel(t, configMaps("app", 3))
	track, parent, child := f.synced(spec{OwnershipMode: referenceMode}), f.configMap("c0"), f.configMap("child")
	sb.Get(t, parent)
	child.Labels, child.Annotations = parent.Labels, parent.Annotations
	sb.Create(t, child)
	version := child.ResourceVersion

	f.push(track, gitserver.Remove("app/c0.yaml"))

	f.requireReason(track, gittrackv1.ReasonSynced)
	sb.AwaitGone(t, parent)
	sb.Get(t, child)
	assert.Equal(t, version, child.ResourceVersion)
}
