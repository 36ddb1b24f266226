package match

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// glob is text in which "*" stands for any text and "?" for one character. Unlike in a path pattern, a slash is
// an ordinary character, as annotation keys need.
type glob string

func (g glob) exact() bool { return !strings.ContainsAny(string(g), "*?") }

// example returns one text that the glob matches, so that a check made for names can be put to a glob.
func (g glob) example() string { return strings.NewReplacer("*", "a", "?", "a").Replace(string(g)) }

func (g glob) matches(text string) bool {
	// After a mismatch, only the last star needs to take one more character.
	star, taken := -1, 0
	for p, t := 0, 0; p < len(g) || t < len(text); {
		switch more := p < len(g) && t < len(text); {
		case p < len(g) && g[p] == '*':
			p++
			star, taken = p, t
		case more && g[p] == '?':
			p, t = p+1, t+runeWidth(text[t:])
		case more && g[p] == text[t]:
			p, t = p+1, t+1
		case star >= 0 && taken < len(text):
			taken += runeWidth(text[taken:])
			p, t = star, taken
		default:
			return false
		}
	}
	return true
}

func runeWidth(text string) int {
	_, width := utf8.DecodeRuneInString(text)
	return width
}

// globs are alternatives. An empty list sets no limit.
type globs []glob

func (gs globs) admit(text string) bool {
	return len(gs) == 0 || slices.ContainsFunc(gs, func(g glob) bool { return g.matches(text) })
}

// exact reports whether the list spells out all that it admits.
func (gs globs) exact() bool {
	return len(gs) > 0 && !slices.ContainsFunc(gs, func(g glob) bool { return !g.exact() })
}

// pairs are globs for keys and values, each of which some label or annotation must match.
type pairs map[glob]glob

func (ps pairs) foundIn(marks map[string]string) bool {
	for key, value := range ps {
		if !hasPair(marks, key, value) {
			return false
		}
	}
	return true
}

func hasPair(marks map[string]string, key, value glob) bool {
	for k, v := range marks {
		if key.matches(k) && value.matches(v) {
			return true
		}
	}
	return false
}
