package manifest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// yaml11Booleans are strings to a YAML 1.2 parser such as ours, and booleans to kubectl.
var yaml11Booleans = map[string]bool{
	"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
	"n": false, "N": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
}

// isString reports whether kubectl reads the node as its own text.
func isString(node *yaml.Node) bool {
	if node == nil || node.Kind != yaml.ScalarNode {
		return false
	}
	if _, isBoolean := yaml11Booleans[node.Value]; isBoolean && node.Style == 0 {
		return false
	}
	tag := node.ShortTag()
	return tag == "!!str" || tag == "!!timestamp" || tag == "!!merge"
}

func isNull(node *yaml.Node) bool {
	return node == nil || node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null"
}

// stringOf returns the text of a string, and "" for anything else.
func stringOf(node *yaml.Node) string {
	if !isString(node) {
		return ""
	}
	return node.Value
}

// scalarValue decodes a scalar that is not a plain string.
func scalarValue(node *yaml.Node) (any, *Failure) {
	tag := node.ShortTag()
	if value, isBoolean := yaml11Booleans[node.Value]; isBoolean && (tag == "!!str" || tag == "!!bool") {
		return value, nil
	}
	var value any
	if !slices.Contains([]string{"!!null", "!!bool", "!!int", "!!float", "!!binary"}, tag) || node.Decode(&value) != nil {
		return nil, failureAt(node.Line, "a value has a YAML tag that is unknown or does not fit; quote a value that starts with !")
	}
	return value, nil
}

// stringKey spells a key as kubectl does, so that 80 becomes "80".
func stringKey(key *yaml.Node) (*yaml.Node, *Failure) {
	if isString(key) {
		return key, nil
	}
	if key.Kind != yaml.ScalarNode || isNull(key) {
		return nil, failureAt(key.Line, "a key is empty, a list or a map; is this a template with {{ }} left in it?")
	}
	value, failure := scalarValue(key)
	text := fmt.Sprint(value)
	if number, ok := value.(float64); ok {
		text = strconv.FormatFloat(number, 'g', -1, 32)
	}
	return stringNode(text, key.Line), failure
}

func stringNode(text string, line int) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: text, Line: line}
}

const (
	ciphertextPrefix = "ENC[AES256_GCM,data:"
	causeEncrypted   = "this is encrypted with SOPS, and ciphertext is never applied; exclude the file, or deliver the Secret another way"
)

// appendJSON encodes an expanded tree.
func appendJSON(out []byte, node *yaml.Node) ([]byte, *Failure) {
	if node.Kind == yaml.ScalarNode {
		return appendScalar(out, node)
	}
	brackets, separators := "[]", ",,"
	if node.Kind == yaml.MappingNode {
		brackets, separators = "{}", ",:"
	}
	out = append(out, brackets[0])
	for i, child := range node.Content {
		if i > 0 {
			out = append(out, separators[i%2])
		}
		var failure *Failure
		if out, failure = appendJSON(out, child); failure != nil {
			return nil, failure
		}
	}
	return append(out, brackets[1]), nil
}

func appendScalar(out []byte, node *yaml.Node) ([]byte, *Failure) {
	var value any = node.Value
	switch {
	case !isString(node):
		var failure *Failure
		if value, failure = scalarValue(node); failure != nil {
			return nil, failure
		}
	case strings.HasPrefix(node.Value, ciphertextPrefix):
		return nil, failureAt(node.Line, causeEncrypted)
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		return nil, failureAt(node.Line, "infinity and NaN cannot be sent to Kubernetes; quote the value")
	}
	return append(out, encoded...), nil
}
