package manifest

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Options say what to read.
type Options struct {
	// SubPath is a folder or one file. Empty means the whole repository.
	SubPath string
	// Include and Exclude are globs relative to SubPath. As in .gitignore, one with no slash matches at any
	// depth, and one that matches a folder covers all that is in it. Exclude wins.
	Include, Exclude []string
}

// ValidateSubPath refuses a path that leaves the repository. Slashes at either end are fine.
func ValidateSubPath(subPath string) error {
	if slices.Contains(strings.Split(subPath, "/"), "..") {
		return errors.New(`must not have ".." in it`)
	}
	if strings.Contains(subPath, `\`) {
		return errors.New("must separate folders with /")
	}
	return nil
}

// ValidateGlob refuses a pattern that is malformed or could never match.
func ValidateGlob(glob string) error {
	switch {
	case strings.HasPrefix(glob, "!"):
		return errors.New(`must not start with "!"; use include and exclude`)
	case path.Clean("/"+glob) == "/", slices.Contains(strings.Split(glob, "/"), ".."):
		return errors.New("must name something inside subPath")
	// Matching takes time exponential in the number of alternations.
	case !doublestar.ValidatePattern(glob), strings.Count(glob, "{") > 4:
		return errors.New("must be a glob made of *, **, ?, [a-z] and at most four {a,b}")
	}
	return nil
}

// globs are patterns in the form that doublestar matches against a whole relative path.
type globs []string

func compileGlobs(patterns []string) (globs, error) {
	var compiled globs
	for _, pattern := range patterns {
		if err := ValidateGlob(pattern); err != nil {
			return nil, fmt.Errorf("glob %q %w", pattern, err)
		}
		if !strings.Contains(strings.TrimRight(pattern, "/"), "/") {
			pattern = "**/" + pattern
		}
		compiled = append(compiled, path.Clean("/" + pattern)[1:])
	}
	return compiled, nil
}

func (g globs) match(name string) bool {
	return slices.ContainsFunc(g, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) })
}
