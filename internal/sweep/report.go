package sweep

import (
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	cleanupv1 "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/internal/status"
)

// Report counts what became of a plan. results are the gate's, or nil if the plan was not carried out.
func (p *Plan) Report(results []deletion.Result) *cleanupv1.Run {
	var failed, spared, deleted, wouldDelete status.Tally
	for _, list := range [][]deletion.Result{p.Stopped, results} {
		for _, result := range list {
			switch result.Verdict {
			case deletion.Failed:
				failed.Add(result.Finding)
			case deletion.Spared, deletion.Gone:
				spared.Add(result.Finding)
			case deletion.Deleted:
				deleted.Add(result.Finding)
			}
		}
	}
	if results == nil {
		for _, obj := range p.Doomed {
			wouldDelete.Add(shared.Finding{Object: shared.RefTo(obj), Reason: cleanupv1.ReasonWouldDelete})
		}
	}

	run := &cleanupv1.Run{
		Failed: failed.Count, Spared: spared.Count, Deleted: deleted.Count, WouldDelete: wouldDelete.Count,
		Sample: sample(failed.Sample, wouldDelete.Sample, deleted.Sample, spared.Sample),
	}
	run.Matched = run.Failed + run.Spared + run.Deleted + run.WouldDelete
	for _, unread := range p.Unread[:min(len(p.Unread), shared.MaxSample)] {
		reason := cleanupv1.ReasonRunIncomplete
		if apierrors.IsForbidden(unread.Err) {
			reason = shared.ReasonForbidden
		}
		run.Unread = append(run.Unread, cleanupv1.Unread{
			Kind: unread.Kind.String(), Namespace: unread.Namespace, Reason: reason, Message: status.Bound(unread.Err.Error()),
		})
	}
	return run
}

// sample shares the room out in turns, so that thousands of one outcome never hide the one of another.
func sample(outcomes ...[]shared.Finding) []shared.Finding {
	shares, room := make([]int, len(outcomes)), shared.MaxSample
	for range shared.MaxSample {
		for i, findings := range outcomes {
			if room > 0 && shares[i] < len(findings) {
				shares[i]++
				room--
			}
		}
	}
	var chosen []shared.Finding
	for i, findings := range outcomes {
		chosen = append(chosen, findings[:shares[i]]...)
	}
	return chosen
}

// Summary puts a run's counts in words.
func Summary(run *cleanupv1.Run) string {
	taken := fmt.Sprintf("deleted %d", run.Deleted)
	if run.WouldDelete > 0 {
		taken = fmt.Sprintf("would delete %d", run.WouldDelete)
	}
	return fmt.Sprintf("matched %d, %s, spared %d, failed %d", run.Matched, taken, run.Spared, run.Failed)
}

// Shortfall returns what a run could not do as a problem to report, or nil.
func Shortfall(run *cleanupv1.Run) error {
	if len(run.Unread) > 0 {
		first := run.Unread[0]
		if first.Reason == shared.ReasonForbidden {
			return status.Stalled(first.Reason, "the last run left out what its account may not list (see status.lastRun.unread): "+
				"grant list and delete there, or exclude it: %s", first.Message)
		}
		return status.Waiting(first.Reason, "the last run could not list %s, and the next will try again: %s", first.Kind, first.Message)
	}
	if run.Failed > 0 && len(run.Sample) > 0 {
		first := run.Sample[0]
		return status.Waiting(cleanupv1.ReasonRunIncomplete, "the last run failed on %s (see status.lastRun.sample), and the next will try again: %s: %s",
			status.Count(int(run.Failed), "object"), first.Object, first.Message)
	}
	return nil
}
