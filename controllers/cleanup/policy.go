// Package cleanup runs cleanup policies on their schedules, and deletes objects whose TTL has ended.
package cleanup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	cleanupv1 "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/internal/match"
	"github.com/tenure-operator/tenure/internal/pass"
	"github.com/tenure-operator/tenure/internal/platform"
	"github.com/tenure-operator/tenure/internal/status"
	"github.com/tenure-operator/tenure/internal/sweep"
)

// +kubebuilder:rbac:groups=cleanup.tenure.dev,resources=cleanuppolicies;clustercleanuppolicies,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=cleanup.tenure.dev,resources=cleanuppolicies/status;clustercleanuppolicies/status,verbs=update

// policyWorkers leaves room for small runs beside many large ones. A policy that waits for a tick needs none.
const policyWorkers = 32

// Policies reconciles CleanupPolicies and ClusterCleanupPolicies.
type Policies struct {
	*platform.Platform

	waiting *kindWaiters
}

// Register adds a controller for each of the two kinds to mgr.
func (r *Policies) Register(mgr manager.Manager) error {
	r.waiting = newKindWaiters(r.Catalog)
	register := func(kind cleanupv1.Policy) error {
		return pass.Controller[cleanupv1.Policy]{Kind: kind, Workers: policyWorkers, Work: r.reconcile, Watch: r.waiting.Watch}.Register(mgr, r.Platform)
	}
	return errors.Join(register(&cleanupv1.CleanupPolicy{}), register(&cleanupv1.ClusterCleanupPolicy{}))
}

func (r *Policies) reconcile(ctx context.Context, p *pass.Pass, policy cleanupv1.Policy) (pass.Outcome, error) {
	state := policy.PolicyStatus()
	state.NextExecutionTime = nil
	if sweep.CurrentRun(policy) == nil {
		state.Held = nil // An approval is good only under the spec that was held.
	}
	if policy.PolicySpec().Suspend || policy.GetDeletionTimestamp() != nil {
		// A request is used up, so that it cannot start a run long afterwards.
		return pass.Outcome{Reason: shared.ReasonSuspended, Message: "Nothing is deleted while spec.suspend is set."}, p.ClaimRun(ctx)
	}

	served, err := r.Catalog.Snapshot(ctx)
	if err != nil {
		return pass.Outcome{}, err
	}
	rule, err := sweep.Compile(policy, served)
	if err != nil {
		return pass.Outcome{}, status.Stalled(shared.ReasonInvalidSpec, "%w", err)
	}
	if len(rule.Matcher.Unresolved) > 0 {
		r.waiting.add(p.Owner, served)
	}

	actor, err := r.Actors.For(ctx, policy.GetNamespace(), policy.PolicySpec().Account)
	if trigger := r.trigger(p, policy, rule.Timetable); err == nil && trigger != "" {
		err = r.run(ctx, p, policy, job{trigger, rule, actor})
	}

	now := r.Clock.Now()
	next := rule.Timetable.Next(now)
	state.NextExecutionTime = &metav1.Time{Time: next}
	outcome := pass.Outcome{Reason: cleanupv1.ReasonScheduled, Message: describe(policy), Again: next.Sub(now)}
	if err == nil {
		// A run that outlasts a tick is followed at once by the next. One that failed is left to backoff.
		outcome.Again = max(outcome.Again, time.Millisecond)
	}
	return outcome, cmp.Or(err, standingProblem(policy, rule.Matcher))
}

// trigger returns what calls for a run now, or "" if nothing does.
func (r *Policies) trigger(p *pass.Pass, policy cleanupv1.Policy, timetable sweep.Timetable) cleanupv1.Trigger {
	switch now := r.Clock.Now(); {
	case deletion.Approved(policy, policy.PolicyStatus().Held):
		return cleanupv1.TriggerApproval
	case p.RunRequested():
		return cleanupv1.TriggerRequest
	case !timetable.Next(now).After(now):
		return cleanupv1.TriggerSchedule
	}
	return ""
}

// standingProblem follows from the status alone, so the passes between two runs agree with the first of them.
func standingProblem(policy cleanupv1.Policy, matcher *match.Matcher) error {
	if held := policy.PolicyStatus().Held; held != nil {
		return deletion.HeldError(held)
	}
	if unresolved := matcher.Unresolved; len(unresolved) > 0 {
		if unresolved[0].Type == field.ErrorTypeNotFound {
			return status.Waiting(cleanupv1.ReasonKindNotResolved, "%w", unresolved.ToAggregate())
		}
		return status.Stalled(cleanupv1.ReasonKindNotResolved, "%w", unresolved.ToAggregate())
	}
	if run := sweep.CurrentRun(policy); run != nil {
		return sweep.Shortfall(run)
	}
	return nil
}

func describe(policy cleanupv1.Policy) string {
	if run := sweep.CurrentRun(policy); run != nil {
		return fmt.Sprintf("The last run %s.", sweep.Summary(run))
	}
	return "Waiting for the next tick."
}
