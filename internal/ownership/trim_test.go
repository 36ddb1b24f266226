package ownership

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/objects"
)

func TestOnlyMarksKeepsEveryReasonToSpare(t *testing.T) {
	for _, mark := range append([]keepMark{{shared.KeepLabel, "true"}}, foreignKeepMarks...) {
		obj := objects.Named(kinds.Secret, "shop", "ledger")
		obj.Labels = map[string]string{"app": "shop"}
		obj.Annotations = map[string]string{"note": "long", mark.key: mark.value}

		trimmed := OnlyMarks(obj)
		assert.Equal(t, mark.key, KeptBy(trimmed))
		assert.Len(t, trimmed.Annotations, 1)
		assert.Nil(t, trimmed.Labels)
	}
}
