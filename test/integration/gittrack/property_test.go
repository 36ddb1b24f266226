package gittrack_test

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"pgregory.net/rapid"
	"sigs.k8s.io/controller-runtime/pkg/client"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/ownership"
	"github.com/tenure-operator/tenure/test/gitserver"
	"github.com/tenure-operator/tenure/test/sandbox"
)

var (
	histories = flag.Int("histories", 2, "How many random histories the property test plays.")
	firstSeed = flag.Int("seed", 1, "The seed of the first history.")
)

var folders = []string{"a", "b"}

// step is one thing that happens to a world. Nothing waits for the operator but "settle".
type step struct {
	Kind, Name, Folder string
	Value              int
}

var steps = rapid.SliceOfN(rapid.Custom(func(t *rapid.T) step {
	return step{
		Kind: rapid.SampledFrom([]string{
			"put", "remove", "run", "edit", "delete", "put", "remove", "run", "settle", "break", "stranger", "mode", "wipe", "crash",
		}).Draw(t, "kind"),
		Name:   fmt.Sprint("c", rapid.IntRange(0, 7).Draw(t, "name")),
		Folder: rapid.SampledFrom(folders).Draw(t, "folder"),
		Value:  rapid.IntRange(0, 99).Draw(t, "value"),
	}
}), 30, 40)

// world is two tracks on one repository, and a model of what must become of their objects.
type world struct {
	*fixture

	tracks map[string]*gittrackv1.GitTrack
	// git holds the last "put" of each object that the latest commit declares.
	git map[string]step
	// broken names an object whose file has a typo.
	broken string
	// deletable are the objects that some commit has lacked since the world last settled.
	deletable sets.Set[string]
	strangers map[string]types.UID
	recording *sandbox.Recording
}

// A history takes seconds, so each is drawn from its own seed and none is shrunk.
func TestAnyHistoryEndsEqualToGitWithNothingElseDeleted(t *testing.T) {
	// A killed leader would keep its lease for many seconds.
	sb.Manager.Restart(t, "--leader-elect=false")
	for seed := *firstSeed; seed < *firstSeed+*histories; seed++ {
		w := &world{fixture: serial(t), git: map[string]step{}, deletable: sets.New[string](), strangers: map[string]types.UID{}, recording: sb.Record(t)}
		for i := range 6 {
			name := fmt.Sprint("c", i)
			w.git[name] = step{Name: name, Folder: folders[i%2]}
		}
		w.commit()
		w.tracks = map[string]*gittrackv1.GitTrack{"a": w.track("a", spec{SubPath: "a"})}
		// With credentials of its own, b hears of a commit at another time than a.
		w.key(w.server.HTTPSSecret())
		w.tracks["b"] = w.track("b", spec{SubPath: "b", Repository: w.repo.HTTPSURL(), DeployKey: &gittrackv1.DeployKey{SecretName: "key"}})
		w.settle()

		history := steps.Example(seed)
		t.Logf("Seed %d: %v", seed, history)
		for i, next := range history {
			w.play(i, next)
		}
		w.settle()
		for _, track := range w.tracks {
			sb.Delete(t, track)
		}
	}
}

func (w *world) play(i int, s step) {
	track, ctx := w.tracks[s.Folder], w.t.Context()
	switch s.Kind {
	case "put": // It may be in the other folder, so this also moves.
		w.git[s.Name] = s
		w.commit()
	case "remove":
		delete(w.git, s.Name)
		w.deletable.Insert(s.Name)
		w.commit()
	case "wipe":
		for name, put := range w.git {
			if put.Folder == s.Folder {
				delete(w.git, name)
				w.deletable.Insert(name)
			}
		}
		w.commit()
	case "break":
		w.broken = s.Name
		w.commit()
	case "run":
		sb.Patch(w.t, track, fmt.Sprintf("metadata: {annotations: {%s: step-%d}}", shared.RunAnnotation, i))
	case "mode":
		sb.Patch(w.t, track, "spec: {ownershipMode: "+string([]gittrackv1.OwnershipMode{annotationMode, referenceMode}[s.Value%2])+"}")
	case "edit":
		require.NoError(w.t, client.IgnoreNotFound(sb.TryPatch(w.t, w.configMap(s.Name), "data: {value: edited}")))
	case "delete":
		require.NoError(w.t, client.IgnoreNotFound(sb.Client.Delete(ctx, w.configMap(s.Name))))
	case "stranger": // It has the marks of a track's object, if that exists.
		original, stranger := w.configMap(s.Name), w.configMap(fmt.Sprint("stranger-", i))
		require.NoError(w.t, client.IgnoreNotFound(sb.Client.Get(ctx, client.ObjectKeyFromObject(original), original)))
		stranger.Labels, stranger.Annotations = original.Labels, original.Annotations
		sb.Create(w.t, stranger)
		w.strangers[stranger.Name] = stranger.UID
	case "crash":
		sb.Manager.Kill(w.t)
		sb.Manager.Start(w.t, "--leader-elect=false")
	case "settle":
		w.settle()
	}
}

func (w *world) commit() {
	all := files{"a/README.md": "", "b/README.md": ""}
	for name, put := range w.git {
		manifest := configMap(name, fmt.Sprint(put.Value))
		if name == w.broken {
			manifest = "x" + manifest
		}
		all[put.Folder+"/"+name+".yaml"] = manifest
	}
	w.repo.Commit(gitserver.RemoveAll(), all)
}

// settle mends git, approves every hold, and checks the cluster and all that the operator has deleted.
func (w *world) settle() {
	w.broken = ""
	w.commit()
	for _, folder := range folders {
		sb.Run(w.t, w.tracks[folder])
	}
	sandbox.Eventually(w.t, func(c *assert.CollectT) {
		for _, track := range w.tracks {
			sb.Get(w.t, track)
			if held := track.Status.Held; held != nil {
				sb.Patch(w.t, track, fmt.Sprintf("metadata: {annotations: {%s: %q}}", shared.ApproveAnnotation, held.Digest))
			}
			assert.Equal(c, gittrackv1.ReasonSynced, ready(track).Reason, ready(track).Message)
		}
		want, got := map[string]string{}, map[string]string{}
		for name, put := range w.git {
			want[name] = fmt.Sprint(put.Folder, " ", put.Value)
		}
		var list corev1.ConfigMapList
		require.NoError(c, sb.Client.List(w.t.Context(), &list, client.InNamespace(w.ns)))
		for _, obj := range list.Items {
			obj.Kind = "ConfigMap"
			if owner, _ := ownership.Of(&obj); w.strangers[obj.Name] == "" {
				got[obj.Name] = owner.Name + " " + obj.Data["value"]
			}
		}
		assert.Equal(c, want, got)
	})

	for _, request := range w.recording.Operator(w.t).In(w.ns).Verb("delete") {
		require.Contains(w.t, w.deletable, request.Name, "git declared it all along, or no track ever did")
	}
	require.Empty(w.t, w.objectWrites(w.recording).Named(slices.Collect(maps.Keys(w.strangers))...))
	require.Subset(w.t, w.configMaps(), w.strangers)
	w.deletable, w.recording = sets.New[string](), sb.Record(w.t)
}
