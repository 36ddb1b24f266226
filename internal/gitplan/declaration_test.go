package gitplan_test

import (
	"fmt"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/apply"
	"github.com/tenure-operator/tenure/internal/gitplan"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/manifest"
)

var (
	core   = metav1.GroupVersionForDiscovery{GroupVersion: "v1", Version: "v1"}
	served = kinds.NewSnapshot([]*metav1.APIGroup{{PreferredVersion: core}}, []*metav1.APIResourceList{{GroupVersion: "v1", APIResources: []metav1.APIResource{
		{Name: "configmaps", Kind: "ConfigMap", Namespaced: true},
		{Name: "namespaces", Kind: "Namespace"},
	}}}, nil)
	inShop = &gittrackv1.ClusterGitTrack{Spec: gittrackv1.GitTrackSpec{TargetNamespace: "shop"}}
)

func declare(t *testing.T, track gittrackv1.Track, previous *gitplan.Declaration, documents ...string) *gitplan.Declaration {
	t.Helper()
	files := fstest.MapFS{}
	for i, document := range documents {
		files[fmt.Sprintf("%d.yaml", i)] = &fstest.MapFile{Data: []byte(document)}
	}
	read, err := new(manifest.Reader).Read(t.Context(), files, manifest.Options{})
	require.NoError(t, err)
	return gitplan.Declare(track, read, served, previous)
}

func object(kind, metadata string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: %s, metadata: {%s}}", kind, metadata)
}

func configMap(namespace, name string) shared.ObjectRef {
	return shared.ObjectRef{Kind: "ConfigMap", Namespace: namespace, Name: name}
}

func TestTheTargetNamespaceIsOnlyForNamespacedObjectsThatNameNone(t *testing.T) {
	d := declare(t, inShop, nil, object("ConfigMap", "name: a"), object("ConfigMap", "name: b, namespace: billing"), object("Namespace", "name: c, namespace: stray"))

	assert.True(t, d.Declares(configMap("shop", "a")))
	assert.True(t, d.Declares(configMap("billing", "b")))
	assert.True(t, d.Declares(shared.ObjectRef{Kind: "Namespace", Name: "c"}))
}

func TestAnObjectWithNoNamespaceFailsAndCastsDoubtOnItsName(t *testing.T) {
	d := declare(t, &gittrackv1.ClusterGitTrack{}, nil, object("ConfigMap", "name: a"))

	require.Len(t, d.Failures, 1)
	assert.Contains(t, d.Failures[0].Message, "spec.targetNamespace")
	assert.True(t, d.Doubts(configMap("shop", "a")))
	assert.False(t, d.Doubts(configMap("shop", "b")))
}

func TestAKindThatIsNotServedCastsDoubtOnItsNameInAnyCase(t *testing.T) {
	d := declare(t, inShop, nil, object("configmap", "name: Settings"))

	assert.True(t, d.Doubts(configMap("shop", "settings")))
	assert.False(t, d.Doubts(configMap("shop", "other")))
}

func TestAFileThatCannotBeReadCastsDoubtOnEverything(t *testing.T) {
	assert.True(t, declare(t, inShop, nil, "kind: [").Doubts(configMap("shop", "any")))
}

func TestAReusedManifestTakesNothingFromTheEarlierSpec(t *testing.T) {
	ignoring := &gittrackv1.ClusterGitTrack{Spec: gittrackv1.GitTrackSpec{TargetNamespace: "old", IgnoreFields: []gittrackv1.IgnoreRule{
		{Kind: "configmap", Paths: []string{"/data"}},
		{Name: "other", Paths: []string{"/binaryData"}},
	}}}
	before := declare(t, ignoring, nil, object("ConfigMap", "name: a"))
	require.Equal(t, []apply.Path{{"data"}}, before.Objects[0].Ignore)

	after := declare(t, inShop, before, "", object("ConfigMap", "name: a"))

	assert.Equal(t, configMap("shop", "a"), after.Objects[0].Ref())
	assert.Equal(t, "1.yaml", after.Objects[0].File)
	assert.Empty(t, after.Objects[0].Ignore)
}

func TestOtherToolsWaysToFreezeAnObjectAreObeyed(t *testing.T) {
	for annotations, strategy := range map[string]apply.Strategy{
		"faros.pusher.com/update-strategy: never":                                     apply.StrategyNever,
		"kustomize.toolkit.fluxcd.io/ssa: IfNotPresent":                               apply.StrategyNever,
		"kustomize.toolkit.fluxcd.io/ssa: Merge":                                      "",
		"faros.pusher.com/update-strategy: never, tenure.dev/update-strategy: update": apply.StrategyUpdate,
	} {
		d := declare(t, inShop, nil, object("ConfigMap", "name: a, annotations: {"+annotations+"}"))
		assert.Equal(t, strategy, d.Objects[0].Strategy, annotations)
	}
}

func TestAFullRunRecordDropsOnlyWhatHasLeftGit(t *testing.T) {
	var records []gittrackv1.RunRecord
	var documents []string
	for i := range gittrackv1.MaxRunOnce {
		records = append(records, gittrackv1.RunRecord{Object: configMap("shop", fmt.Sprint("c", i))})
		documents = append(documents, object("ConfigMap", fmt.Sprint("name: c", i)))
	}
	next := gittrackv1.RunRecord{Object: configMap("shop", "next")}

	_, fits := declare(t, inShop, nil, documents...).WithRun(records, next)
	assert.False(t, fits)

	after, fits := declare(t, inShop, nil, documents[1:]...).WithRun(records, next)
	assert.True(t, fits)
	assert.Equal(t, append(records[1:], next), after)
}
