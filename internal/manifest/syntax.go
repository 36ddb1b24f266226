package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// documents yields the root of each document, and ends with the first syntax error.
func documents(text []byte, format format) iter.Seq2[*yaml.Node, *Failure] {
	return func(yield func(*yaml.Node, *Failure) bool) {
		input := &meter{rest: text}
		next := yamlDocuments(input)
		// YAML is not quite a superset of JSON, so JSON gets its own decoder under any file name.
		if format.json || json.Valid(text) {
			next = jsonDocuments(input)
		}
		for {
			input.values = 0
			root, failure := next()
			if input.values > maxValues {
				failure = failureAt(0, "a document has more than the limit of %d values; split it", maxValues)
			}
			if failure != nil {
				yield(nil, failure)
			}
			if failure != nil || root == nil || !yield(root, nil) {
				return
			}
		}
	}
}

// meter feeds a parser, and stops it before its tree outgrows memory. It estimates the number of values
// from the punctuation that each one needs.
type meter struct {
	rest   []byte
	values int
}

func (m *meter) Read(p []byte) (int, error) {
	if len(m.rest) == 0 || m.values > maxValues {
		return 0, io.EOF
	}
	n := copy(p[:min(len(p), 4096)], m.rest)
	for _, mark := range []string{",", ":", "- ", "-\n", "-\r", "-\t", "?", "["} {
		m.values += bytes.Count(p[:n], []byte(mark))
	}
	m.rest = m.rest[n:]
	return n, nil
}

func yamlDocuments(input *meter) func() (*yaml.Node, *Failure) {
	text, decoder := input.rest, yaml.NewDecoder(input)
	return func() (*yaml.Node, *Failure) {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case err == nil:
			return document.Content[0], nil
		case errors.Is(err, io.EOF):
			return nil, nil
		}
		return nil, yamlFailure(text, err)
	}
}

// jsonParser builds the same tree from JSON as the YAML parser does, lines included.
type jsonParser struct {
	*json.Decoder
	text         []byte
	offset, line int
}

func jsonDocuments(input *meter) func() (*yaml.Node, *Failure) {
	p := &jsonParser{Decoder: json.NewDecoder(input), text: input.rest, line: 1}
	p.UseNumber()
	return func() (*yaml.Node, *Failure) {
		if len(bytes.TrimSpace(p.text[p.offset:])) == 0 {
			return nil, nil
		}
		return p.value(0)
	}
}

func (p *jsonParser) token() (json.Token, *Failure) {
	token, err := p.Token()
	end := int(p.InputOffset())
	p.line += bytes.Count(p.text[p.offset:end], []byte("\n"))
	p.offset = end
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, failureAt(p.line, "invalid JSON: %v", syntax)
	}
	if err != nil {
		return nil, failureAt(p.line, "invalid JSON: the file ends too early")
	}
	return token, nil
}

func (p *jsonParser) value(depth int) (*yaml.Node, *Failure) {
	token, failure := p.token()
	if failure != nil {
		return nil, failure
	}
	node := &yaml.Node{Kind: yaml.ScalarNode, Line: p.line}
	switch token := token.(type) {
	case string:
		node.Value, node.Style = token, yaml.DoubleQuotedStyle
	case json.Number:
		node.Value = token.String()
	case bool:
		node.Value = strconv.FormatBool(token)
	case json.Delim:
		if depth > maxNesting {
			return nil, tooDeep(node)
		}
		if node.Kind = yaml.SequenceNode; token == '{' {
			node.Kind = yaml.MappingNode
		}
		for p.More() {
			child, failure := p.value(depth + 1)
			if failure != nil {
				return nil, failure
			}
			node.Content = append(node.Content, child)
		}
		_, failure = p.token()
	}
	return node, failure
}
