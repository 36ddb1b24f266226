package apply_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tenure-operator/tenure/internal/apply"
)

func digest(t *testing.T, source string) string {
	t.Helper()
	m, err := apply.Parse([]byte(source))
	require.NoError(t, err)
	return m.Digest()
}

func TestExportedObjectIsTheSameManifestAsAWrittenOne(t *testing.T) {
	written := digest(t, `{"kind":"Secret","apiVersion":"v1","metadata":{"name":"a"},"stringData":{"k":"v"}}`)
	assert.Equal(t, written, digest(t, `{"apiVersion":"v1","kind":"Secret","data":{"k":"dg=="},
		"metadata":{"name":"a","namespace":"shop","uid":"1","resourceVersion":"2","creationTimestamp":null}}`))
	assert.NotEqual(t, written, digest(t, `{"apiVersion":"v1","kind":"Secret","metadata":{"name":"a"},"stringData":{"k":"w"}}`))
}

func TestParseRefusesWithoutQuotingTheDocument(t *testing.T) {
	_, err := apply.Parse([]byte(`{"apiVersion":"v1","stringData":{"k":"hunter2"}}`))
	require.Error(t, err)
	assert.NotContains(t, err.Error(), "hunter2")

	_, err = apply.Parse([]byte(`{"apiVersion":"v1","kind":"Secret","metadata":{"annotations":{"tenure.dev/update-strategy":"nevr"}}}`))
	require.ErrorContains(t, err, "use update, never or recreate")
}

func TestParsePath(t *testing.T) {
	path, err := apply.ParsePath("/metadata/annotations/example.com~1a~0b")
	require.NoError(t, err)
	assert.Equal(t, apply.Path{"metadata", "annotations", "example.com/a~b"}, path)

	for _, bad := range []string{"", "/", "spec.replicas", "/spec//x", "/spec/ports/*", "/kind", "/metadata", "/metadata/name"} {
		_, err := apply.ParsePath(bad)
		assert.Error(t, err, bad)
	}
}

func TestAutoscalersNameTheirTarget(t *testing.T) {
	for source, want := range map[string]string{
		`{"apiVersion":"autoscaling/v2","kind":"HorizontalPodAutoscaler","spec":{"scaleTargetRef":{"apiVersion":"apps/v1","kind":"StatefulSet","name":"db"}}}`: "StatefulSet.apps/shop/db",
		`{"apiVersion":"keda.sh/v1alpha1","kind":"ScaledObject","spec":{"scaleTargetRef":{"name":"web"},"triggers":[{"type":"cron"}]}}`:                        "Deployment.apps/shop/web",
		`{"apiVersion":"keda.sh/v1alpha1","kind":"ScaledObject","spec":{"scaleTargetRef":{"kind":"StatefulSet","name":"db"}}}`:                                 "StatefulSet.apps/shop/db",
	} {
		m, err := apply.Parse([]byte(source))
		require.NoError(t, err)
		m.Namespace = "shop"
		target, scales := m.ScaleTarget()
		assert.True(t, scales, source)
		assert.Equal(t, want, target.String())
	}
}
