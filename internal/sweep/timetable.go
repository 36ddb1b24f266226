package sweep

import (
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	cleanupv1 "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
	"github.com/tenure-operator/tenure/internal/schedule"
)

// MaxRuns bounds a look into the future: over a year of hourly ticks.
const MaxRuns = 10_000

// Timetable says when a policy runs. It is worked out afresh from the spec and the status, and keeps no state.
type Timetable struct {
	policy   cleanupv1.Policy
	schedule schedule.Schedule
}

// NewTimetable reads a policy's schedule, or says why it must be refused.
func NewTimetable(policy cleanupv1.Policy) (Timetable, field.ErrorList) {
	spec, path := policy.PolicySpec(), field.NewPath("spec")
	var faults field.ErrorList
	zone, err := schedule.Zone(spec.TimeZone)
	if err != nil {
		faults = append(faults, field.Invalid(path.Child("timeZone"), spec.TimeZone, err.Error()))
	}
	parsed, err := schedule.Parse(spec.Schedule, zone)
	if err != nil {
		faults = append(faults, field.Invalid(path.Child("schedule"), spec.Schedule, err.Error()))
	}
	return Timetable{policy: policy, schedule: parsed}, faults
}

// Next returns the tick that the next run answers. If it is not after now, that run is due.
func (t Timetable) Next(now time.Time) time.Time {
	// A restored policy is a new one, even if its status came back too: it owes no run.
	last := t.policy.GetCreationTimestamp().Time
	if ran := t.policy.PolicyStatus().LastExecutionTime; ran != nil && ran.After(last) {
		last = ran.Time
	}
	if last.IsZero() { // The policy is still only a file.
		last = now
	}
	var deadline *time.Duration
	if seconds := t.policy.PolicySpec().StartingDeadlineSeconds; seconds != nil {
		deadline = new(time.Duration(*seconds) * time.Second)
	}
	return schedule.Due(t.schedule, last, now, deadline)
}

// Runs returns when the runs from now to until will start, or the first 10,000 of them. A suspended policy has none.
func (t Timetable) Runs(now, until time.Time) []time.Time {
	if t.policy.PolicySpec().Suspend {
		return nil
	}
	next := t.Next(now)
	if next.Before(now) {
		next = now
	}
	var runs []time.Time
	for ; !next.After(until) && len(runs) < MaxRuns; next = t.schedule.Next(next, next) {
		runs = append(runs, next)
	}
	return runs
}
