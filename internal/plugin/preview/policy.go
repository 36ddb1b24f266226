package preview

import (
	"context"
	"time"

	cleanupv1 "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
)

func (p *previewer) policy(ctx context.Context, policy cleanupv1.Policy) error {
	if err := p.actAs(ctx, policy); err != nil {
		return err
	}
	forecast, err := p.Forecast(policy, p.served, &p.plan.Caveats)
	if err != nil {
		return err
	}
	p.plan.At = time.Now()
	if next := forecast.Timetable.Next(p.plan.At); !p.options.Now && next.After(p.plan.At) {
		p.plan.At = next
	}
	plan, err := forecast.Plan(ctx, p.actor, p.plan.At)
	if err != nil {
		return err
	}
	p.stopped(plan.Stopped)
	return p.deleted(ctx, plan.Doomed, plan.Proposal)
}
