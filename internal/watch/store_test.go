package watch

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"

	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/objects"
)

func at(name, version, owner string) *objects.Metadata {
	obj := objects.Named(kinds.ConfigMap, "", name)
	obj.ResourceVersion, obj.Labels = version, map[string]string{"owner": owner}
	return obj
}

func filledStore(t *testing.T, listed ...any) (s *store, changes *int) {
	t.Helper()
	changes = new(int)
	s = newStore("owner", func(obj *objects.Metadata) *objects.Metadata { return obj }, func(_, _ *objects.Metadata) { *changes++ })
	require.NoError(t, s.Replace(listed, "5"))
	*changes = 0
	return s, changes
}

func TestOwnWriteIsSeenAtOnceAndWakesNobody(t *testing.T) {
	s, changes := filledStore(t)
	s.record(at("a", "9", "x"))
	require.NoError(t, s.Add(at("a", "7", "x")))
	assert.Equal(t, "9", s.get(types.NamespacedName{Name: "a"}).ResourceVersion)
	require.NoError(t, s.Update(at("a", "9", "x")))
	assert.Zero(t, *changes)
}

func TestLateAnswerDoesNotBringADeletedObjectBack(t *testing.T) {
	s, _ := filledStore(t)
	require.NoError(t, s.Add(at("a", "9", "x")))
	require.NoError(t, s.Delete(at("a", "10", "x")))
	s.record(at("a", "9", "x"))
	assert.Empty(t, s.appendAll(nil))
}

func TestNewListReportsWhatWasMissed(t *testing.T) {
	s, changes := filledStore(t, at("same", "1", "x"), at("moved", "2", "x"), at("gone", "3", "x"))
	require.NoError(t, s.Replace([]any{at("same", "1", "x"), at("moved", "6", "y"), at("new", "7", "y")}, "8"))
	assert.Equal(t, 3, *changes)
	assert.Len(t, s.appendLabelled(nil, "x"), 1)
	assert.Len(t, s.appendLabelled(nil, "y"), 2)
}

func TestOwnWriteThatTakesAnObjectWakesItsFormerOwner(t *testing.T) {
	s, changes := filledStore(t, at("a", "1", "x"))
	s.record(at("a", "9", "y"))
	assert.Equal(t, 1, *changes)
}
