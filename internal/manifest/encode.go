package manifest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"encoding/json/jsontext"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

const (
	ciphertextPrefix = "ENC[AES256_GCM,data:"
	causeEncrypted   = "this is encrypted with SOPS, and ciphertext is never applied; exclude the file, or deliver the Secret another way"
)

// encoder writes an expanded tree as JSON.
type encoder struct {
	jsontext.Encoder
	out bytes.Buffer
}

var encoders = sync.Pool{New: func() any { return new(encoder) }}

// encode returns the bytes that kubectl would make of an expanded tree.
func encode(root *yaml.Node) ([]byte, *Failure) {
	e, _ := encoders.Get().(*encoder)
	defer encoders.Put(e)
	e.out.Reset()
	e.Reset(&e.out, json.DefaultOptionsV1())
	if failure := e.value(root); failure != nil {
		return nil, failure
	}
	return bytes.Clone(bytes.TrimSuffix(e.out.Bytes(), []byte("\n"))), nil
}

func (e *encoder) value(node *yaml.Node) *Failure {
	begin, end := jsontext.BeginArray, jsontext.EndArray
	switch node.Kind {
	case yaml.ScalarNode:
		return e.scalar(node)
	case yaml.MappingNode:
		begin, end = jsontext.BeginObject, jsontext.EndObject
	}
	failure := unwritten(node, e.WriteToken(begin))
	for i := 0; failure == nil && i < len(node.Content); i++ {
		failure = e.value(node.Content[i])
	}
	return cmp.Or(failure, unwritten(node, e.WriteToken(end)))
}

func (e *encoder) scalar(node *yaml.Node) *Failure {
	if isString(node) {
		if strings.HasPrefix(node.Value, ciphertextPrefix) {
			return failureAt(node.Line, causeEncrypted)
		}
		return unwritten(node, e.WriteToken(jsontext.String(node.Value)))
	}
	value, failure := scalarValue(node)
	if failure != nil {
		return failure
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		return failureAt(node.Line, "infinity and NaN cannot be sent to Kubernetes; quote the value")
	}
	return unwritten(node, e.WriteValue(encoded))
}

func unwritten(node *yaml.Node, err error) *Failure {
	if err != nil {
		return failureAt(node.Line, "this value cannot be written as JSON")
	}
	return nil
}
