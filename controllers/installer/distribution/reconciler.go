// Package distribution reconciles Distributions.
package distribution

import (
	"context"
	"errors"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/apply"
	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/internal/distribution"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/metrics"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/pass"
	"github.com/tenure-operator/tenure/internal/platform"
	"github.com/tenure-operator/tenure/internal/status"
)

// +kubebuilder:rbac:groups=installer.tenure.dev,resources=distributions,verbs=patch
// +kubebuilder:rbac:groups=installer.tenure.dev,resources=distributions/status,verbs=update

const workers = 16

type reconciler struct {
	*platform.Platform

	// distributions is the manager's cache.
	distributions client.Reader
	// memories holds a *memory for each distribution.
	memories sync.Map
}

// Setup adds the controller to mgr.
func Setup(mgr manager.Manager, services *platform.Platform) error {
	r := &reconciler{Platform: services, distributions: mgr.GetClient()}
	return errors.Join(
		mgr.GetFieldIndexer().IndexField(context.Background(), &installer.Distribution{}, byCopy, copyKeys),
		pass.Controller[*installer.Distribution]{
			Kind:    &installer.Distribution{},
			Workers: workers,
			Work:    r.reconcile,
			Forget:  r.forget,
			Watch:   r.watch,
		}.Register(mgr, services),
	)
}

func (r *reconciler) reconcile(ctx context.Context, p *pass.Pass, d *installer.Distribution) (pass.Outcome, error) {
	if d.DeletionTimestamp != nil {
		return pass.Outcome{}, r.finalize(ctx, p, d)
	}
	if err := p.AddFinalizer(ctx); err != nil {
		return pass.Outcome{}, err
	}
	if d.Spec.Suspend {
		return suspended(p, d)
	}
	actor, err := r.Actors.For(ctx, d.Namespace, d.Spec.Account)
	if err != nil {
		return pass.Outcome{}, err
	}
	if err := r.startWatches(ctx, d); err != nil {
		return pass.Outcome{}, err
	}

	began, view := r.Clock.Now(), r.view(d, actor)
	plan := distribution.NewPlan(ctx, view, d)
	session := r.Applier.Begin(distribution.Options(d, actor))
	session.ForgetOutside(plan.Active)
	report := newReport(plan)
	doomed, held := judgeWithdrawal(ctx, p, d, session, report)
	if d.Status.Held != nil || d.Status.WithdrawalBase != nil {
		// A pass that is interrupted must leave these behind, since its copies make the withdrawal look smaller.
		if err := p.Save(ctx); err != nil {
			return pass.Outcome{}, err
		}
	}
	report.applied(view.apply(ctx, session, plan.Copies))
	if ctx.Err() != nil {
		return pass.Outcome{}, context.Cause(ctx)
	}
	report.withdrew(distribution.Withdraw(ctx, session, doomed))

	if changes := report.changes(); changes != "" {
		metrics.SyncDuration.WithLabelValues(p.Owner.Kind).Observe(r.Clock.Since(began).Seconds())
		r.Events.Normal(d, installer.ReasonDistributed, changes)
	}
	p.EchoRun()
	return report.conclude(d, held)
}

// suspended leaves Ready as true or false as it was.
func suspended(p *pass.Pass, d *installer.Distribution) (pass.Outcome, error) {
	const message = "Copies are neither made, repaired nor withdrawn while spec.suspend is set."
	p.EchoRun()
	if !wasReady(&d.Status) {
		return pass.Outcome{}, status.Waiting(shared.ReasonSuspended, message)
	}
	return pass.Outcome{Reason: shared.ReasonSuspended, Message: message}, nil
}

// wasReady asks the last pass's counts if a missing admission policy has since overwritten its verdict.
func wasReady(s *installer.DistributionStatus) bool {
	ready := meta.FindStatusCondition(s.Conditions, shared.ConditionReady)
	if ready != nil && ready.Reason == shared.ReasonAdmissionPolicyMissing {
		return s.Copies > 0 && s.Synced == s.Copies && s.Held == nil && len(s.Failures)+len(s.MissingNamespaces) == 0
	}
	return meta.IsStatusConditionTrue(s.Conditions, shared.ConditionReady)
}

// judgeWithdrawal returns the copies that may be withdrawn, or why that has to wait.
func judgeWithdrawal(ctx context.Context, p *pass.Pass, d *installer.Distribution, session *apply.Session, report *report) ([]*objects.Metadata, error) {
	mine := session.Mine()
	proposal, stopped := report.plan.Withdrawal(ctx, session, mine)
	report.withdrew(stopped)
	doubt := report.plan.Doubt
	undecided := doubt != nil || slices.ContainsFunc(stopped, func(stop deletion.Result) bool { return stop.Verdict == deletion.Failed })
	if undecided && len(mine) > 0 {
		base := status.Int32(report.plan.WithdrawalBase(mine))
		d.Status.WithdrawalBase = new(min(base, ptr.Deref(d.Status.WithdrawalBase, base)))
	} else {
		d.Status.WithdrawalBase = nil
	}
	if doubt != nil || len(proposal.Doomed) == 0 && proposal.Reason != "" {
		return nil, doubt // A standing hold stays as it is, also while none of its copies can be read.
	}
	if err := p.Release(ctx, &d.Status.Held, proposal); err != nil {
		return nil, err
	}
	return proposal.Doomed, nil
}

// startWatches comes before anything is read, so that no change falls between the two.
func (r *reconciler) startWatches(ctx context.Context, d *installer.Distribution) error {
	errs := []error{r.Everything.Ensure(ctx, kinds.Namespace.GroupKind())}
	for _, declared := range distribution.Declared(d) {
		errs = append(errs, r.Everything.Ensure(ctx, declared.GroupKind()))
	}
	// The spec does not say which kinds it has had copies of.
	for _, kind := range distribution.CopyKinds {
		errs = append(errs, r.Owned.Ensure(ctx, kind.GroupKind()))
	}
	return errors.Join(errs...)
}

func (r *reconciler) forget(owner shared.ObjectRef) {
	r.memories.Delete(owner)
	r.Applier.Forget(owner)
}
