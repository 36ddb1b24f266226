package objects

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

func TestAYAMLParserReadsEveryCharacterBack(t *testing.T) {
	var text strings.Builder
	for r := range rune(0x11000) {
		text.WriteRune(r)
	}
	encoded, err := EncodeAsYAML(text.String())
	require.NoError(t, err)
	var decoded string
	require.NoError(t, yaml.Unmarshal(encoded, &decoded))
	require.Equal(t, []rune(text.String()), []rune(decoded))
}
