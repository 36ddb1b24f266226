package audit

import (
	"slices"
	"time"
)

// approved reports whether, between since and the deletion, someone approved a hold that covers the object. An
// approval that was given before since was meant for another deletion.
func (h *history) approved(owner Key, d *deletion, since time.Time) bool {
	states := h.before(owner, d.received)
	return slices.ContainsFunc(states, func(s *state) bool {
		held := s.Status.Held
		covers := owner.isPolicy() || held.Count > len(held.Sample) ||
			slices.ContainsFunc(held.Sample, func(ref reference) bool { return ref.key() == d.key })
		first := approval(states, held.Digest)
		return covers && first != nil && first.received.After(since)
	})
}

// approval returns the first state in which a person approved a digest, or nil.
func approval(states []*state, digest string) *state {
	at := slices.IndexFunc(states, func(s *state) bool { return s.byPerson() && s.Annotations[approveMark] == digest })
	if digest == "" || at < 0 {
		return nil
	}
	return states[at]
}

func (h *history) countHolds(report *Report) {
	seen := map[string]bool{"": true}
	for _, states := range h.states {
		for _, s := range states {
			switch digest := s.Status.Held.Digest; {
			case seen[digest]:
			case approval(states, digest) != nil:
				report.ApprovedHolds++
			default:
				report.UnapprovedHolds++
			}
			seen[s.Status.Held.Digest] = true
		}
	}
}
