package session

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestANoteForEachOfManyObjectsIsKeptOnceAndInOrder(t *testing.T) {
	const count = 50_000
	var caveats Caveats
	for i := range 2 * count {
		caveats.Notef("item-%05d is left out", i%count)
	}
	require.Len(t, caveats.Notes, count)
	require.IsIncreasing(t, caveats.Notes)
}
