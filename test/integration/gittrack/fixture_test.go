// Package gittrack_test runs tracks against real git servers and a real control plane.
package gittrack_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/ownership"
	"github.com/tenure-operator/tenure/test/gitserver"
	"github.com/tenure-operator/tenure/test/sandbox"
)

var (
	options = sandbox.Options{Audit: true, Types: runtime.SchemeBuilder{gittrackv1.AddToScheme}}
	sb      = sandbox.New(options)
)

func TestMain(m *testing.M) { sb.Main(m) }

type (
	files = gitserver.Files
	spec  = gittrackv1.GitTrackSpec
)

// fixture is a namespace and a repository for one test.
type fixture struct {
	t      *testing.T
	ns     string
	server *gitserver.Server
	repo   *gitserver.Repository
}

// parallel starts a test that leaves the manager running.
func parallel(t *testing.T, first ...gitserver.Change) *fixture {
	t.Helper()
	t.Parallel()
	return serial(t, first...)
}

func serial(t *testing.T, first ...gitserver.Change) *fixture {
	t.Helper()
	f := &fixture{t: t, ns: sb.Namespace(t), server: gitserver.New(t)}
	// Tracks tell repositories apart by host and path, whatever the port.
	f.repo = f.server.Create(f.ns)
	if len(first) > 0 {
		f.repo.Commit(first...)
	}
	return f
}

// complete points a spec at the repository. With no interval, a track moves only when the test says so.
func (f *fixture) complete(s spec) spec {
	if s.Repository == "" {
		s.Repository = f.repo.HTTPURL()
	}
	if s.Interval == "" {
		s.Interval = "0s"
	}
	return s
}

func (f *fixture) track(name string, s spec) *gittrackv1.GitTrack {
	f.t.Helper()
	track := &gittrackv1.GitTrack{Namespace: f.ns, Name: name, Spec: f.complete(s)}
	sb.Create(f.t, track)
	return track
}

func (f *fixture) clusterTrack(s spec) *gittrackv1.ClusterGitTrack {
	f.t.Helper()
	s.TargetNamespace = f.ns
	track := &gittrackv1.ClusterGitTrack{Name: f.ns, Spec: f.complete(s)}
	sb.Create(f.t, track)
	return track
}

// synced makes a track, and waits until it is ready.
func (f *fixture) synced(s spec) *gittrackv1.GitTrack {
	f.t.Helper()
	track := f.track("track", s)
	sb.AwaitReady(f.t, track)
	return track
}

// push commits, and returns once the track has acted on the commit.
func (f *fixture) push(track gittrackv1.Track, changes ...gitserver.Change) string {
	f.t.Helper()
	commit := f.repo.Commit(changes...)
	sb.Run(f.t, track)
	return commit
}

func (f *fixture) awaitProblem(track gittrackv1.Track, reason string) string {
	f.t.Helper()
	return sb.AwaitCondition(f.t, track, shared.ConditionReady, metav1.ConditionFalse, reason).Message
}

func (f *fixture) approve(track gittrackv1.Track) {
	f.t.Helper()
	f.awaitProblem(track, shared.ReasonHeld)
	sb.Patch(f.t, track, fmt.Sprintf("metadata: {annotations: {%s: %q}}", shared.ApproveAnnotation, track.TrackStatus().Held.Digest))
}

// requireReason checks the verdict of the pass that has just ended.
func (f *fixture) requireReason(track gittrackv1.Track, reason string) {
	f.t.Helper()
	require.Equal(f.t, reason, ready(track).Reason, ready(track).Message)
}

func ready(track gittrackv1.Track) *metav1.Condition {
	return cmp.Or(meta.FindStatusCondition(track.SharedStatus().Conditions, shared.ConditionReady), &metav1.Condition{})
}

func (f *fixture) configMap(name string) *corev1.ConfigMap {
	return &corev1.ConfigMap{Namespace: f.ns, Name: name}
}

