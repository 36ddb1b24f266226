package spelling

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNearestSuggestsOnlyWhatIsClose(t *testing.T) {
	known := []string{"names", "namespaces", "selector", "olderThan"}
	for word, want := range map[string]string{
		"selecter":  "selector",
		"slector":   "selector",
		"OLDERTHAN": "olderThan",
		"namespace": "namespaces",
		"nmaes":     "names",
		"context":   "",
		"":          "",
	} {
		got, ok := Nearest(word, known)
		assert.Equal(t, want, got, word)
		assert.Equal(t, want != "", ok, word)
	}
}
