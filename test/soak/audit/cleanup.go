package audit

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

func (h *history) judgeTTL(d *deletion, victim *state) error {
	value := victim.Labels[ttlMark]
	end, err := time.Parse("2006-01-02T150405Z", value)
	if duration, badDuration := time.ParseDuration(value); badDuration == nil {
		first := slices.IndexFunc(h.states[d.key], func(s *state) bool { return s.Labels[ttlMark] == value })
		end, err = h.states[d.key][first].received.Add(duration), nil
	}
	switch {
	case err != nil:
		return fmt.Errorf("its TTL %q cannot be read", value)
	case d.received.Before(end):
		return fmt.Errorf("its TTL had %s left", end.Sub(d.received))
	case d.account != adminAccount:
		return errors.New("a TTL is for the admin account")
	}
	return nil
}

func (h *history) judgeCleanup(d *deletion, victim *state) (Cause, error) {
	objection := errors.New("it has no owner and no TTL, and no policy of that account matches it")
	for _, key := range h.policies {
		for _, policy := range h.inForce(key, d.received) {
			switch limit := policy.Spec.MaxDeletions; {
			case policy.Spec.DryRun, policy.Spec.Suspend, policy.runsAs() != d.account, !policy.selects(victim):
			case limit == nil || h.backlog(policy) <= *limit:
				return Cleanup, nil
			case h.approved(key, d, time.Time{}):
				return ApprovedCleanup, nil
			default:
				objection = fmt.Errorf("%s was over its maxDeletions, and had no approval", key)
			}
		}
	}
	return "", objection
}

// backlog counts the objects that a policy's first run must have found: older than it, and never spared.
func (h *history) backlog(policy *state) (count int) {
	made := h.states[policy.key][0].received
	for key, states := range h.states {
		if states[0].answered.Before(made) && !h.deletedBefore(key, made) && !slices.ContainsFunc(states, func(s *state) bool {
			return !s.certain || !s.byPerson() || s.kept() || !policy.selects(s)
		}) {
			count++
		}
	}
	return count
}

func (s *state) selects(victim *state) bool {
	return (s.Namespace == "" || s.Namespace == victim.Namespace) && s.Spec.Match.admit(victim) && !s.Spec.Exclude.admit(victim)
}

// filters is a policy's match or exclude.
type filters struct {
	Any []struct{ Resources filter }
}

type filter struct {
	Kinds, Namespaces, Names []string
	Selector                 *metav1.LabelSelector
}

func (f filters) admit(s *state) bool {
	return slices.ContainsFunc(f.Any, func(one struct{ Resources filter }) bool { return one.Resources.admits(s) })
}

func (f filter) admits(s *state) bool {
	if len(f.Kinds) > 0 && !slices.ContainsFunc(f.Kinds, func(kind string) bool { return reference{Kind: kind}.key().Resource == s.key.Resource }) ||
		!globs(f.Namespaces, s.Namespace) || !globs(f.Names, s.Name) {
		return false
	}
	selector, err := metav1.LabelSelectorAsSelector(f.Selector)
	return f.Selector == nil || err == nil && selector.Matches(labels.Set(s.Labels))
}

func globs(patterns []string, name string) bool {
	return len(patterns) == 0 || slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // A bad pattern matches nothing.
		return matched
	})
}
