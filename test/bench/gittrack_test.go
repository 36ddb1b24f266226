//go:build bench

package bench

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/apply"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/manifest"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/test/gitserver"
	"github.com/tenure-operator/tenure/test/sandbox"
)

var (
	manifests = flag.String("manifests", "", "A folder of manifests for TestFolder, such as manifests/ of kube-prometheus.")

	withTracks = sandbox.Options{Types: runtime.SchemeBuilder{gittrackv1.AddToScheme}}
	bareTrack  = (&gittrackv1.ClusterGitTrack{Name: "bare"}).Ref()
)

func TestGitTrack(t *testing.T) {
	count := scaled(2000)
	all := func(namespace string) []client.Object {
		return times(count, func(i int) client.Object { return configMap(namespace, i, nil) })
	}
	compare(t, scenario{
		Sandbox: withTracks,
		Bare: func(r *run) {
			requests := r.Applies(bareTrack, all(r.Namespace(r.T))...)
			r.Baseline(func() { r.Send(requests) })
		},
		Operator: func(r *run) {
			namespace, repo := r.Namespace(r.T), gitserver.New(r.T).Create("bench")
			repo.Commit(r.filesOf(all(namespace)...))
			track := &gittrackv1.GitTrack{Namespace: namespace, Name: "bench", Spec: trackSpec(repo)}
			r.Measure(fmt.Sprintf("First sync of %d files", count), target{Ratio: 1.5}, func() { r.sync(track) })

			changed := configMap(namespace, 0, map[string]string{"changed": "true"})
			commit := repo.Commit(r.filesOf(changed))
			r.Measure("One of those files changes", target{Ratio: 0.25, Requests: 10}, func() { r.runTrack(track) })
			require.Equal(r.T, commit, track.Status.AppliedCommit)

			deleted := configMap(namespace, count/2, nil)
			r.Get(r.T, deleted)
			uid := deleted.UID
			r.Measure("A synced object is deleted by hand", target{Within: time.Second}, func() {
				r.Delete(r.T, deleted)
				r.AwaitObject(deleted, func() bool { return deleted.UID != uid })
			})

			edited := configMap(namespace, count-1, nil)
			r.Measure("A synced object is edited by hand", target{Within: time.Second}, func() {
				r.Patch(r.T, edited, "data: {payload: edited}")
				version := edited.ResourceVersion
				r.AwaitObject(edited, func() bool { return objects.Newer(edited.ResourceVersion, version) })
			})
			require.Equal(r.T, payload, edited.Data["payload"])

			commit = repo.Commit(r.filesOf(times(count, func(i int) client.Object { return configMap(namespace, i, map[string]string{"release": "2"}) })...))
			r.Measure("All of those files change", target{Requests: count + 10}, func() { r.runTrack(track) })
			require.Equal(r.T, commit, track.Status.AppliedCommit)
		},
	})
}

// TestFolder syncs real manifests, which are not part of this repository.
func TestFolder(t *testing.T) {
	if *manifests == "" {
		t.Skip("It needs -manifests FOLDER.")
	}
	read, err := manifest.ReadDir(t.Context(), *manifests, manifest.Options{})
	require.NoError(t, err)
	require.Empty(t, read.Failures)

	compare(t, scenario{
		Sandbox: withTracks,
		Bare: func(r *run) {
			stages := r.stagesOf(read.Documents)
			r.Baseline(func() { r.Send(stages...) })
		},
		Operator: func(r *run) {
			repo := gitserver.New(r.T).Create("bench")
			repo.Commit(r.filesIn(os.DirFS(*manifests)))
			track := &gittrackv1.ClusterGitTrack{Name: "bench", Spec: trackSpec(repo)}
			track.Spec.TargetNamespace = metav1.NamespaceDefault
			r.Measure(fmt.Sprintf("First sync of a folder of %d objects", len(read.Documents)), target{Ratio: 1.5}, func() { r.sync(track) })

			// The run annotation has every object judged again, and a restart with nothing remembered.
			recording := r.Record(r.T)
			r.runTrack(track)
			r.Manager.Restart(r.T)
			r.runTrack(track)
			require.EqualValues(r.T, len(read.Documents), track.Status.ObjectsInSync)
			atRest := recording.Operator(r.T).Where(func(request sandbox.Request) bool { return request.As != "" })
			assert.Empty(r.T, atRest.Writes())
			r.T.Logf("A run and a restart: %d lists, %d gets and %d dry runs", len(atRest.Verb("list")), len(atRest.Verb("get")), len(atRest.Verb("patch")))
		},
	})
}

// trackSpec does not poll, so that no listing falls into a measurement.
func trackSpec(repo *gitserver.Repository) gittrackv1.GitTrackSpec {
	return gittrackv1.GitTrackSpec{Repository: repo.HTTPURL(), Interval: "0s"}
}

func (r *run) sync(track gittrackv1.Track) {
	r.T.Helper()
	r.Create(r.T, track)
	r.AwaitObject(track, func() bool {
		require.Empty(r.T, track.TrackStatus().Failures)
		return meta.IsStatusConditionTrue(track.SharedStatus().Conditions, shared.ConditionReady)
	})
}

func (r *run) runTrack(track gittrackv1.Track) {
	r.T.Helper()
	value := strconv.FormatInt(time.Now().UnixNano(), 36)
	r.Patch(r.T, track, fmt.Sprintf("metadata: {annotations: {%s: %q}}", shared.RunAnnotation, value))
	r.AwaitObject(track, func() bool { return track.SharedStatus().LastHandledRun == value })
}

func (r *run) filesOf(declared ...client.Object) gitserver.Files {
	r.T.Helper()
	files := gitserver.Files{}
	for _, object := range declared {
		files[object.GetName()+".yaml"] = r.yamlOf(object)
	}
	return files
}

func (r *run) yamlOf(object client.Object) string {
	r.T.Helper()
	text, err := yaml.Marshal(object)
	require.NoError(r.T, err)
	return string(text)
}

func (r *run) filesIn(folder fs.FS) gitserver.Files {
	r.T.Helper()
	files := gitserver.Files{}
	require.NoError(r.T, fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(folder, path)
		files[path] = string(text)
		return err
	}))
	return files
}

// stagesOf orders the bare client's applies no more than it must: definitions, the rest, and what intercepts requests.
func (r *run) stagesOf(documents []manifest.Document) [][]request {
	r.T.Helper()
	stages := make([][]request, 3)
	for _, document := range documents {
		object := &unstructured.Unstructured{}
		require.NoError(r.T, object.UnmarshalJSON(document.JSON))
		if namespaced, _ := r.Client.IsObjectNamespaced(object); namespaced && object.GetNamespace() == "" {
			object.SetNamespace(metav1.NamespaceDefault)
		}
		stage := 1
		if gvk := object.GroupVersionKind(); gvk == kinds.Namespace || gvk == kinds.CRD {
			stage = 0
		} else if apply.GoesLast(gvk.GroupKind()) {
			stage = 2
		}
		stages[stage] = append(stages[stage], r.Applies(bareTrack, object)...)
	}
	return stages
}
