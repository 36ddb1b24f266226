package match

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/spelling"
)

const wildcard = "*"

var (
	versionPattern  = regexp.MustCompile(`^v\d+((alpha|beta)\d+)?$`)
	kindNamePattern = regexp.MustCompile(`^[a-z][a-z0-9-]*$`)
)

// kindSpelling is a kind as a user wrote it. The parts that were left out are wildcards.
type kindSpelling struct{ group, version, name string }

// parseKind reads Kyverno's "[group/][version/]Kind" and kubectl's "name[.version][.group]".
func parseKind(text string) (kindSpelling, bool) {
	text = strings.ToLower(text)
	s := kindSpelling{group: wildcard, version: wildcard}
	switch parts := strings.Split(text, "/"); len(parts) {
	case 1:
		var qualified bool
		var rest string
		if s.name, rest, qualified = strings.Cut(text, "."); qualified {
			s.group = rest
		}
		if version, group, _ := strings.Cut(rest, "."); versionPattern.MatchString(version) {
			s.version, s.group = version, group
		}
	case 2:
		if s.name = parts[1]; versionPattern.MatchString(parts[0]) {
			s.version = parts[0]
		} else {
			s.group = parts[0]
		}
	case 3:
		s.group, s.version, s.name = parts[0], parts[1], parts[2]
	}
	return s, kindNamePattern.MatchString(s.name)
}

// find returns the kinds that the spelling could mean.
func (s kindSpelling) find(served *kinds.Snapshot) []kinds.Kind {
	var named, abbreviated []kinds.Kind
	for _, kind := range served.Stored() {
		if s.group != wildcard && s.group != kind.Group {
			continue
		}
		if s.version != wildcard {
			var found bool
			if kind, found = served.Lookup(kind.GroupKind().WithVersion(s.version)); !found {
				continue
			}
		}
		switch {
		case strings.EqualFold(s.name, kind.Kind), s.name == kind.Plural, s.name == kind.Singular:
			if kind.Group == "" && s.version != wildcard {
				return []kinds.Kind{kind} // "v1/Service" is the way to name the core group.
			}
			named = append(named, kind)
		case slices.Contains(kind.ShortNames, s.name):
			abbreviated = append(abbreviated, kind)
		}
	}
	if len(named) > 0 {
		return named
	}
	return abbreviated
}

// resolve finds the one kind that text means. Its error is of type NotFound if a CRD could yet bring the kind.
func (s kindSpelling) resolve(path *field.Path, text string, served *kinds.Snapshot) (kinds.Kind, *field.Error) {
	found := s.find(served)
	if len(found) == 1 {
		return found[0], nil
	}
	if len(found) > 1 {
		return kinds.Kind{}, field.Invalid(path, text, "more than one kind has this name: write "+spellOut(found))
	}

	err := field.NotFound(path, text)
	err.Detail = "the cluster serves no such kind that can be listed and deleted"
	var names []string
	for _, kind := range served.Stored() {
		names = append(names, kind.Kind)
	}
	if nearest, ok := spelling.Nearest(s.name, names); ok {
		meant := kindSpelling{group: wildcard, version: wildcard, name: nearest}
		err.Detail += fmt.Sprintf(": did you mean %s?", spellOut(meant.find(served)))
	}
	return kinds.Kind{}, err
}

func spellOut(found []kinds.Kind) string {
	spellings := make([]string, len(found))
	for i, kind := range found {
		spellings[i] = kind.GroupVersion().String() + "/" + kind.Kind
	}
	return strings.Join(spellings, " or ")
}
