package gittrack

import (
	"cmp"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/apply"
	"github.com/tenure-operator/tenure/internal/gitplan"
	"github.com/tenure-operator/tenure/internal/manifest"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/pass"
	"github.com/tenure-operator/tenure/internal/status"
)

func (w *work) suspended() (pass.Outcome, error) {
	const message = "Nothing is fetched, applied, repaired or pruned while spec.suspend is set."
	status.Set(w.track, gittrackv1.ConditionHealthy, metav1.ConditionUnknown, gittrackv1.ReasonHealthUnknown, "The track is suspended.")
	if err := w.modeProblem(); err != nil {
		return pass.Outcome{}, err
	}
	if w.status.AppliedCommit == "" || w.status.AppliedCommit != w.status.Commit {
		return pass.Outcome{}, status.Waiting(shared.ReasonSuspended, message)
	}
	return pass.Outcome{Reason: shared.ReasonSuspended, Message: message}, nil
}

// adjourn ends a pass that waits for the git server. A verdict on this spec stands until there is a new one, so
// that a run or a restart does not make a ready track look unready.
func (w *work) adjourn(err error) error {
	w.memory.consulted = cmp.Or(w.memory.consulted, w.started)
	if _, reason := status.Classify(err); err != nil && reason != gittrackv1.ReasonFetching {
		return err
	}
	if w.status.ObservedGeneration == w.track.GetGeneration() {
		return nil
	}
	return cmp.Or(w.modeProblem(), err, status.Waiting(gittrackv1.ReasonFetching, "reading the other tracks on the repository"))
}

// conclude fills in the status, and returns the verdict: the first problem that there is, in order of cause.
func (w *work) conclude(results []apply.Result, prune *gitplan.Prune, unfetched, held error) (pass.Outcome, error) {
	m := w.memory
	if w.awaitsGit.Load() {
		return pass.Outcome{}, unfetched
	}
	w.status.Commit = m.snapshot.Commit()
	w.reportSkipped()
	if unfetched == nil {
		w.status.Spared = status.Sample(prune.Spared)
	}
	unapplied := w.reportResults(results, prune)
	if unapplied == nil && !w.spec.DryRun && w.status.ObjectsInSync == w.status.ObjectsDiscovered {
		w.status.AppliedCommit = w.status.Commit
	}
	if err := cmp.Or(w.modeProblem(), unfetched, unapplied, held, w.pruneProblem(prune)); err != nil {
		return pass.Outcome{}, err
	}
	if preview := w.status.Preview; preview != nil {
		return pass.Outcome{Reason: gittrackv1.ReasonDryRun, Message: fmt.Sprintf("Commit %s would create %d, change %d and prune %d: see status.preview.",
			short(w.status.Commit), preview.Create, preview.Change, preview.Prune)}, nil
	}
	return pass.Outcome{Reason: gittrackv1.ReasonSynced,
		Message: fmt.Sprintf("Commit %s is applied: %s.", short(w.status.Commit), status.Count(m.declared.Discovered(), "object"))}, nil
}

func (w *work) reportSkipped() {
	skipped := w.memory.declared.Skipped()
	w.status.FilesSkipped, w.status.Skipped = status.Int32(len(skipped)), nil
	for _, skip := range skipped[:min(len(skipped), shared.MaxSample)] {
		w.status.Skipped = append(w.status.Skipped, gittrackv1.SkippedFile{File: status.Bound(skip.File), Reason: status.Bound(skip.Reason)})
	}
}

// reportResults writes the counts and the failures, and returns the problem of a commit that has not applied.
func (w *work) reportResults(results []apply.Result, prune *gitplan.Prune) error {
	declared := w.memory.declared
	counts := gittrackv1.ObjectCounts{ObjectsDiscovered: status.Int32(declared.Discovered()), ObjectsHealthy: w.status.ObjectsHealthy}
	failures, failed := slices.Clone(declared.Failures[:min(len(declared.Failures), shared.MaxSample)]), len(declared.Failures)
	for i, result := range results {
		object := &declared.Objects[i]
		inSync := result.Err == nil && (!w.spec.DryRun || result.Action == apply.Unchanged)
		if inSync {
			counts.ObjectsInSync++
		}
		if inSync && (object.RunOnce || object.Strategy == apply.StrategyNever) {
			counts.ObjectsIgnored++
		}
		if inSync || w.live(object) != nil {
			counts.ObjectsApplied++
		}
		if result.Err == nil || result.Action == apply.NeedsApproval {
			continue
		}
		w.unfinished = w.unfinished || result.Action != apply.Contested
		if failed++; len(failures) < shared.MaxSample {
			failures = append(failures, gitplan.NewFailure(object.Position, new(object.Ref()), reasonOf(result), result.Err.Error()))
		}
	}
	for _, finding := range status.Sample(prune.Failed) {
		failures = append(failures, gitplan.NewFailure(manifest.Position{}, &finding.Object, gittrackv1.ReasonPruneFailed, finding.Message))
	}
	w.status.ObjectCounts, w.status.Failures = counts, failures[:min(len(failures), shared.MaxSample)]
	if failed == 0 {
		return nil
	}

	first, problem, waits := failures[0], status.Waiting, ""
	if len(declared.Failures) > 0 {
		problem = status.Stalled
	}
	if !prune.Settled() && declared.Blocked(results) {
		waits = ", and nothing is pruned until then"
	}
	return problem(first.Reason, "%s must be fixed (see status.failures)%s. %s", status.Count(failed, "failure"), waits, describe(first))
}

func reasonOf(result apply.Result) string {
	switch {
	case result.Action == apply.Conflict:
		return shared.ReasonConflict
	case result.Action == apply.Contested:
		return gittrackv1.ReasonContested
	case result.Action == apply.Terminating:
		return gittrackv1.ReasonTerminating
	case apierrors.IsForbidden(result.Err):
		return shared.ReasonForbidden
	}
	return gittrackv1.ReasonApplyFailed
}

func describe(failure gittrackv1.Failure) string {
	where := manifest.Position{File: failure.File, Line: int(failure.Line)}.String()
	if failure.Object != nil {
		where += ": " + failure.Object.String()
	}
	return where + ": " + failure.Message
}

func (w *work) pruneProblem(prune *gitplan.Prune) error {
	if len(prune.Failed) > 0 {
		w.unfinished = true
		first := status.Sample(prune.Failed)[0]
		return status.Waiting(gittrackv1.ReasonPruneFailed, "%s cannot be deleted (see status.failures). %s: %s",
			status.Count(len(prune.Failed), "object"), first.Object, first.Message)
	}
	if err := w.firstUnseen(); err != nil {
		return status.Waiting(gittrackv1.ReasonPruneFailed, "what has left git is not known in full: %w", err)
	}
	return nil
}

// live returns a declared object if it exists and has the track's label.
func (w *work) live(object *gitplan.Object) *objects.Metadata {
	if obj := w.Owned.Get(object.Ref()); obj != nil && obj.Labels[shared.OwnerLabel] == w.label {
		return obj
	}
	return nil
}
