package distribution

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/apply"
	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/internal/distribution"
	"github.com/tenure-operator/tenure/internal/pass"
	"github.com/tenure-operator/tenure/internal/status"
)

const (
	// adoptionRecheck finds that the owner of an object in the way has gone, which leaves the object as it is.
	adoptionRecheck = time.Minute
	// heldRecheck retries failed copies during a hold, which by itself asks for no other pass.
	heldRecheck = 10 * time.Second
)

// withdrawn is counted beside the applier's actions.
const withdrawn apply.Action = "Withdrawn"

// report gathers what a pass did.
type report struct {
	plan   *distribution.Plan
	faults []distribution.Fault
	spared []shared.Finding
	done   map[apply.Action]int
	synced int
	// missing and vanishing add to the plan what only a write showed. skipped counts their copies.
	missing, vanishing sets.Set[string]
	skipped            int
	again              time.Duration
}

func newReport(plan *distribution.Plan) *report {
	return &report{
		plan:      plan,
		faults:    slices.Clone(plan.Faults),
		done:      map[apply.Action]int{},
		missing:   plan.Missing.Clone(),
		vanishing: sets.New[string](),
	}
}

// applied takes the results for the plan's copies.
func (r *report) applied(results []apply.Result) {
	for i, result := range results {
		switch ref := r.plan.Copies[i].Ref(); {
		case result.Err == nil:
			r.synced++
			if result.Wrote() {
				r.done[result.Action]++
			}
		case apierrors.HasStatusCause(result.Err, corev1.NamespaceTerminatingCause):
			r.vanishing.Insert(ref.Namespace)
			r.skipped++
		case isMissingNamespace(result.Err):
			if r.vanishing.Insert(ref.Namespace); r.plan.Listed.Has(ref.Namespace) {
				r.missing.Insert(ref.Namespace)
			}
			r.skipped++
		default:
			r.faults = append(r.faults, distribution.Fault{Object: ref, Err: r.problemOf(result)})
		}
	}
}

func isMissingNamespace(err error) bool {
	refusal, ok := errors.AsType[*apierrors.StatusError](err)
	return ok && apierrors.IsNotFound(err) && refusal.ErrStatus.Details != nil && refusal.ErrStatus.Details.Kind == "namespaces"
}

func (r *report) problemOf(result apply.Result) error {
	switch {
	case errors.Is(result.Err, apply.ErrForeign):
		return status.Stalled(shared.ReasonConflict, "%w: delete it, or set spec.adopt to take it over", result.Err)
	case result.Action == apply.Conflict:
		return status.Stalled(shared.ReasonConflict, "%w", result.Err)
	case result.Action == apply.Contested:
		r.recheck(result.RetryAfter)
		return status.Waiting(installer.ReasonCopyContested, "%w", result.Err)
	case result.Action == apply.Terminating:
		return status.Waiting(installer.ReasonCopyTerminating, "%w", result.Err)
	case apierrors.IsForbidden(result.Err) && r.plan.Blind():
		return fmt.Errorf("%w; check that the namespace exists, and the account's rights in it", result.Err)
	}
	return result.Err
}

func (r *report) recheck(after time.Duration) {
	r.again = min(cmp.Or(r.again, after), after)
}

// withdrew takes the gate's results for unwanted copies.
func (r *report) withdrew(results []deletion.Result) {
	for _, result := range results {
		switch {
		case result.Verdict == deletion.Deleted:
			r.done[withdrawn]++
		case result.Reason == deletion.ReasonKept:
			r.spared = append(r.spared, result.Finding)
		case result.Verdict == deletion.Failed:
			_, reason := status.Classify(result.Err)
			if result.Reason == shared.ReasonForbidden {
				// The copy was found with the operator's rights, and the account may not know of its namespace.
				if reason = result.Reason; r.plan.Blind() && !r.plan.Listed.Has(result.Object.Namespace) {
					result.Object.Namespace = "*"
				}
			}
			r.faults = append(r.faults, distribution.Fault{Object: result.Object, Err: status.Retrying(reason, "it cannot be withdrawn: %w", result.Err)})
		}
	}
}

// changes says what was written, or returns "".
func (r *report) changes() string {
	var counts []string
	for _, action := range slices.Sorted(maps.Keys(r.done)) {
		counts = append(counts, fmt.Sprintf("%d %s", r.done[action], strings.ToLower(string(action))))
	}
	if len(counts) == 0 {
		return ""
	}
	return "Copies: " + strings.Join(counts, ", ")
}

// conclude fills in the status, and returns the pass's outcome. stopped is why nothing could be withdrawn, if so.
func (r *report) conclude(d *installer.Distribution, stopped error) (pass.Outcome, error) {
	s := &d.Status
	if d.Spec.Adopt && len(r.faults) > 0 {
		r.recheck(adoptionRecheck)
	}
	slices.SortStableFunc(r.faults, func(a, b distribution.Fault) int { return a.Object.Compare(b.Object) })
	var failures []shared.Finding
	for _, fault := range r.faults[:min(len(r.faults), shared.MaxSample)] {
		_, reason := status.Classify(fault.Err)
		failures = append(failures, shared.Finding{Object: fault.Object, Reason: reason, Message: fault.Err.Error()})
	}
	s.Failures, s.Spared, s.MissingNamespaces = status.Sample(failures), status.Sample(r.spared), sets.List(r.missing)
	s.Targets = status.Int32(r.plan.Active.Len() - r.vanishing.Len())
	s.Copies, s.Synced = status.Int32(r.plan.Wanted-r.skipped), status.Int32(r.synced)

	problem := r.problem(s, stopped)
	message := fmt.Sprintf("%s in %s", status.Count(r.synced, "object"), status.Count(int(s.Targets), "namespace"))
	return pass.Outcome{Reason: installer.ReasonDistributed, Message: message, Again: r.again}, problem
}

// problem returns the one problem that the conditions name: a hold or a doubt, else the first fault, else the
// missing namespaces. A fault that may pass comes before one that will not, so that it is tried again.
func (r *report) problem(s *installer.DistributionStatus, stopped error) error {
	transient := slices.IndexFunc(r.faults, func(fault distribution.Fault) bool {
		outlook, _ := status.Classify(fault.Err)
		return outlook == status.Transient
	})
	switch {
	case stopped != nil:
		if transient >= 0 {
			r.recheck(heldRecheck)
		}
		return stopped
	case len(r.faults) == 1:
		return fmt.Errorf("%s: %w", r.faults[0].Object, r.faults[0].Err)
	case len(r.faults) > 1:
		first := r.faults[max(transient, 0)]
		return fmt.Errorf("%d failures (see status.failures), such as %s: %w", len(r.faults), first.Object, first.Err)
	case len(s.MissingNamespaces) > 0:
		return status.Waiting(installer.ReasonNamespaceNotFound, "create these namespaces, or remove them from spec.targetNamespaces: %s",
			strings.Join(s.MissingNamespaces, ", "))
	}
	return nil
}
