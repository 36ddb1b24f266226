package apply

import (
	"errors"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// everyItem, as a step of a Path, stands for all items of a list.
const everyItem = "*"

// Path leads to a field, one map key or list index a step.
type Path []string

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// ParsePath reads a JSON pointer such as /spec/replicas, in which * stands for every item of a list.
func ParsePath(pointer string) (Path, error) {
	rest, rooted := strings.CutPrefix(pointer, "/")
	path := Path(strings.Split(rest, "/"))
	if !rooted || slices.Contains(path, "") {
		return nil, errors.New(`not a JSON pointer: write it like /spec/replicas, with ~1 for a "/" within a key`)
	}
	for i := range path {
		path[i] = pointerEscapes.Replace(path[i])
	}
	if last := path[len(path)-1]; last == everyItem {
		return nil, errors.New("it ends at the items of a list: name the list itself, or a field of its items")
	}
	if path[0] == "apiVersion" || path[0] == "kind" || path[0] == "metadata" && (len(path) == 1 || path[1] != "labels" && path[1] != "annotations") {
		return nil, errors.New("it is part of the object's identity: of metadata, only labels and annotations can be ignored")
	}
	return path, nil
}

// in returns the value at a path that leads through maps alone.
func (p Path) in(value any) (any, bool) {
	for _, step := range p {
		fields, _ := value.(map[string]any)
		var found bool
		if value, found = fields[step]; !found {
			return nil, false
		}
	}
	return value, true
}

// remove deletes the field from body, and with it each map that this leaves empty.
func (p Path) remove(body any) {
	p.copyFrom(nil, body)
}

// copyFrom gives the field in body the value that it has in live, or removes it if it has none there.
func (p Path) copyFrom(live, body any) {
	switch body := body.(type) {
	case map[string]any:
		liveFields, _ := live.(map[string]any)
		p.copyField(liveFields, body)
	case []any:
		liveItems, _ := live.([]any)
		for i, item := range body {
			if len(p) > 1 && (p[0] == everyItem || p[0] == strconv.Itoa(i)) {
				p[1:].copyFrom(counterpart(liveItems, item, i), item)
			}
		}
	}
}

func (p Path) copyField(live, body map[string]any) {
	key := p[0]
	value, exists := live[key]
	if len(p) == 1 {
		if body[key] = value; !exists {
			delete(body, key)
		}
		return
	}
	if body[key] == nil {
		body[key] = map[string]any{}
	}
	p[1:].copyFrom(value, body[key])
	if child, isMap := body[key].(map[string]any); isMap && len(child) == 0 {
		delete(body, key)
	}
}

// counterpart finds an item of the manifest's list in the live list: by name if it has one, else by position.
func counterpart(live []any, item any, index int) any {
	if name, named := (Path{"name"}).in(item); named {
		index = slices.IndexFunc(live, func(other any) bool {
			otherName, _ := Path{"name"}.in(other)
			return reflect.DeepEqual(otherName, name)
		})
	}
	if index < 0 || index >= len(live) {
		return nil
	}
	return live[index]
}

// crossesList reports whether the path may lead through a list.
func (p Path) crossesList() bool {
	return slices.ContainsFunc(p, func(step string) bool {
		_, notIndex := strconv.Atoi(step)
		return step == everyItem || notIndex == nil
	})
}
