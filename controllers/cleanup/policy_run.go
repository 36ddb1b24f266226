package cleanup

import (
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	cleanupv1 "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/internal/identity"
	"github.com/tenure-operator/tenure/internal/metrics"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/pass"
	"github.com/tenure-operator/tenure/internal/status"
	"github.com/tenure-operator/tenure/internal/sweep"
)

// job is what one run needs.
type job struct {
	trigger cleanupv1.Trigger
	rule    *sweep.Rule
	actor   identity.Actor
}

// run carries out one run, and puts its result in the status. An error means that the run is still owed: its
// tick is recorded only at the end, so whoever leads next finishes what a crash cut short.
func (r *Policies) run(ctx context.Context, p *pass.Pass, policy cleanupv1.Policy, job job) error {
	state, started := policy.PolicyStatus(), r.Clock.Now()
	if err := r.confirm(ctx, p, policy); err != nil {
		return err
	}
	search := job.rule.Sweep(r.Gate, job.actor, r.Operator)
	plan, err := search.Plan(ctx, started)
	if err != nil {
		return err
	}
	if err := plan.Outage(); err != nil {
		return err
	}
	if err := p.ClaimRun(ctx); err != nil {
		return err
	}

	var results []deletion.Result
	if cleared, err := release(ctx, p, policy, plan); err != nil {
		return err
	} else if cleared {
		results = r.Gate.Open(search.Order(p.Owner, job.actor, started)).Delete(ctx, plan.Doomed...)
	}

	run := plan.Report(results)
	run.Trigger, run.Generation = job.trigger, policy.GetGeneration()
	run.Duration.Duration = r.Clock.Since(started).Round(time.Millisecond)
	state.LastRun = run
	if slices.ContainsFunc(results, interrupted) {
		return context.Cause(ctx)
	}
	if job.trigger == cleanupv1.TriggerSchedule {
		metrics.Lateness.WithLabelValues(string(deletion.Cleanup)).Observe(started.Sub(job.rule.Timetable.Next(started)).Seconds())
	}
	state.LastExecutionTime = &metav1.Time{Time: started.Truncate(time.Second)}
	r.announce(policy, plan)
	return nil
}

func interrupted(result deletion.Result) bool { return result.Reason == deletion.ReasonInterrupted }

// confirm makes sure that the cache has not missed a run by the last leader, or a change of mind.
func (r *Policies) confirm(ctx context.Context, p *pass.Pass, policy cleanupv1.Policy) error {
	address := objects.Named(cleanupv1.GroupVersion.WithKind(p.Owner.Kind), p.Owner.Namespace, p.Owner.Name)
	live, err := objects.GetMetadata(ctx, r.Operator, address)
	if apierrors.IsNotFound(err) || err == nil && live.ResourceVersion != policy.GetResourceVersion() {
		return pass.ErrSuperseded
	}
	return err
}

// release reports whether the plan is to be carried out, and records any hold or approval.
func release(ctx context.Context, p *pass.Pass, policy cleanupv1.Policy, plan *sweep.Plan) (bool, error) {
	if policy.PolicySpec().DryRun {
		return false, nil
	}
	state := policy.PolicyStatus()
	if err := p.Release(ctx, &state.Held, plan.Proposal); err != nil {
		if _, reason := status.Classify(err); reason == shared.ReasonHeld {
			return false, nil
		}
		return false, err
	}
	if plan.Reason != "" {
		state.ApprovedSelection = sweep.Selection(policy)
	}
	return true, nil
}

// announce records the run's one event. A hold has its own.
func (r *Policies) announce(policy cleanupv1.Policy, plan *sweep.Plan) {
	run := policy.PolicyStatus().LastRun
	note := fmt.Sprintf("The run %s.", sweep.Summary(run))
	switch shortfall := sweep.Shortfall(run); {
	case policy.PolicyStatus().Held != nil:
	case shortfall != nil:
		r.Events.Warning(policy, cleanupv1.ReasonRunIncomplete, note+" Note that "+shortfall.Error())
	case policy.PolicySpec().DryRun && plan.Reason != "":
		r.Events.Normal(policy, "DryRun", note+" A real run would be held, because "+plan.Reason+".")
	case policy.PolicySpec().DryRun:
		r.Events.Normal(policy, "DryRun", note)
	default:
		r.Events.Normal(policy, "Ran", note)
	}
}
