package objects

import (
	"bytes"
	"encoding/json"
	"fmt"
	"unicode/utf8"

	"sigs.k8s.io/yaml"
)

// EncodeAsYAML returns JSON that a YAML parser reads to the same value, as the API server reads an apply. JSON
// leaves DEL and the C1 codes raw, where YAML refuses them, or takes U+0085 for a line break.
func EncodeAsYAML(value any) ([]byte, error) {
	encoded, err := json.Marshal(value)
	if err != nil || !bytes.ContainsFunc(encoded, notYAML) {
		return encoded, err
	}
	var escaped []byte
	for _, r := range string(encoded) {
		if notYAML(r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, r)
		} else {
			escaped = utf8.AppendRune(escaped, r)
		}
	}
	return escaped, nil
}

// ToYAML returns a value as YAML in block style, whatever its strings hold.
func ToYAML(value any) (string, error) {
	encoded, err := EncodeAsYAML(value)
	if err == nil {
		encoded, err = yaml.JSONToYAML(encoded)
	}
	return string(encoded), err
}

func notYAML(r rune) bool { return r >= 0x7f && r <= 0x9f || r == 0xfeff || r == 0xfffe || r == 0xffff }
