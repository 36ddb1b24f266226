package preview

import (
	"context"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/internal/distribution"
)

// cluster reads as the operator does: sources and namespaces as the account, and other distributions beyond it.
type cluster struct {
	distribution.Live

	others client.Reader
}

func (c cluster) Distributions(ctx context.Context) ([]installer.Distribution, error) {
	return distribution.Live{Reader: c.others}.Distributions(ctx)
}

func (p *previewer) distribution(ctx context.Context, d *installer.Distribution) error {
	if err := p.actAs(ctx, d); err != nil {
		return err
	}
	applier, err := p.Applier(ctx, d, &p.plan.Caveats, p.actor)
	if err != nil {
		return err
	}
	plan := distribution.NewPlan(ctx, cluster{distribution.Live{Reader: p.actor, Spec: &d.Spec}, p.Narrowing(d.Namespace, &p.plan.Caveats)}, d)
	for _, fault := range plan.Faults {
		p.fail(fault.Object, fault.Err.Error())
	}
	for _, name := range sets.List(plan.Missing) {
		p.plan.Notef("Namespace %s does not exist, and gets its copies once it does.", name)
	}

	options := distribution.Options(d, p.actor.Actor)
	options.DryRun = true
	dryRun := applier.Begin(options)
	if err := p.applied(ctx, plan.Copies, dryRun.Apply(ctx, plan.Copies...)); err != nil {
		return err
	}
	if plan.Doubt != nil {
		p.failed(shared.Finding{Object: p.plan.Resource, Reason: deletion.ReasonDoubt, Message: plan.Doubt.Error()})
		return nil
	}
	proposal, stopped := plan.Withdrawal(ctx, dryRun, dryRun.Mine())
	p.stopped(stopped)
	return p.deleted(ctx, proposal.Doomed, proposal)
}
