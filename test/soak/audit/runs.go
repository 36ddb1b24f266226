package audit

import (
	"fmt"
	"slices"
)

// judgePart allows the deletion of a run's Job or Secret once the run's outcome is stored.
func (h *history) judgePart(d *deletion, action Key) error {
	if !slices.ContainsFunc(h.before(action, d.received), func(s *state) bool {
		return s.Status.Run.Job == d.key.Name && slices.Contains([]string{"Succeeded", "Failed", "Unknown"}, s.Status.Phase)
	}) {
		return fmt.Errorf("%s had stored no outcome of that run", action)
	}
	return nil
}

// checkRuns compares each action's Jobs with the runs that had been asked for by then: one when it was made, and
// one for each new value of the run annotation.
func (h *history) checkRuns(report *Report) {
	jobs := map[Key][]*state{}
	for key, states := range h.states {
		action, owned := ownerOf(&states[0].ObjectMeta)
		if key.Resource != "jobs" || action.isTrack() {
			continue
		}
		made := where(states, func(s *state) bool { return s.created })
		if len(made) > 1 {
			report.violation("%s was made %d times", key, len(made))
		}
		if owned && len(made) > 0 {
			jobs[action] = append(jobs[action], made[0])
			report.Runs++
		}
	}
	for action, runs := range jobs {
		slices.SortFunc(runs, func(a, b *state) int { return a.received.Compare(b.received) })
		for i, job := range runs {
			asked := map[string]bool{}
			for _, s := range where(h.before(action, job.received), (*state).byPerson) {
				asked[s.Annotations[runMark]] = true
			}
			if i >= len(asked) {
				report.violation("%s is run %d of %s, which had asked for %d", job.key, i+1, action, len(asked))
			}
		}
	}
}
