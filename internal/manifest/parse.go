package manifest

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// format is what a file's name says about it.
type format struct {
	json bool
	// foreign marks the well-known files of other tools, which need not even be valid.
	foreign bool
}

func formatOf(name string) format {
	name = strings.ToLower(path.Base(name))
	return format{json: path.Ext(name) == ".json", foreign: isForeignName(name)}
}

// parse reads the objects of one file.
func parse(data []byte, format format) *content {
	text, failure := decodeText(data)
	var found collector
	if failure == nil {
		found.read(text, format)
	} else {
		found.fail(failure)
	}
	switch {
	case len(found.documents) > 0:
		// Among objects, a document that is none is what a stray "---" has cut from one.
		for _, line := range found.strays {
			found.fail(failureAt(line, "this document has no apiVersion and kind; is the --- above it a mistake?"))
		}
		slices.SortStableFunc(found.failures, func(a, b Failure) int { return a.Line - b.Line })
	case format.foreign && !found.encrypted && !declaresKind.Match(text):
		return &content{skipped: reasonForeign}
	case found.skipped != "":
	case len(found.strays) > 0:
		found.skipped = reasonForeign
	default:
		found.skipped = "empty"
	}
	return &found.content
}

func decodeText(data []byte) ([]byte, *Failure) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err == nil && utf8.Valid(text) && bytes.IndexByte(text, 0) < 0 {
		return text, nil
	}
	line := 1
	for content := range bytes.Lines(text) {
		if !utf8.Valid(content) || bytes.IndexByte(content, 0) >= 0 {
			break
		}
		line++
	}
	return nil, failureAt(line, "this is not UTF-8 text; save the file as UTF-8")
}

// collector gathers the objects of one file.
type collector struct {
	content
	// strays are the lines of documents that are plainly no objects.
	strays    []int
	encrypted bool
}

func (c *collector) fail(failure *Failure) { c.failures = append(c.failures, *failure) }

func (c *collector) read(text []byte, format format) {
	expander := newExpander(len(text))
	for root, failure := range documents(text, format) {
		if failure == nil {
			failure = expander.expand(root, 0)
		}
		if failure == nil {
			failure = c.document(root)
		}
		if failure != nil {
			c.fail(failure)
		}
		if expander.exhausted() || len(c.documents)+len(c.failures) > MaxObjects {
			return
		}
	}
}

func (c *collector) document(root *yaml.Node) *Failure {
	switch {
	case isNull(root):
		return nil
	case field(field(root, "sops"), "mac") != nil:
		c.encrypted = true
		return failureAt(root.Line, causeEncrypted)
	case isForeign(root):
		c.strays = append(c.strays, root.Line)
		return nil
	}
	return c.object(root, typeMeta{})
}
