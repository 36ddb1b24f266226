package audit

import (
	"fmt"
	"slices"
	"time"
)

// checkLeaders objects to deletions that a process decided on after it had lost the lease. A request that was under
// way by then cannot be called back, so the proof is a victim whose version is younger than the loss.
func (h *history) checkLeaders(report *Report) {
	slices.SortFunc(h.renewals, func(a, b request) int { return a.received.Compare(b.received) })
	leaders := map[string]bool{}
	for _, renewal := range h.renewals {
		leaders[renewal.process] = true
	}
	report.Leaders = len(leaders)

	for _, d := range h.deletions {
		if d.user != operatorUser {
			continue
		}
		lost, victims := h.deposed(d.process, d.received), h.victims(d)
		if !lost.IsZero() && len(victims) > 0 && !slices.ContainsFunc(victims, func(s *state) bool { return s.received.Before(lost) }) {
			report.object(d, fmt.Errorf("its process had lost the lease %s before", d.received.Sub(lost).Round(time.Millisecond)))
		}
	}
}

// deposed returns since when, at an instant, the lease has certainly been another process's. It is zero if it has not.
func (h *history) deposed(process string, at time.Time) (since time.Time) {
	for _, renewal := range h.renewals {
		switch {
		case !renewal.received.Before(at):
			return since
		case renewal.process == process:
			since = time.Time{}
		case renewal.certain && since.IsZero():
			since = renewal.answered
		}
	}
	return since
}
