package terminal

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEscape(t *testing.T) {
	for text, wanted := range map[string]string{
		"plain, é and 名前":          "plain, é and 名前",
		"\x1b[2J\r\n\t\x7f":        `\u001b[2J\u000d\u000a\u0009\u007f`,
		"\u0085\u009b":             `\u0085\u009b`,
		"\u061c\u200f\u202e\u2066": `\u061c\u200f\u202e\u2066`,
		"\u2028\u2029":             `\u2028\u2029`,
		"raw \x9b":                 "raw \ufffd",
	} {
		assert.Equal(t, wanted, Escape(text))
	}
}

func TestNoControlCharacterIsPrintedAndJSONLosesNothing(t *testing.T) {
	for r := range rune(0x2100) {
		text := "a" + string(r) + "b"
		var all, encoded strings.Builder
		p, j := New(&all), New(&encoded)
		p.Linef(Red, "%s", text)
		p.Table([]Row{{Style: Bold, Cells: []string{text, text}}})
		require.NoError(t, errors.Join(p.YAML(text), p.Prompt(text), j.JSON(text), j.Flush()))

		require.False(t, strings.ContainsFunc(all.String()+encoded.String(), func(r rune) bool { return r != '\n' && isControl(r) }), "%U", r)
		var decoded string
		require.NoError(t, json.Unmarshal([]byte(encoded.String()), &decoded))
		require.Equal(t, text, decoded)
	}
}
