package gitsource

import (
	"regexp"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// reference is a branch, a tag, a full name under refs/ or a full commit id. Empty means HEAD.
type reference string

var shortCommit = regexp.MustCompile(`^[0-9a-fA-F]{4,39}$`)

// ValidateReference refuses what can be neither a branch, a tag nor a commit. A short commit id passes,
// because a branch may have that name; the fetch explains it.
func ValidateReference(name string) error {
	if name != "" && plumbing.ReferenceName("refs/heads/"+name).Validate() != nil {
		return errorf(Invalid, "must be a branch, a tag or a full commit id; patterns and expressions such as main~1 are not")
	}
	return nil
}

// commit returns the commit that r pins, if it does.
func (r reference) commit() (plumbing.Hash, bool) {
	return plumbing.NewHash(string(r)), plumbing.IsHash(string(r))
}

// candidates are the names under which a server may list r.
func (r reference) candidates() []string {
	switch {
	case r == "" || r == "HEAD":
		return []string{"HEAD"}
	case strings.HasPrefix(string(r), "refs/"):
		return []string{string(r)}
	}
	return []string{"refs/heads/" + string(r), "refs/tags/" + string(r)}
}

// resolve finds r in a listing. Where git would let a tag shadow a branch, it refuses: the right to
// push tags must not be a way around a protected branch.
func (r reference) resolve(listed *listing) (target, error) {
	if commit, pinned := r.commit(); pinned {
		return target{want: commit, commit: commit}, nil
	}
	var found []target
	for _, name := range r.candidates() {
		if target, ok := listed.targets[name]; ok {
			found = append(found, target)
		}
	}
	switch {
	case len(found) == 2 && found[0].commit != found[1].commit:
		return target{}, errorf(Invalid, "%q is both a branch and a tag; write refs/heads/%[1]s or refs/tags/%[1]s", r)
	case len(found) > 0:
		return found[0], nil
	case listed.empty:
		return target{}, errorf(NotFound, "the repository has no commits")
	case r == "" || r == "HEAD":
		return target{}, errorf(NotFound, "the repository has no default branch; name one in reference")
	case shortCommit.MatchString(string(r)):
		return target{}, errorf(NotFound, "the repository has no branch or tag %q; a commit must be given in full, with 40 digits", r)
	}
	return target{}, errorf(NotFound, "the repository has no branch or tag %q", r)
}
