package audit

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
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
			if policy.Spec.DryRun || policy.Spec.Suspend || policy.runsAs() != d.account || !policy.selects(victim) {
				continue
			}
			cause, err := h.judgeRun(d, policy)
			if err == nil {
				return cause, nil
			}
			objection = err
		}
	}
	return "", objection
}

// judgeRun asks whether a policy that selects an object could delete it at that time.
func (h *history) judgeRun(d *deletion, policy *state) (Cause, error) {
	limit := policy.Spec.MaxDeletions
	if limit == nil && d.key.holdsData() || limit != nil && h.backlog(policy) > *limit {
		if !h.approved(policy.key, d, time.Time{}) {
			return "", fmt.Errorf("%s had to hold that, and had no approval", policy.key)
		}
		return ApprovedCleanup, nil
	}
	every, periodic := strings.CutPrefix(policy.Spec.Schedule, "@every ")
	if !periodic || policy.Annotations[runMark] != "" {
		return Cleanup, nil
	}
	period, err := time.ParseDuration(every)
	if err != nil {
		return "", fmt.Errorf("the schedule of %s: %w", policy.key, err)
	}
	if early := h.lastTick(policy, d.received).Add(period).Sub(d.received); early > 0 {
		return "", fmt.Errorf("the next tick of %s was %s away", policy.key, early)
	}
	return ScheduledCleanup, nil
}

// lastTick returns the start of the last run that a policy had recorded by an instant, or else its creation.
func (h *history) lastTick(policy *state, at time.Time) time.Time {
	last := policy.CreationTimestamp.Time
	for _, s := range h.states[policy.key] {
		if s.certain && s.answered.Before(at) && s.Status.LastExecutionTime.After(last) {
			last = s.Status.LastExecutionTime.Time
		}
	}
	return last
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
