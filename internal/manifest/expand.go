package manifest

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// expander brings a parse tree into the shape of JSON, in place: aliases and merge keys are gone, and keys
// are unique, sorted strings. Its budget is for a whole file.
type expander struct {
	budget int
}

func newExpander(fileSize int) *expander {
	return &expander{budget: aliasFactor*fileSize + aliasAllowance}
}

func (e *expander) exhausted() bool { return e.budget < 0 }

func tooDeep(node *yaml.Node) *Failure {
	return failureAt(node.Line, "values are nested deeper than the limit of %d, or an alias refers to itself", maxNesting)
}

func (e *expander) expand(node *yaml.Node, depth int) *Failure {
	const punctuation = len(`"",`)
	if e.budget -= len(node.Value) + punctuation; e.exhausted() {
		return failureAt(node.Line, "aliases expand the file past the limit of %d times its size", aliasFactor)
	}
	if depth > maxNesting {
		return tooDeep(node)
	}
	if node.Kind == yaml.AliasNode {
		line := node.Line
		*node = *node.Alias
		node.Line, node.Content = line, slices.Clone(node.Content)
		failure := e.expand(node, depth)
		if failure != nil {
			failure.Line = line
		}
		return failure
	}
	for _, child := range node.Content {
		if failure := e.expand(child, depth+1); failure != nil {
			return failure
		}
	}
	if node.Kind == yaml.MappingNode {
		return settleKeys(node)
	}
	return nil
}

type pair struct {
	key, value *yaml.Node
	// mergedBy is the << that brought the pair in, if one did.
	mergedBy *yaml.Node
}

func settleKeys(mapping *yaml.Node) *Failure {
	pairs, failure := pairsOf(mapping)
	if failure != nil {
		return failure
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return strings.Compare(a.key.Value, b.key.Value) })
	settled := pairs[:0]
	for _, next := range pairs {
		if len(settled) == 0 || settled[len(settled)-1].key.Value != next.key.Value {
			settled = append(settled, next)
			continue
		}
		switch last := &settled[len(settled)-1]; {
		case next.mergedBy == nil && last.mergedBy == nil:
			return failureAt(next.key.Line, "key %.80q is there twice, first on line %d", next.key.Value, last.key.Line)
		case next.mergedBy == nil:
			*last = next
		case next.mergedBy != last.mergedBy:
			// kubectl lets the merge win here, and the YAML specification the key.
			return failureAt(next.mergedBy.Line, "<< sets key %.80q again, which tools read differently; put one << first", next.key.Value)
		}
	}
	mapping.Content = mapping.Content[:0]
	for _, p := range settled {
		mapping.Content = append(mapping.Content, p.key, p.value)
	}
	return nil
}

func pairsOf(mapping *yaml.Node) ([]pair, *Failure) {
	pairs := make([]pair, 0, len(mapping.Content)/2)
	for entry := range slices.Chunk(mapping.Content, 2) {
		key, value := entry[0], entry[1]
		if key.Tag != "!!merge" || key.Value != "<<" {
			key, failure := stringKey(key)
			if failure != nil {
				return nil, failure
			}
			pairs = append(pairs, pair{key: key, value: value})
			continue
		}
		sources := []*yaml.Node{value}
		if value.Kind == yaml.SequenceNode {
			sources = value.Content
		}
		for _, source := range sources {
			if source.Kind != yaml.MappingNode {
				return nil, failureAt(key.Line, "<< needs a map or a list of maps")
			}
			for merged := range slices.Chunk(source.Content, 2) {
				pairs = append(pairs, pair{key: merged[0], value: merged[1], mergedBy: key})
			}
		}
	}
	return pairs, nil
}

// field returns the value of key, or nil if there is none or mapping is no map.
func field(mapping *yaml.Node, key string) *yaml.Node {
	if mapping == nil || mapping.Kind != yaml.MappingNode {
		return nil
	}
	for entry := range slices.Chunk(mapping.Content, 2) {
		if entry[0].Value == key {
			return entry[1]
		}
	}
	return nil
}
