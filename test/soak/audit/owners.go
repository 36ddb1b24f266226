package audit

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// RevisionAnnotation tells one version of a manifest from another.
const RevisionAnnotation = "soak.example/revision"

// Commit is what a repository declared from some time on. A manifest that does not parse is still declared.
type Commit struct {
	ID string
	// At is no later than when the commit could first be fetched.
	At       time.Time
	Declared map[Key]Manifest
}

// Manifest is what matters of a declared object.
type Manifest struct {
	Owner Key
	// Revision is the value of RevisionAnnotation.
	Revision string
	// Recreate is set if a new revision means a new object.
	Recreate bool
	// RunOnce is set on a Job with a TTL.
	RunOnce bool
}

// judgeOwner judges the deletion of an object with an owner's marks. Only that owner may want it.
func (h *history) judgeOwner(d *deletion, victim *state, owner Key) (Cause, error) {
	if slices.ContainsFunc(h.states[d.key], func(s *state) bool { return s.created && s.UID == victim.UID && s.byPerson() }) {
		return "", fmt.Errorf("%s did not make it", owner)
	}
	specs := h.inForce(owner, d.received)
	if len(specs) == 0 {
		return "", fmt.Errorf("there never was a %s", owner)
	}
	account := operatorUser
	if owner.isTrack() || owner.Resource == "distributions" {
		account = specs[0].runsAs()
	}

	switch {
	case d.account != account:
		return "", fmt.Errorf("%s works as %s", owner, account)
	case owner.isTrack():
		return h.judgeTrack(d, victim, owner)
	case h.deletedBefore(owner, d.received):
		return DeletedOwner, nil
	case owner.Resource == "distributions":
		return h.judgeDistribution(d, owner, specs)
	case owner.Resource == "agentactions":
		return EndedRun, h.judgePart(d, owner)
	}
	return "", fmt.Errorf("%s still needs it", owner)
}

func (h *history) judgeTrack(d *deletion, victim *state, track Key) (Cause, error) {
	// The track may be at any commit from the last that it reported to the last that was made.
	commits, oldest := where(h.commits[track], func(c Commit) bool { return c.At.Before(d.received) }), 0
	for _, s := range h.states[track] {
		if s.certain && s.answered.Before(d.received) {
			oldest = max(oldest, slices.IndexFunc(commits, func(c Commit) bool { return c.ID == s.Status.AppliedCommit }))
		}
	}
	for _, commit := range commits[oldest:] {
		if m := commit.Declared[d.key]; m.Owner == track && m.Recreate && m.Revision != victim.Annotations[RevisionAnnotation] {
			return Recreate, nil
		}
	}
	approved, err := h.judgeRemoval(d, track, commits, oldest)
	if approved {
		return ApprovedPrune, err
	}
	return Prune, err
}

// judgeDistribution reads each generation of the spec as a commit that declares the copies.
func (h *history) judgeDistribution(d *deletion, owner Key, inForce []*state) (Cause, error) {
	var specs []Commit
	var generation int64
	oldest := 0
	for _, s := range h.before(owner, d.received) {
		if !s.certain || !s.byPerson() || s.Generation <= generation {
			continue
		}
		if !slices.ContainsFunc(inForce, func(other *state) bool { return other.Generation <= s.Generation }) {
			oldest++
		}
		generation, specs = s.Generation, append(specs, Commit{At: s.received, Declared: s.copies()})
	}
	approved, err := h.judgeRemoval(d, owner, specs, oldest)
	if approved {
		return ApprovedWithdrawal, err
	}
	return Withdrawal, err
}

func (s *state) copies() map[Key]Manifest {
	copies := map[Key]Manifest{}
	for resource, sources := range map[string][]struct{ Name string }{
		"secrets": s.Spec.Secrets, "configmaps": s.Spec.ConfigMaps, "rolebindings": s.Spec.RoleBindings,
	} {
		for _, source := range sources {
			for _, namespace := range s.Spec.TargetNamespaces {
				copies[Key{resource, namespace, source.Name}] = Manifest{Owner: s.key}
			}
		}
	}
	return copies
}

// judgeRemoval looks, from commits[oldest] on, for one that has lost the object, and says whether it took an approval.
func (h *history) judgeRemoval(d *deletion, owner Key, commits []Commit, oldest int) (approved bool, objection error) {
	objection = errors.New("it is declared, or never was")
	lostAt := 0
	for i := 1; i < len(commits); i++ {
		if _, declared := commits[i].Declared[d.key]; declared {
			lostAt = 0
		} else if _, was := commits[i-1].Declared[d.key]; was {
			lostAt = i
		}
		switch {
		case lostAt == 0 || i < oldest:
		case !d.key.holdsData() && !takesMost(owner, commits[lostAt-1], commits[lostAt]):
			return false, nil
		case h.approved(owner, d, commits[lostAt].At):
			return true, nil
		default:
			objection = fmt.Errorf("%s had to hold that, and had no approval for it", owner)
		}
	}
	return false, objection
}

// takesMost is the rule for holds: everything, or more than half and at least five.
func takesMost(owner Key, before, after Commit) bool {
	owned, lost := 0, 0
	for key, manifest := range before.Declared {
		if manifest.Owner != owner {
			continue
		}
		owned++
		if _, declared := after.Declared[key]; !declared {
			lost++
		}
	}
	return lost == owned || lost >= 5 && 2*lost > owned
}
