package manifest

import (
	"fmt"
	"slices"
	"strconv"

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
	if node.Style == 0 && len(node.Value) <= len("yes") {
		if _, isBoolean := yaml11Booleans[node.Value]; isBoolean {
			return false
		}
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
