package distribution

import (
	"context"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/apply"
)

// conflict is the answer for a copy whose place one version of someone else's object has taken.
type conflict struct {
	version string
	result  apply.Result
}

// apply returns a result for each copy, in order. It does not ask again about an object that was in the way
// and has not changed, so that a thousand of those cost a pass nothing.
func (v *view) apply(ctx context.Context, session *apply.Session, copies []apply.Manifest) []apply.Result {
	if v.account.Spec.Adopt {
		return session.Apply(ctx, copies...) // An object that has not changed can still have lost its owner.
	}
	results := make([]apply.Result, len(copies))
	versions := make([]string, len(copies))
	var open []apply.Manifest
	for i := range copies {
		if occupant := v.watched.Get(copies[i].Ref()); occupant != nil {
			versions[i] = occupant.ResourceVersion
		}
		if known, found := v.conflicts[copies[i].Ref()]; found && known.version == versions[i] {
			results[i] = known.result
		} else {
			open = append(open, copies[i])
		}
	}

	answers := session.Apply(ctx, open...)
	v.conflicts = map[shared.ObjectRef]conflict{}
	for i := range results {
		if results[i].Action == "" {
			results[i], answers = answers[0], answers[1:]
		}
		if results[i].Action == apply.Conflict && versions[i] != "" {
			v.conflicts[copies[i].Ref()] = conflict{versions[i], results[i]}
		}
	}
	return results
}
