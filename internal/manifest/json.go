package manifest

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"io"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// jsonParser builds the same tree from JSON as the YAML parser does, lines included.
type jsonParser struct {
	*jsontext.Decoder
	text         []byte
	offset, line int
}

func jsonDocuments(input *meter) func() (*yaml.Node, *Failure) {
	// A repeated key is reported later, with both lines. Half a surrogate pair becomes U+FFFD, as in kubectl.
	decoder := jsontext.NewDecoder(input, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	p := &jsonParser{Decoder: decoder, text: input.rest, line: 1}
	return func() (*yaml.Node, *Failure) {
		if len(bytes.TrimSpace(p.text[p.offset:])) == 0 {
			return nil, nil
		}
		return p.value(0)
	}
}

func (p *jsonParser) token() (jsontext.Token, *Failure) {
	token, err := p.ReadToken()
	if err != nil {
		return token, p.explain(err)
	}
	end := int(p.InputOffset())
	p.line += bytes.Count(p.text[p.offset:end], []byte("\n"))
	p.offset = end
	return token, nil
}

// explain gives a column in place of the decoder's words, which quote the input.
func (p *jsonParser) explain(err error) *Failure {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok || errors.Is(err, io.ErrUnexpectedEOF) {
		return failureAt(p.line, "invalid JSON: the file ends too early")
	}
	before := p.text[:syntax.ByteOffset]
	column := 1 + utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:])
	return failureAt(lineAt(p.text, len(before)), "invalid JSON: unexpected character in column %d", column)
}

func (p *jsonParser) value(depth int) (*yaml.Node, *Failure) {
	token, failure := p.token()
	if failure != nil {
		return nil, failure
	}
	node := &yaml.Node{Kind: yaml.ScalarNode, Line: p.line}
	switch token.Kind() {
	case jsontext.KindString:
		node.Value, node.Style = token.String(), yaml.DoubleQuotedStyle
	case jsontext.KindNumber, jsontext.KindTrue, jsontext.KindFalse:
		node.Value = token.String()
	case jsontext.KindBeginArray:
		node.Kind = yaml.SequenceNode
		failure = p.content(node, jsontext.KindEndArray, depth)
	case jsontext.KindBeginObject:
		node.Kind = yaml.MappingNode
		failure = p.content(node, jsontext.KindEndObject, depth)
	}
	return node, failure
}

func (p *jsonParser) content(parent *yaml.Node, end jsontext.Kind, depth int) *Failure {
	if depth > maxNesting {
		return tooDeep(parent)
	}
	for p.PeekKind() != end {
		child, failure := p.value(depth + 1)
		if failure != nil {
			return failure
		}
		parent.Content = append(parent.Content, child)
	}
	_, failure := p.token()
	return failure
}
