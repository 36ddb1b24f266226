package gittrack_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/test/gitserver"
	"github.com/tenure-operator/tenure/test/sandbox"
)

func TestACommitIsAppliedChangedAndPruned(t *testing.T) {
	f := parallel(t, configMaps("app", 3))
	track := f.synced(spec{SubPath: "app"})
	assert.Equal(t, gittrackv1.ObjectCounts{ObjectsDiscovered: 3, ObjectsApplied: 3, ObjectsInSync: 3, ObjectsHealthy: 3}, track.Status.ObjectCounts)
	assert.Equal(t, []string{"ConfigMap"}, track.Status.Kinds)

	commit := f.push(track, files{"app/c0.yaml": configMap("c0", "2")}, gitserver.Remove("app/c1.yaml"))

	f.requireReason(track, gittrackv1.ReasonSynced)
	assert.Equal(t, commit, track.Status.Commit)
	assert.Equal(t, commit, track.Status.AppliedCommit)
	assert.Nil(t, track.Status.PruneBase)
	assert.Equal(t, "2", f.value("c0"))
	assert.ElementsMatch(t, []string{"c0", "c2"}, slices.Collect(maps.Keys(f.configMaps())))
	f.awaitEvent("Pruned", "c1")
}

func TestAOneFileCommitWritesOneObject(t *testing.T) {
	f := parallel(t, configMaps("app", 30))
	track := f.synced(spec{})
	recording := sb.Record(t)

	f.push(track, files{"app/c7.yaml": configMap("c7", "2")})

	requests := recording.Operator(t).In(f.ns)
	assert.Len(t, requests.Resource("configmaps"), 1)
	assert.Len(t, requests.Resource("gittracks/status"), 1)
}

func TestFilesAsPeopleSaveThemApplyAndForeignOnesAreSkipped(t *testing.T) {
	f := parallel(t, files{
		"values.yaml":  "replicas: 3\n",
		"package.json": `{"name": "shop", "version": "1.0.0"}`,
		"notes.yaml":   "# nothing here\n---\n# nor here\n",
		"crlf.yaml":    strings.ReplaceAll(configMap("crlf", "1"), "\n", "\r\n"),
		"bom.yaml":     "\ufeff" + configMap("bom", "1"),
		"two.yaml":     configMap("first", "1") + "--- # note\n" + configMap("second", "1"),
		"UPPER.YML":    configMap("upper", "1"),
		"deep/er/list.json": `{"apiVersion": "v1", "kind": "List", "items": [
			{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "listed"}}]}`,
		"tests/left-out.yaml": configMap("left-out", "1"),
	})

	track := f.synced(spec{Exclude: []string{"tests"}})

	assert.ElementsMatch(t, []string{"crlf", "bom", "first", "second", "upper", "listed"}, slices.Collect(maps.Keys(f.configMaps())))
	var skipped []string
	for _, skip := range track.Status.Skipped {
		assert.NotEmpty(t, skip.Reason)
		skipped = append(skipped, skip.File)
	}
	assert.Subset(t, skipped, []string{"values.yaml", "package.json", "notes.yaml"})
}

func TestAKustomizationIsBuilt(t *testing.T) {
	f := parallel(t, files{
		"base/kustomization.yaml": "resources: [c.yaml]\n",
		"base/c.yaml":             configMap("c", "1"),
		"prod/kustomization.yaml": "resources: [../base]\nnamePrefix: prod-\n",
	})

	f.synced(spec{SubPath: "prod"})

	assert.Equal(t, []string{"prod-c"}, slices.Collect(maps.Keys(f.configMaps())))
}

