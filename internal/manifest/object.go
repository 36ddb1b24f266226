package manifest

import (
	"crypto/sha256"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

type typeMeta struct{ apiVersion, kind string }

var (
	apiVersionForm = regexp.MustCompile(`^([a-z0-9.-]+/)?[a-zA-Z0-9-]+$`)
	kindForm       = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9-]*$`)
)

// object collects a document that is meant to be an object or a list of them. implied is the type of the
// items of a list such as RoleList, which they need not repeat.
func (c *collector) object(node *yaml.Node, implied typeMeta) *Failure {
	meta, failure := typeOf(node, implied)
	if failure != nil {
		return failure
	}
	if meta.kind == "Kustomization" && strings.HasPrefix(meta.apiVersion, "kustomize.config.k8s.io/") {
		return failureAt(node.Line, "kustomize does not read a kustomization under this name; rename it to kustomization.yaml, or exclude it")
	}
	if reason := toolConfiguration(node, meta); reason != "" {
		c.skipped = reason
		return nil
	}
	if isList(node, meta) {
		return c.list(node, meta)
	}
	document := Document{Line: node.Line, APIVersion: meta.apiVersion, Kind: meta.kind}
	metadata := field(node, "metadata")
	if document.Name, document.Namespace, failure = nameOf(node, metadata); failure != nil {
		return failure
	}
	if document.JSON, failure = encode(node); failure != nil {
		return failure
	}
	for _, section := range []string{"labels", "annotations"} {
		if failure := checkStrings(field(metadata, section), section); failure != nil {
			failure.Name = document.Name
			return failure
		}
	}
	document.Sum = sha256.Sum256(document.JSON)
	c.documents = append(c.documents, document)
	return nil
}

func typeOf(node *yaml.Node, implied typeMeta) (meta typeMeta, failure *Failure) {
	if node.Kind != yaml.MappingNode {
		return meta, failureAt(node.Line, "%s", whyNoObject(node))
	}
	if implied.kind != "" && field(node, "apiVersion") == nil && field(node, "kind") == nil {
		node.Content = append(node.Content,
			stringNode("apiVersion", node.Line), stringNode(implied.apiVersion, node.Line),
			stringNode("kind", node.Line), stringNode(implied.kind, node.Line))
		return implied, settleKeys(node)
	}
	if meta.apiVersion, failure = required(node, node, "apiVersion", "apiVersion"); failure != nil {
		return meta, failure
	}
	if !apiVersionForm.MatchString(meta.apiVersion) {
		return meta, failureAt(field(node, "apiVersion").Line, "apiVersion must look like v1 or apps/v1")
	}
	if meta.kind, failure = required(node, node, "kind", "kind"); failure == nil && !kindForm.MatchString(meta.kind) {
		failure = failureAt(field(node, "kind").Line, "kind must be one word, such as ConfigMap")
	}
	return meta, failure
}

func nameOf(node, metadata *yaml.Node) (name, namespace string, failure *Failure) {
	switch {
	case metadata == nil:
		return "", "", missing(node, node, "metadata", "metadata.name")
	case isNull(field(metadata, "name")) && field(metadata, "generateName") != nil:
		return "", "", failureAt(metadata.Line, "metadata.name is missing; generateName would make a new object on every pass")
	}
	if name, failure = required(node, metadata, "name", "metadata.name"); failure != nil {
		return "", "", failure
	}
	if value := field(metadata, "namespace"); !isNull(value) && !isString(value) {
		return "", "", failureAt(value.Line, "metadata.namespace must be a string; quote it")
	}
	return name, stringOf(field(metadata, "namespace")), nil
}

func required(object, parent *yaml.Node, key, fieldPath string) (string, *Failure) {
	value := field(parent, key)
	switch {
	case isNull(value), isString(value) && value.Value == "":
		return "", missing(object, parent, key, fieldPath)
	case !isString(value):
		return "", failureAt(value.Line, "%s must be a string; quote it", fieldPath)
	}
	return value.Value, nil
}

func missing(object, parent *yaml.Node, key, fieldPath string) *Failure {
	if near := misspelling(parent, key); near != nil && near.Value != key {
		return failureAt(near.Line, "%s is missing; is %+q a misspelling of %q?", fieldPath, near.Value, key)
	}
	return failureAt(object.Line, "%s is missing", fieldPath)
}

// checkStrings exists because apimachinery reads a map with one value of another type as no map at all.
func checkStrings(mapping *yaml.Node, section string) *Failure {
	if isNull(mapping) {
		return nil
	}
	if mapping.Kind != yaml.MappingNode {
		return failureAt(mapping.Line, "metadata.%s must be a map", section)
	}
	for entry := range slices.Chunk(mapping.Content, 2) {
		if !isString(entry[1]) {
			return failureAt(entry[0].Line, "the value of %.320q in metadata.%s must be a string; quote it", entry[0].Value, section)
		}
	}
	return nil
}

// isList tells a list from an object of a kind such as AllowList, which has a name and no objects in it.
func isList(node *yaml.Node, meta typeMeta) bool {
	itemKind, isNamedSo := strings.CutSuffix(meta.kind, "List")
	if !isNamedSo || itemKind == "" {
		return isNamedSo
	}
	items := field(node, "items")
	return items != nil && (field(field(node, "metadata"), "name") == nil ||
		len(items.Content) > 0 && stringOf(field(items.Content[0], "kind")) == itemKind)
}

func (c *collector) list(node *yaml.Node, meta typeMeta) *Failure {
	items := field(node, "items")
	switch {
	case items == nil:
		return missing(node, node, "items", "items")
	case items.Kind != yaml.SequenceNode && !isNull(items):
		return failureAt(items.Line, "items must be a list")
	}
	for _, item := range items.Content {
		if failure := c.object(item, typeMeta{meta.apiVersion, strings.TrimSuffix(meta.kind, "List")}); failure != nil {
			c.fail(failure)
		}
	}
	return nil
}
