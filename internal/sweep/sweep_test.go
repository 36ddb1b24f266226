package sweep

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	cleanupv1 "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/deletion"
)

func TestRuns(t *testing.T) {
	at := func(hour, minute int) time.Time { return time.Date(2027, 1, 2, hour, minute, 0, 0, time.UTC) }
	now := at(12, 30)
	for name, test := range map[string]struct {
		created, ran time.Time
		suspend      bool
		want         []time.Time
	}{
		"on time":                       {created: at(1, 0), ran: at(12, 0), want: []time.Time{at(13, 0), at(14, 0)}},
		"behind":                        {created: at(1, 0), ran: at(9, 0), want: []time.Time{now, at(13, 0), at(14, 0)}},
		"restored with an older status": {created: at(12, 29), ran: at(9, 0), want: []time.Time{at(13, 0), at(14, 0)}},
		"not yet applied":               {want: []time.Time{at(13, 0), at(14, 0)}},
		"suspended":                     {created: at(1, 0), suspend: true},
	} {
		policy := &cleanupv1.CleanupPolicy{Spec: cleanupv1.CleanupPolicySpec{Schedule: "@hourly", Suspend: test.suspend}}
		policy.CreationTimestamp.Time, policy.Status.LastExecutionTime = test.created, &metav1.Time{Time: test.ran}
		timetable, faults := NewTimetable(policy)
		require.Empty(t, faults)
		assert.Equal(t, test.want, timetable.Runs(now, at(14, 0)), name)
	}
}

func TestTheSampleShowsEveryOutcomeWithFailuresFirst(t *testing.T) {
	var results []deletion.Result
	for verdict, n := range map[deletion.Verdict]int{deletion.Deleted: 5000, deletion.Spared: 1, deletion.Failed: 30} {
		for i := range n {
			results = append(results, deletion.Result{Verdict: verdict,
				Object: shared.ObjectRef{Name: fmt.Sprint(i)}, Reason: string(verdict)})
		}
	}
	run := new(Plan).Report(results)
	assert.Equal(t, "matched 5031, deleted 5000, spared 1, failed 30", Summary(run))
	require.Len(t, run.Sample, shared.MaxSample)
	assert.Equal(t, []string{"Failed", "Deleted", "Spared"}, []string{run.Sample[0].Reason, run.Sample[10].Reason, run.Sample[19].Reason})
}

func TestOnlyAnEditToWhatIsDeletedChangesTheSelection(t *testing.T) {
	policy := &cleanupv1.CleanupPolicy{Spec: cleanupv1.CleanupPolicySpec{OlderThan: "2d"}}
	approved := Selection(policy)
	policy.Spec.Schedule, policy.Spec.Suspend = "@daily", true
	assert.Equal(t, approved, Selection(policy))
	policy.Spec.OlderThan = "2h"
	assert.NotEqual(t, approved, Selection(policy))
}