func crd(group, scope, description string) string {
	return fmt.Sprintf(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.%s
spec:
  group: %[1]s
  scope: %s
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true, description: %q}}
  - {name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`, group, scope, description)
}

func widget(apiVersion string) string {
	return "apiVersion: " + apiVersion + "\nkind: Widget\nmetadata:\n  name: w\nspec: {size: 1}\n"
}

func TestALargeCRDAndItsResourceApplyInOnePass(t *testing.T) {
	for _, scope := range []string{"Namespaced", "Cluster"} {
		t.Run(scope, func(t *testing.T) {
			f := parallel(t, configMaps("app", 1))
			group := f.ns + ".example.com"
			track := f.clusterTrack(spec{})
			sb.AwaitReady(t, track)

			f.push(track, files{"a.yaml": widget(group + "/v1"), "z.yaml": crd(group, scope, strings.Repeat("long ", 160_000))})

			f.requireReason(track, gittrackv1.ReasonSynced)
			assert.EqualValues(t, 3, track.Status.ObjectsHealthy)
			assert.Empty(t, track.Status.Spared)
			uid := f.uid(f.object(group+"/v1", "Widget", "w"))

			f.push(track, files{"a.yaml": widget(group + "/v2")})

			f.requireReason(track, gittrackv1.ReasonSynced)
			assert.Equal(t, uid, f.uid(f.object(group+"/v1", "Widget", "w")), "another API version is the same object")
		})
	}
}

func TestAKindWhoseCRDComesLaterStartsToWork(t *testing.T) {
	f := parallel(t)
	group := f.ns + ".example.com"
	f.repo.Commit(files{"w.yaml": widget(group + "/v1")})
	track := f.track("track", spec{})
	assert.Contains(t, f.awaitProblem(track, gittrackv1.ReasonApplyFailed), "does not serve")

	sb.Apply(t, "", crd(group, "Namespaced", ""))

	sb.AwaitReady(t, track)
}

func TestAFieldThatLeavesGitLeavesTheObject(t *testing.T) {
	full := withMetadata(configMap("c", "1"), "labels: {tier: web}") + "  extra: x\n"
	for name, existing := range map[string]bool{"made by the track": false, "adopted": true} {
		t.Run(name, func(t *testing.T) {
			f := parallel(t, files{"c.yaml": full})
			obj := f.configMap("c")
			if existing {
				obj.Labels, obj.Data = map[string]string{"tier": "web"}, map[string]string{"value": "1", "extra": "x"}
				sb.Create(t, obj)
			}
			track := f.synced(spec{})

			f.push(track, files{"c.yaml": configMap("c", "1")})

			obj = f.configMap("c")
			sb.Get(t, obj)
			assert.Equal(t, map[string]string{"value": "1"}, obj.Data)
			assert.NotContains(t, obj.Labels, "tier")
		})
	}
}

func TestDefaultedFieldsCauseNoWritesOnLaterPasses(t *testing.T) {
	f := parallel(t, files{
		"db.yaml":      workload("StatefulSet", "db", "volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}}]"),
		"service.yaml": "{apiVersion: v1, kind: Service, metadata: {name: db}, spec: {ports: [{port: 80}]}}",
		"secret.yaml":  "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: x}}",
	})
	track := f.synced(spec{})
	recording := sb.Record(t)

	sb.Run(t, track)
	f.push(track, files{"README.md": "unrelated"})

	assert.EqualValues(t, 3, track.Status.ObjectsInSync)
	assert.Empty(t, recording.Operator(t).In(f.ns).Resource("statefulsets", "services", "secrets"))
}

func TestTheNeverStrategyMakesAnObjectAndThenLeavesItAlone(t *testing.T) {
	never := "annotations: {" + shared.UpdateStrategyAnnotation + ": never}"
	f := parallel(t, files{"c.yaml": withMetadata(configMap("c", "1"), never)})
	track := f.synced(spec{})

	f.push(track, files{"c.yaml": withMetadata(configMap("c", "2"), never)})

	assert.Equal(t, "1", f.value("c"))
	assert.EqualValues(t, 1, track.Status.ObjectsIgnored)
}

func TestRecreateNeedsAnImmutableFieldAndAValidReplacement(t *testing.T) {
	service := func(fields string) files {
		return files{"s.yaml": withMetadata("apiVersion: v1\nkind: Service\nmetadata:\n  name: s\nspec: {"+fields+"}\n", recreate)}
	}
	f := parallel(t, service("ports: [{port: 80}]"))
	track, obj := f.synced(spec{}), f.object("v1", "Service", "s")
	uid := f.uid(obj)

	for _, invalid := range []string{"ports: [{port: 800000}]", "clusterIP: None, ports: [{port: 800000}]"} {
		f.push(track, service(invalid))
		f.requireReason(track, gittrackv1.ReasonApplyFailed)
		assert.Equal(t, uid, f.uid(obj))
	}

	f.push(track, service("clusterIP: None, ports: [{port: 80}]"))
	f.requireReason(track, gittrackv1.ReasonSynced)
	assert.NotEqual(t, uid, f.uid(obj))
}

func TestADataBearingObjectIsRecreatedOnlyOnApproval(t *testing.T) {
	f := parallel(t, configMaps("app", 3), files{"pvc.yaml": withMetadata(claim("data", "ReadWriteOnce"), recreate)})
	track := f.synced(spec{})
	obj := &corev1.PersistentVolumeClaim{Namespace: f.ns, Name: "data"}
	uid := f.uid(obj)

	f.push(track, files{"pvc.yaml": withMetadata(claim("data", "ReadWriteMany"), recreate)}, gitserver.Remove("app/c0.yaml"))

	f.requireReason(track, shared.ReasonHeld)
	held := track.Status.Held
	assert.EqualValues(t, 2, held.Count, "the prune and the recreation are one hold")
	sb.Run(t, track)
	assert.Equal(t, held, track.Status.Held)
	assert.Equal(t, uid, f.uid(obj))
	assert.Len(t, f.configMaps(), 3)

	f.approve(track)

	sb.Await(t, obj, func() bool { return obj.UID != uid })
	sb.AwaitReady(t, track)
	assert.Len(t, f.configMaps(), 2)
}

func TestAGitTrackReachesOnlyItsOwnNamespace(t *testing.T) {
	f := parallel(t, configMaps("app", 1), files{
		"elsewhere.yaml": withMetadata(configMap("elsewhere", "1"), "namespace: default"),
		"role.yaml":      "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: from-a-gittrack}}",
		"child.yaml":     "{apiVersion: gittrack.tenure.dev/v1alpha1, kind: GitTrack, metadata: {name: child}, spec: {repository: 'http://127.0.0.1/x', suspend: true}}",
	})
	track := f.track("track", spec{})

	f.awaitProblem(track, gittrackv1.ReasonInvalidManifest)

	messages := map[string]string{}
	for _, failure := range track.Status.Failures {
		messages[failure.File] = failure.Message
	}
	assert.Contains(t, messages["elsewhere.yaml"], "only its own")
	assert.Contains(t, messages["role.yaml"], "cluster-scoped")
	assert.Contains(t, messages["child.yaml"], "serviceAccountName")
	assert.EqualValues(t, 1, track.Status.ObjectsApplied)
	assert.Equal(t, "1", f.value("c0"), "one bad object stops no other")
}

func TestATrackHasExactlyTheRightsOfItsAccount(t *testing.T) {
	f := parallel(t, configMaps("app", 1), files{"s.yaml": "{apiVersion: v1, kind: Secret, metadata: {name: s}}"})
	track := f.track("track", spec{ServiceAccountName: "deployer"})
	f.awaitProblem(track, shared.ReasonAccountNotFound)

	account := sb.ServiceAccount(t, f.ns, "deployer", sandbox.Rule("*", "", "configmaps"))
	sb.Run(t, track)

	f.requireReason(track, shared.ReasonForbidden)
	require.Len(t, track.Status.Failures, 1)
	assert.Equal(t, "s.yaml", track.Status.Failures[0].File)
	assert.Equal(t, "1", f.value("c0"))

	account.Grant(t, f.ns, sandbox.Rule("*", "", "secrets"))
	sb.AwaitReady(t, track)
}

func TestASuspendedTrackDoesNothingAndResumesAtTheLatestCommit(t *testing.T) {
	f := parallel(t, configMaps("app", 1))
	track := f.synced(spec{})
	sb.Patch(t, track, "spec: {suspend: true}")
	sb.AwaitCondition(t, track, shared.ConditionReady, metav1.ConditionTrue, shared.ReasonSuspended)
	listings, recording := f.repo.Listings(), sb.Record(t)

	sb.Patch(t, f.configMap("c0"), "data: {value: hotfix}")
	f.push(track, files{"app/c0.yaml": configMap("c0", "hotfix")})

	assert.Equal(t, listings, f.repo.Listings())
	assert.Empty(t, f.objectWrites(recording))

	sb.Patch(t, track, "spec: {suspend: false}")
	sb.AwaitCondition(t, track, shared.ConditionReady, metav1.ConditionTrue, gittrackv1.ReasonSynced)
	assert.Equal(t, "hotfix", f.value("c0"))
	assert.Len(t, f.objectWrites(recording).Where(func(r sandbox.Request) bool { return r.Verb == "patch" && strings.Contains(r.URI, "force") }), 1,
		"the old commit is not put back first")
}
