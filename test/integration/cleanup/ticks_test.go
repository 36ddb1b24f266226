package cleanup

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	cleanupv1 "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
)

// settled applies a policy and lets it catch up, since its creation time is on the real clock.
func (o *operator) settled(t *testing.T, namespace, spec string) *cleanupv1.CleanupPolicy {
	t.Helper()
	policy := applyPolicy(t, namespace, spec)
	o.reach(t, policy, o.clock.Now())
	return policy
}

func (o *operator) testMissedTicks(t *testing.T) {
	hour := o.clock.Now().Truncate(time.Hour).Add(time.Hour)
	o.clock.SetTime(hour)
	patient := o.settled(t, sb.Namespace(t), everyConfigMap+"schedule: '@hourly'")
	punctual := o.settled(t, sb.Namespace(t), everyConfigMap+"schedule: '@hourly'\nstartingDeadlineSeconds: 600")
	due, late := createConfigMap(t, patient.Namespace, "target"), createConfigMap(t, punctual.Namespace, "target")

	o.stop()
	recording := sb.Record(t)
	back := hour.Add(3*time.Hour + 30*time.Minute)
	o.clock.SetTime(back)
	o.start(t)
	sb.AwaitGone(t, due)
	o.reach(t, patient, back)
	o.reach(t, punctual, back)

	assert.WithinDuration(t, back, patient.Status.LastExecutionTime.Time, 0)
	assert.WithinDuration(t, hour.Add(4*time.Hour), patient.Status.NextExecutionTime.Time, 0)
	assert.Len(t, recording.All(t).In(patient.Namespace, punctual.Namespace).Resource("configmaps").Verb("list"), 1)
	requireAlive(t, late)

	o.reach(t, punctual, hour.Add(4*time.Hour+10*time.Minute))
	sb.AwaitGone(t, late)
}

func (o *operator) testClockChanges(t *testing.T) {
	newYork, err := time.LoadLocation("America/New_York")
	require.NoError(t, err)
	year := o.clock.Now().Year() + 1
	for _, month := range []time.Month{time.February, time.October} {
		_, change := time.Date(year, month, 1, 0, 0, 0, 0, newYork).ZoneBounds()
		o.clock.SetTime(change.Add(-6 * time.Hour))
		runs := map[*cleanupv1.CleanupPolicy]map[int64]bool{}
		for _, schedule := range []string{"30 1 * * *", "30 2 * * *"} {
			runs[o.settled(t, sb.Namespace(t), everyConfigMap+"timeZone: America/New_York\nschedule: "+schedule)] = map[int64]bool{}
		}

		start := o.clock.Now()
		for now := change.Add(-2 * time.Hour); now.Before(change.Add(3 * time.Hour)); now = now.Add(30 * time.Minute) {
			for policy, seen := range runs {
				if o.reach(t, policy, now); policy.Status.LastExecutionTime.After(start) {
					seen[policy.Status.LastExecutionTime.Unix()] = true
				}
			}
		}
		for policy, seen := range runs {
			assert.Len(t, seen, 1, "%s on %s", policy.Spec.Schedule, change)
		}
	}
}
