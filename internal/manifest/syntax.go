package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"iter"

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
	if m.values+len(m.rest) > maxValues { // Most files are too short to reach the limit.
		for _, mark := range []string{",", ":", "- ", "-\n", "-\r", "-\t", "?", "["} {
			m.values += bytes.Count(p[:n], []byte(mark))
		}
	}
	m.rest = m.rest[n:]
	return n, nil
}

// yamlDocuments needs v3 of the library, which splits text into values as kubectl does. v4 follows YAML 1.2
// instead: it refuses [cat, -] and "it\'s", and gives [C:] and some block scalars other values.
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
