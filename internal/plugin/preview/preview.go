// Package preview works out what a track, a policy or a distribution would do, with the operator's own
// decision code. Every write that it sends is a dry run.
package preview

import (
	"context"
	"fmt"
	"slices"

	cleanupv1 "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/apply"
	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/internal/gitsource"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/plugin/session"
	"github.com/tenure-operator/tenure/internal/resources"
)

// Options vary a preview.
type Options struct {
	// From is a local checkout, which stands in for a track's repository.
	From string
	// Now judges a policy for a run that starts at once, and not for its next tick.
	Now bool
	// Diffs asks for the diff of each object that would be made or changed.
	Diffs bool
}

// previewer is the work on one Plan.
type previewer struct {
	*session.Session

	options Options
	plan    *Plan
	served  *kinds.Snapshot
	git     *gitsource.Cache
	actor   session.Actor
	witness *witness
}

// Of previews resources, which may be stored or have come from Admit. Tracks on one repository share a fetch.
// The session's catalog should be fresh.
func Of(ctx context.Context, s *session.Session, options Options, subjects ...shared.Resource) ([]*Plan, error) {
	served, err := s.Catalog.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	git := gitsource.NewCache(ctx, gitsource.Options{})
	plans := make([]*Plan, len(subjects))
	for i, subject := range subjects {
		plan := &Plan{Resource: resources.Ref(subject), Changes: []Change{}}
		p := &previewer{Session: s, options: options, plan: plan, served: served, git: git}
		if err := p.preview(ctx, subject); err != nil {
			return nil, fmt.Errorf("%s: %w", resources.Name(plan.Resource), err)
		}
		slices.SortStableFunc(plan.Changes, func(a, b Change) int { return a.Object.Compare(b.Object) })
		plans[i] = plan
	}
	return plans, context.Cause(ctx)
}

func (p *previewer) preview(ctx context.Context, resource shared.Resource) error {
	switch resource := resource.(type) {
	case gittrackv1.Track:
		return p.track(ctx, resource)
	case cleanupv1.Policy:
		return p.policy(ctx, resource)
	case *installer.Distribution:
		return p.distribution(ctx, resource)
	}
	return nil
}

// actAs takes on the rights that the resource is judged with.
func (p *previewer) actAs(ctx context.Context, resource shared.Resource) (err error) {
	if p.actor, err = p.ActorFor(ctx, resource, &p.plan.Caveats); err != nil {
		return err
	}
	if p.actor.Exact {
		p.plan.Account = p.actor.Username
	}
	p.witness = &witness{Client: p.actor.Client}
	p.actor.Client = p.witness
	p.noteStandstill(resource)
	return nil
}

func (p *previewer) noteStandstill(resource shared.Resource) {
	controls := resources.ControlsOf(resource)
	if controls.Suspend {
		p.plan.Notef("It is suspended, and does this only once it is resumed.")
	}
	if controls.DryRun {
		p.plan.Notef("It is a dry run, and does this only once spec.dryRun is unset.")
	}
}

// applied takes the results of a dry run, one for each manifest.
func (p *previewer) applied(ctx context.Context, manifests []apply.Manifest, results []apply.Result) error {
	changes, unread := make([]Change, len(results)), make([]error, len(results))
	var changed []int
	for i, result := range results {
		switch ref := manifests[i].Ref(); {
		case result.Action == apply.NeedsApproval:
			changes[i], changed = Change{Object: ref, Action: apply.Recreated}, append(changed, i)
		case result.Err != nil:
			p.fail(ref, result.Err.Error())
		case result.Wrote():
			changes[i], changed = Change{Object: ref, Action: result.Action}, append(changed, i)
		}
	}
	err := p.Limiter.Each(ctx, len(changed), func(n int) {
		if i := changed[n]; p.options.Diffs {
			changes[i].Diff, unread[i] = p.diff(ctx, &manifests[i], changes[i].Action)
		}
	})
	for _, i := range changed {
		if p.plan.Changes = append(p.plan.Changes, changes[i]); unread[i] != nil {
			p.plan.Missed("the body of "+changes[i].Object.String(), unread[i])
		}
	}
	return err
}

// deleted takes the objects that the gate would let through, and what else an approval would cover.
func (p *previewer) deleted(ctx context.Context, doomed []*objects.Metadata, proposal deletion.Proposal) error {
	if p.plan.Proposal = proposal; len(proposal.Doomed) > 0 {
		p.plan.Hold = proposal.Reason
	}
	refused, err := p.actor.Refused(ctx, doomed)
	for _, obj := range doomed {
		if refused.Has(obj.UID) {
			p.fail(shared.RefTo(obj), p.actor.Username+" may not delete it")
		} else {
			p.plan.Changes = append(p.plan.Changes, Change{Object: shared.RefTo(obj), Action: Deleted})
		}
	}
	return err
}

// stopped takes the gate's results for the objects that it would not let through.
func (p *previewer) stopped(results []deletion.Result) {
	for _, result := range results {
		if result.Verdict == deletion.Failed {
			p.failed(result.Finding)
		} else {
			p.plan.Spared = append(p.plan.Spared, result.Finding)
		}
	}
}

func (p *previewer) failed(finding shared.Finding) {
	p.plan.Failures = append(p.plan.Failures, Failure{resources.Name(finding.Object), finding.Message, finding.Reason == deletion.ReasonDoubt})
}

func (p *previewer) fail(ref shared.ObjectRef, message string) {
	p.failed(shared.Finding{Object: ref, Message: message})
}
