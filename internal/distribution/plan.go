package distribution

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/apply"
	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/internal/identity"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/status"
)

// Fault is what is wrong with one source or one copy.
type Fault struct {
	Object shared.ObjectRef
	Err    error
}

// Plan is what a distribution is to have.
type Plan struct {
	Targets
	// Copies are the manifests to apply.
	Copies []apply.Manifest
	// Wanted counts the copies, with those that a fault keeps out of Copies.
	Wanted int
	// Faults are the sources that cannot be used, and the copies that must not be made.
	Faults []Fault

	distribution *installer.Distribution
}

// Options returns how a distribution applies its copies.
func Options(d *installer.Distribution, actor identity.Actor) apply.Options {
	options := apply.Options{Owner: Owner(d), Actor: actor, Tenant: d.Spec.ServiceAccountName != "", ExactData: true, Adoption: apply.AdoptNothing}
	if d.Spec.Adopt {
		options.Adoption = apply.AdoptAll
	}
	return options
}

// NewPlan reads the namespaces and the sources. What cannot be read is in the plan, and stops nothing else.
func NewPlan(ctx context.Context, cluster Cluster, d *installer.Distribution) *Plan {
	p := &Plan{Targets: findTargets(ctx, cluster, &d.Spec), distribution: d}
	everywhere := sets.List(p.Active)
	elsewhere := slices.DeleteFunc(slices.Clone(everywhere), func(name string) bool { return name == d.Namespace })
	for _, ref := range Sources(d) {
		original, err := cluster.Original(ctx, ref)
		if err == nil {
			err = original.Refusal
		}
		p.declare(ref, elsewhere, original.Copy, err)
	}
	if d.Spec.Adopt {
		p.spareOriginals(ctx, cluster)
	}
	for _, binding := range d.Spec.RoleBindings {
		manifest, err := bindingOf(binding)
		p.declare(bindingRef(binding), everywhere, manifest, err)
	}
	return p
}

func (p *Plan) declare(ref shared.ObjectRef, namespaces []string, manifest apply.Manifest, fault error) {
	p.Wanted += len(namespaces)
	if fault != nil {
		p.Faults = append(p.Faults, Fault{ref, fault})
		return
	}
	p.Copies = slices.Grow(p.Copies, len(namespaces))
	for _, manifest.Namespace = range namespaces {
		p.Copies = append(p.Copies, manifest)
	}
}

// spareOriginals keeps adoption away from other distributions' sources. Two distributions that target each
// other's namespace would otherwise turn both originals into copies, and delete them when they go.
func (p *Plan) spareOriginals(ctx context.Context, cluster Cluster) {
	all, unlisted := cluster.Distributions(ctx)
	sources := sets.New[shared.ObjectRef]()
	for i := range all {
		sources.Insert(Sources(&all[i])...)
	}
	p.Copies = slices.DeleteFunc(p.Copies, func(m apply.Manifest) bool {
		var fault error
		if unlisted != nil {
			fault = fmt.Errorf("checking that it is no other distribution's source: %w", unlisted)
		} else if sources.Has(m.Ref()) {
			fault = guardOriginal(ctx, cluster, m.Ref())
		}
		if fault != nil {
			p.Faults = append(p.Faults, Fault{m.Ref(), fault})
		}
		return fault != nil
	})
}

func guardOriginal(ctx context.Context, cluster Cluster, ref shared.ObjectRef) error {
	original, err := cluster.Original(ctx, ref)
	if _, reason := status.Classify(err); reason == installer.ReasonSourceNotFound {
		return nil
	}
	if err != nil || original.Refusal != nil {
		return err
	}
	return status.Stalled(shared.ReasonConflict, "it is the source of another distribution, so it is not adopted: remove it from one of the two")
}

// Withdrawal works out which of the distribution's copies are to go, and whether that needs approval. The
// results are for the unwanted copies that stay. It only reads. mine is session.Mine() from before any copy
// of this plan was applied.
func (p *Plan) Withdrawal(ctx context.Context, session *apply.Session, mine []*objects.Metadata) (deletion.Proposal, []deletion.Result) {
	if p.Doubt != nil {
		mine = nil
	}
	return session.Propose(ctx, deletion.Withdraw, p.removal(mine))
}

// WithdrawalBase returns the number of copies that a withdrawal is measured against.
func (p *Plan) WithdrawalBase(mine []*objects.Metadata) int { return p.removal(mine).Owned }

func (p *Plan) removal(mine []*objects.Metadata) deletion.Removal {
	removal := deletion.Removal{MaxDeletions: p.distribution.Spec.MaxDeletions, Standing: p.distribution.Status.Held}
	// What is declared stays, whether or not its source can be used.
	declared := sets.New(Declared(p.distribution)...)
	for _, obj := range mine {
		active := p.Active.Has(obj.Namespace)
		if !IsCopyKind(obj) || !active && !p.dropped(obj.Namespace) {
			continue
		}
		removal.Owned++
		if !active || !declared.Has(anywhere(shared.RefTo(obj))) {
			removal.Doomed = append(removal.Doomed, obj)
		}
	}
	removal.Owned = deletion.Base(p.distribution.Status.WithdrawalBase, removal.Owned, len(removal.Doomed))
	return removal
}

// Withdraw deletes copies through the gate. Bindings go last, since the account's own rights may come from them.
func Withdraw(ctx context.Context, session *apply.Session, copies []*objects.Metadata) []deletion.Result {
	var data, bindings []*objects.Metadata
	for _, obj := range copies {
		if obj.Kind == RoleBinding.Kind {
			bindings = append(bindings, obj)
		} else {
			data = append(data, obj)
		}
	}
	return slices.Concat(session.Remove(ctx, deletion.Withdraw, data...), session.Remove(ctx, deletion.Withdraw, bindings...))
}

// IsCopyKind reports whether obj is of a kind that distributions make. Owner marks on anything else are forged.
func IsCopyKind(obj *objects.Metadata) bool {
	return slices.Contains(CopyKinds, obj.GroupVersionKind())
}

func anywhere(ref shared.ObjectRef) shared.ObjectRef {
	ref.Namespace = ""
	return ref
}
