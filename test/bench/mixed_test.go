//go:build bench

package bench

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/test/gitserver"
	"github.com/tenure-operator/tenure/test/sandbox"
)

// appKinds are the objects of a small application. Each takes its name and a text of some length.
var appKinds = []string{
	`{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {text: %s}}`,
	`{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: {text: %s}}`,
	`{apiVersion: v1, kind: ServiceAccount, metadata: {name: %s, annotations: {note: %.40s}}}`,
	`{apiVersion: v1, kind: Service, metadata: {name: %s}, spec: {clusterIP: None, selector: {app: %.40s}, ports: [{port: 80}]}}`,
	`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: %s}, rules: [{apiGroups: [""], resources: [pods], resourceNames: [%.40s], verbs: [get]}]}`,
	`{apiVersion: apps/v1, kind: Deployment, metadata: {name: %[1]s}, spec: {replicas: 2, selector: {matchLabels: {app: %[1]s}}, template: {
		metadata: {labels: {app: %[1]s}}, spec: {containers: [{name: web, image: example.com/web, env: [{name: NOTE, value: %.200[2]s}]}]}}}}`,
}

// app returns one object of each of appKinds, with texts from 64 bytes to 16 KiB.
func (r *run) app(namespace string, number int) []client.Object {
	r.T.Helper()
	sizes := rand.New(rand.NewPCG(1, uint64(number)))
	return times(len(appKinds), func(i int) client.Object {
		object := &unstructured.Unstructured{}
		text := fmt.Sprintf(appKinds[i], fmt.Sprintf("app-%d-%d", number, i), strings.Repeat("x", 64<<sizes.IntN(9)))
		require.NoError(r.T, yaml.Unmarshal([]byte(text), object))
		object.SetNamespace(namespace)
		return object
	})
}

func (r *run) apps(count int) []client.Object {
	r.T.Helper()
	namespace := r.Namespace(r.T)
	var all []client.Object
	for i := range count {
		all = append(all, r.app(namespace, i)...)
	}
	return all
}

func TestGitTrackOfMixedKinds(t *testing.T) {
	count := scaled(300)
	compare(t, scenario{
		Sandbox: withTracks,
		Bare: func(r *run) {
			requests := r.Applies(bareTrack, r.apps(count)...)
			r.Baseline(func() { r.Send(requests) })
		},
		Operator: func(r *run) {
			all, repo := r.apps(count), gitserver.New(r.T).Create("bench")
			repo.Commit(r.filesOf(all...))
			track := &gittrackv1.GitTrack{Namespace: all[0].GetNamespace(), Name: "bench", Spec: trackSpec(repo)}
			r.Measure(fmt.Sprintf("First sync of %d files of mixed kinds and sizes", len(all)), target{Ratio: 1.5}, func() { r.sync(track) })
		},
	})
}

// smallTracks gives each app a folder of one repository, and returns a track for each.
func (r *run) smallTracks(count int, interval string) []client.Object {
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
	return tracks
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
		tracks := r.smallTracks(count, "0s")
		r.Measure(fmt.Sprintf("%d tracks of %d objects, from creating them", count, len(appKinds)), target{}, func() {
			r.Seed(tracks...)
			r.awaitTracks(tracks, isReady)
		})
	}})
}

// TestRest measures no time, so it can run beside other work.
func TestRest(t *testing.T) {
	count, rest := scaled(50), time.Duration(scaled(60))*time.Second
	compare(t, scenario{Sandbox: withTracks, Operator: func(r *run) {
		tracks := r.smallTracks(count, "20s")
		r.Seed(tracks...)
		r.awaitTracks(tracks, isReady)

		requests := r.measure(sample{name: fmt.Sprintf("A restart and %s at rest, with %d tracks", rest, count)}, func() {
			r.Manager.Restart(r.T)
			time.Sleep(rest)
		})
		assert.Empty(r.T, requests.Writes())
		assert.Empty(r.T, requests.Verb("get").Where(func(request sandbox.Request) bool { return request.Name != "" }))
		assert.GreaterOrEqual(r.T, r.Manager.Metric(r.T, "controller_runtime_reconcile_total", `controller="gittrack"`), float64(count))
	}})
}