// object addresses an object in the namespace, which a cluster-scoped kind ignores.
func (f *fixture) object(apiVersion, kind, name string) *unstructured.Unstructured {
	obj := &unstructured.Unstructured{Object: map[string]any{"apiVersion": apiVersion, "kind": kind}}
	obj.SetNamespace(f.ns)
	obj.SetName(name)
	return obj
}

// uid returns the UID of an object that must exist and not be on its way out.
func (f *fixture) uid(obj client.Object) types.UID {
	f.t.Helper()
	sb.Get(f.t, obj)
	require.Nil(f.t, obj.GetDeletionTimestamp())
	return obj.GetUID()
}

func (f *fixture) value(name string) string {
	f.t.Helper()
	obj := f.configMap(name)
	sb.Get(f.t, obj)
	return obj.Data["value"]
}

func (f *fixture) awaitValue(name, value string) {
	f.t.Helper()
	obj := f.configMap(name)
	sb.Await(f.t, obj, func() bool { return obj.Data["value"] == value })
}

func (f *fixture) awaitOwner(obj *unstructured.Unstructured, track gittrackv1.Track) {
	f.t.Helper()
	sb.Await(f.t, obj, func() bool {
		owner, _ := ownership.Of(obj)
		return owner == track.Ref()
	})
}

// configMaps returns the UIDs, by name, of the ConfigMaps in the namespace that the control plane did not make.
func (f *fixture) configMaps() map[string]types.UID {
	f.t.Helper()
	var list corev1.ConfigMapList
	require.NoError(f.t, sb.Client.List(f.t.Context(), &list, client.InNamespace(f.ns)))
	uids := map[string]types.UID{}
	for _, obj := range list.Items {
		if obj.Name != "kube-root-ca.crt" {
			uids[obj.Name] = obj.UID
		}
	}
	return uids
}

func (f *fixture) awaitEvent(reason string, words ...string) {
	f.t.Helper()
	sandbox.Eventually(f.t, func(c *assert.CollectT) {
		var list corev1.EventList
		require.NoError(c, sb.Client.List(f.t.Context(), &list, client.InNamespace(f.ns)))
		assert.True(c, slices.ContainsFunc(list.Items, func(event corev1.Event) bool {
			return event.Reason == reason && !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(event.Message, word) })
		}))
	})
}

// objectWrites returns the operator's writes in the namespace, but not those to tracks and events.
func (f *fixture) objectWrites(recording *sandbox.Recording) sandbox.Requests {
	f.t.Helper()
	return recording.Operator(f.t).In(f.ns).Writes().Where(func(r sandbox.Request) bool {
		return r.Resource != "events" && !strings.HasPrefix(r.Resource, "gittracks")
	})
}

func configMap(name, value string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: %s\ndata:\n  value: %q\n", name, value)
}

// configMaps returns the files folder/c0.yaml and so on, each with a ConfigMap of the same name.
func configMaps(folder string, n int) files {
	all := files{}
	for i := range n {
		all[fmt.Sprintf("%s/c%d.yaml", folder, i)] = configMap(fmt.Sprintf("c%d", i), "1")
	}
	return all
}

// withMetadata adds a line to the metadata of a manifest that has it in block style.
func withMetadata(manifest, line string) string {
	return strings.Replace(manifest, "metadata:\n", "metadata:\n  "+line+"\n", 1)
}

func workload(kind, name, fields string) string {
	return fmt.Sprintf(`apiVersion: apps/v1
kind: %s
metadata:
  name: %s
spec:
  %s
  selector: {matchLabels: {app: %[2]s}}
  template:
    metadata: {labels: {app: %[2]s}}
    spec:
      containers:
      - {name: main, image: example.com/app:1, ports: [{containerPort: 80}], resources: {requests: {cpu: 0.5}}}
`, kind, name, fields)
}

func claim(name, mode string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata:\n  name: %s\nspec: {accessModes: [%s], resources: {requests: {storage: 1Gi}}}\n", name, mode)
}

const recreate = "annotations: {" + shared.UpdateStrategyAnnotation + ": recreate}"
