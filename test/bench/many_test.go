//go:build bench

package bench

import (
	"context"
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/test/gitserver"
)

// smallTracks gives each app a folder of one repository, and returns a track for each.
func (r *run) smallTracks(count int, interval string) ([]client.Object, *gitserver.Repository) {
	r.T.Helper()
	namespace, repo, files := r.Namespace(r.T), gitserver.New(r.T).Create("bench"), gitserver.Files{}
	tracks := times(count, func(i int) client.Object {
		track := &gittrackv1.GitTrack{ObjectMeta: numbered(namespace, i, nil), Spec: trackSpec(repo)}
		track.Spec.SubPath, track.Spec.Interval = track.Name, interval
		for name, text := range r.filesOf(r.app(namespace, i)...) {
			files[track.Name+"/"+name] = text
		}
		return track
	})
	repo.Commit(files)
	return tracks, repo
}

func (r *run) awaitTracks(tracks []client.Object, done func(*gittrackv1.GitTrack) bool) {
	r.T.Helper()
	ctx, cancel := context.WithTimeout(r.T.Context(), patience)
	defer cancel()
	finished := map[string]bool{}
	// The server closes a watch that falls behind. A new one starts with every track as it is.
	for {
		watcher, err := r.Client.Watch(ctx, &gittrackv1.GitTrackList{}, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}})
		require.NoError(r.T, err, "%d of %d tracks are done", len(finished), len(tracks))
		for event := range watcher.ResultChan() {
			if track, ok := event.Object.(*gittrackv1.GitTrack); ok && done(track) {
				if finished[track.Name] = true; len(finished) == len(tracks) {
					watcher.Stop()
					return
				}
			}
		}
	}
}

func isReady(track *gittrackv1.GitTrack) bool {
	return meta.IsStatusConditionTrue(track.Status.Conditions, shared.ConditionReady)
}

func TestManyGitTracks(t *testing.T) {
	count := scaled(50)
	compare(t, scenario{Sandbox: withTracks, Operator: func(r *run) {
		tracks, repo := r.smallTracks(count, "0s")
		r.Measure(fmt.Sprintf("%d tracks of %d objects, from creating them", count, len(appKinds)), target{}, func() {
			r.Seed(tracks...)
			r.awaitTracks(tracks, isReady)
		})

		// Each track must then read every other's folder, in case the object has only moved.
		var renames []gitserver.Change
		for i, track := range tracks {
			old := r.app(track.GetNamespace(), i)[0]
			renamed := configMap(track.GetNamespace(), i, nil)
			renames = append(renames, gitserver.Remove(track.GetName()+"/"+old.GetName()+".yaml"),
				gitserver.Files{track.GetName() + "/renamed.yaml": r.yamlOf(renamed)})
		}
		commit := repo.Commit(renames...)
		requests := r.Measure("One commit renames an object of each", target{}, func() {
			r.runTrack(tracks[0].(gittrackv1.Track))
			r.awaitTracks(tracks, func(track *gittrackv1.GitTrack) bool { return isReady(track) && track.Status.AppliedCommit == commit })
		})
		require.Len(r.T, requests.Verb("delete"), count)
	}})
}

func TestSmallTrackBesideAHugeOne(t *testing.T) {
	count := scaled(2000)
	compare(t, scenario{Sandbox: withTracks, Operator: func(r *run) {
		tracks, smallRepo := r.smallTracks(1, "0s")
		small := tracks[0].(gittrackv1.Track)
		r.sync(small)
		namespace, repo := r.Namespace(r.T), gitserver.New(r.T).Create("huge")
		repo.Commit(r.filesOf(times(count, func(i int) client.Object { return configMap(namespace, i, nil) })...))
		huge := &gittrackv1.GitTrack{Namespace: namespace, Name: "huge", Spec: trackSpec(repo)}
		r.Create(r.T, huge)

		// The huge one fetches, parses and applies, so the small one commits throughout, and the slowest counts.
		var slowest time.Duration
		for i := 0; !isReady(huge); i++ {
			smallRepo.Commit(gitserver.Files{small.GetName() + "/added.yaml": r.yamlOf(configMap(small.GetNamespace(), 0, map[string]string{"turn": strconv.Itoa(i)}))})
			began := time.Now()
			r.runTrack(small)
			slowest = max(slowest, time.Since(began))
			r.Get(r.T, huge)
		}
		r.samples = append(r.samples, sample{
			name:   fmt.Sprintf("The slowest commit of a small track beside a first sync of %d files", count),
			target: target{Within: time.Second}, took: slowest, peakMiB: r.Manager.PeakMiB(r.T),
		})
	}})
}
