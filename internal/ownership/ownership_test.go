package ownership_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/ownership"
)

type marks = map[string]string

var track = shared.ObjectRef{Group: "gittrack.tenure.dev", Kind: "GitTrack", Namespace: "shop", Name: "web"}

func marked() *objects.Metadata {
	obj := objects.Named(kinds.ConfigMap, "shop", "settings")
	ownership.Mark(obj, track)
	return obj
}

// The marks are stored data. If this test must change, objects that earlier releases marked are orphaned.
func TestMarksKeepTheirStoredForm(t *testing.T) {
	obj := marked()
	assert.Equal(t, marks{"tenure.dev/owner": "web-203f1c90fe5fc6a572a73f9c"}, obj.Labels)
	assert.JSONEq(t, `{"group":"gittrack.tenure.dev","kind":"GitTrack","namespace":"shop","name":"web","object":"ConfigMap/shop/settings"}`,
		obj.Annotations["tenure.dev/owner-reference"])

	owner, owned := ownership.Of(obj)
	assert.True(t, owned)
	assert.Equal(t, track, owner)
}

func TestMarksCopiedOntoAnotherObjectMeanNothing(t *testing.T) {
	for _, other := range []*objects.Metadata{
		objects.Named(kinds.ConfigMap, "shop", "child"),
		objects.Named(kinds.ConfigMap, "billing", "settings"),
		objects.Named(kinds.Secret, "shop", "settings"),
	} {
		other.Labels, other.Annotations = marked().Labels, marked().Annotations
		_, claimed := ownership.Claimant(other)
		assert.False(t, claimed, shared.RefTo(other))
	}
}

func TestAnnotationAloneClaimsButDoesNotOwn(t *testing.T) {
	obj := marked()
	obj.Labels = nil
	_, claimed := ownership.Claimant(obj)
	_, owned := ownership.Of(obj)
	assert.True(t, claimed)
	assert.False(t, owned)
}

func TestLabelIsValidAndDistinctForLongNames(t *testing.T) {
	a, b := track, track
	a.Name, b.Name = strings.Repeat("a.", 126)+"a", strings.Repeat("a.", 126)+"b"
	assert.Empty(t, content.IsLabelValue(ownership.Label(a)))
	assert.NotEqual(t, ownership.Label(a), ownership.Label(b))
}

func TestKeepMarks(t *testing.T) {
	for _, c := range []struct {
		key, value string
		kept       bool
	}{
		{"tenure.dev/keep", "true", true},
		{"tenure.dev/keep", "True", true},
		{"tenure.dev/keep", "", true},
		{"tenure.dev/keep", "False", false},
		{"kustomize.toolkit.fluxcd.io/prune", "Disabled", true},
		{"kustomize.toolkit.fluxcd.io/prune", "enabled", false},
		{"argocd.argoproj.io/sync-options", "Validate=false, Prune=false", true},
		{"argocd.argoproj.io/sync-options", "Delete=false", true},
		{"argocd.argoproj.io/sync-options", "Validate=false", false},
		{"helm.sh/resource-policy", "keep", true},
	} {
		for _, obj := range []*metav1.ObjectMeta{{Labels: marks{c.key: c.value}}, {Annotations: marks{c.key: c.value}}} {
			assert.Equal(t, c.kept, ownership.KeptBy(obj) != "", "%s=%s", c.key, c.value)
		}
	}
}

func TestGarbageCollectorIsKeptFromWhatTheGateWouldStop(t *testing.T) {
	kept := marked()
	kept.Labels[shared.KeepLabel] = "true"
	claim := objects.Named(kinds.ConfigMap.GroupVersion().WithKind("PersistentVolumeClaim"), "shop", "data")
	for _, obj := range []*objects.Metadata{kept, claim, objects.Named(kinds.Namespace, "", "shop"), objects.Named(kinds.CRD, "", "a.example.com")} {
		assert.False(t, ownership.Collectable(obj), shared.RefTo(obj))
	}
	assert.True(t, ownership.Collectable(marked()))
}

func TestToolsAreKnownByMarksThatOnlyTheyWrite(t *testing.T) {
	argo := []metav1.ManagedFieldsEntry{{Manager: "argocd-controller"}}
	for want, obj := range map[string]*metav1.ObjectMeta{
		"Flux":    {Labels: marks{"kustomize.toolkit.fluxcd.io/name": "apps"}},
		"Helm":    {Annotations: marks{"meta.helm.sh/release-name": "shop"}},
		"Argo CD": {Labels: marks{"app.kubernetes.io/instance": "shop"}, ManagedFields: argo},
		"Faros":   {OwnerReferences: []metav1.OwnerReference{{APIVersion: "faros.pusher.com/v1alpha1"}}},
		"":        {Labels: marks{"app.kubernetes.io/instance": "shop", "app.kubernetes.io/managed-by": "Helm"}},
	} {
		var names []string
		for _, tool := range ownership.ToolsOf(obj) {
			names = append(names, tool.Name)
		}
		assert.Equal(t, want, strings.Join(names, ","))
	}
}
