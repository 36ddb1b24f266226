package distribution_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/distribution"
)

func TestAPlanMadeWithNoCacheNamesWhatTheOperatorMade(t *testing.T) {
	t.Parallel()
	s := newScene(t, "a", "b")
	d := s.distribute("{targetNamespaces: [@, @-never], namespaceSelector: {matchLabels: {scene: @}}, secrets: [{name: token}, {name: absent}], roleBindings: [" + viewers + "]}")
	sb.Run(t, d)

	plan := distribution.NewPlan(t.Context(), distribution.Live{Reader: sb.Client, Spec: &d.Spec}, d)
	assert.Equal(t, d.Status.MissingNamespaces, plan.Missing.UnsortedList())
	require.Len(t, plan.Faults, 1)
	assert.Equal(t, d.Status.Failures[0].Object, plan.Faults[0].Object)
	require.Len(t, plan.Copies, int(d.Status.Synced))
	for _, manifest := range plan.Copies {
		live := manifest.Body()
		sb.Get(t, live)
		assert.Equal(t, manifest.Digest(), live.GetAnnotations()[shared.DigestAnnotation])
	}
}
