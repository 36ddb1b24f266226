// Package sweep decides when a cleanup policy runs, and what a run deletes. It only reads, so that a preview
// with a user's credentials gives the very answers that the operator acts on.
package sweep

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	cleanupv1 "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/internal/identity"
	"github.com/tenure-operator/tenure/internal/match"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/ownership"
)

// unprovenLimit is the most that a policy with no maxDeletions deletes in a run before it has been approved.
const unprovenLimit = 100

// Sweep is one look at the cluster on behalf of a policy.
type Sweep struct {
	policy  cleanupv1.Policy
	matcher *match.Matcher
	cluster *match.Cluster
	gate    *deletion.Gate
}

// Plan is what runs would do.
type Plan struct {
	// Proposal has the objects to delete, and the reason if that needs approval.
	deletion.Proposal

	// When gives, for each doomed object, the run that takes it.
	When map[types.UID]time.Time
	// Stopped are the objects that match and stay: those that the gate spares, and those in doubt.
	Stopped []deletion.Result
	// Unread are the places that could not be looked in.
	Unread []match.Unread

	read int
}

// Outage returns an error if nothing at all could be read, for a reason that may soon pass. Such a run has
// not taken place, whereas one that could look somewhere has, and is not repeated before its next tick.
func (p *Plan) Outage() error {
	for _, unread := range p.Unread {
		if p.read == 0 && !apierrors.IsForbidden(unread.Err) {
			return fmt.Errorf("listing %s: %w", unread.Kind, unread.Err)
		}
	}
	return nil
}

// Plan works out what runs at the given times would delete, if no object changed. For one run, give one time;
// for a forecast, give Timetable.Runs.
func (s *Sweep) Plan(ctx context.Context, runs ...time.Time) (*Plan, error) {
	found, err := s.matcher.Scan(ctx, s.cluster, runs...)
	if err != nil {
		return nil, err
	}
	plan := &Plan{When: map[types.UID]time.Time{}, Unread: found.Unread, read: found.Read}
	candidates := make([]*objects.Metadata, len(found.Selected))
	for i, selected := range found.Selected {
		candidates[i], plan.When[selected.Object.UID] = selected.Object, selected.At
	}
	plan.Doomed, plan.Stopped = s.screen(ctx, candidates...)
	for _, doubted := range found.Doubted {
		plan.Stopped = append(plan.Stopped, deletion.Result{Verdict: deletion.Failed, Err: doubted.Err,
			Object: doubted.Object, Reason: cleanupv1.ReasonNotJudged, Message: doubted.Err.Error()})
	}
	plan.Scope, plan.Reason = deletion.UpToCount, cmp.Or(s.suspicion(plan), s.lingeringSuspicion(plan))
	return plan, context.Cause(ctx)
}

// Fate is what a policy has in store for one object.
type Fate struct {
	match.Verdict

	// Stop is set if the policy selects the object and the gate would not let it through.
	Stop *deletion.Result
}

// Explain says at which of the given runs, if any, the policy would select obj as it now is. It lists nothing, so
// it cannot tell whether that run would be held. obj must be whole if the matcher needs bodies.
func (s *Sweep) Explain(ctx context.Context, obj client.Object, runs ...time.Time) (Fate, error) {
	verdict, err := s.matcher.Judge(ctx, s.cluster, obj, runs...)
	fate := Fate{Verdict: verdict}
	if verdict.Selected {
		if _, stopped := s.screen(ctx, objects.Slim(obj)); len(stopped) > 0 {
			fate.Stop = &stopped[0]
		}
	}
	return fate, err
}

// Order is the gate's order for the run that started at the given time.
func (s *Sweep) Order(owner shared.ObjectRef, actor identity.Actor, started time.Time) deletion.Order {
	return deletion.Order{
		Cause:       deletion.Cleanup,
		Owner:       owner,
		Actor:       actor,
		Propagation: s.policy.PolicySpec().DeletionPropagationPolicy,
		StillWanted: func(ctx context.Context, live *unstructured.Unstructured) (bool, error) {
			verdict, err := s.matcher.Judge(ctx, s.cluster, live, started)
			return verdict.Selected, err
		},
	}
}

func (s *Sweep) screen(ctx context.Context, candidates ...*objects.Metadata) ([]*objects.Metadata, []deletion.Result) {
	return s.gate.Open(deletion.Order{Cause: deletion.Cleanup}).Screen(ctx, candidates)
}

// suspicion says why one of the plan's runs looks like a mistake, or returns "".
func (s *Sweep) suspicion(plan *Plan) string {
	largest, sizes := 0, map[time.Time]int{}
	for _, obj := range plan.Doomed {
		sizes[plan.When[obj.UID]]++
		largest = max(largest, sizes[plan.When[obj.UID]])
	}

	switch limit := s.policy.PolicySpec().MaxDeletions; {
	case limit != nil && largest > int(*limit):
		return fmt.Sprintf("it would take more than maxDeletions, which is %d", *limit)
	case limit != nil, s.policy.PolicyStatus().ApprovedSelection == Selection(s.policy):
		return ""
	}
	for _, obj := range plan.Doomed {
		if ref := shared.RefTo(obj); ownership.DataBearing(ref.GroupKind()) {
			return fmt.Sprintf("the policy is new or edited, and would take %s, which holds data", ref)
		}
	}
	if largest > unprovenLimit {
		return fmt.Sprintf("the policy is new or edited, and would take more than %d objects", unprovenLimit)
	}
	return ""
}

// lingeringSuspicion keeps a hold from being cleared by a run that saw only part of what was held. That part could
// pass the limit, and the rest would then pass it at the next tick.
func (s *Sweep) lingeringSuspicion(plan *Plan) string {
	partial := len(plan.Unread) > 0 || len(s.matcher.Unresolved) > 0 ||
		slices.ContainsFunc(plan.Stopped, func(stop deletion.Result) bool { return stop.Verdict == deletion.Failed })
	if partial && len(plan.Doomed) > 0 && s.policy.PolicyStatus().Held != nil && CurrentRun(s.policy) != nil {
		return "an earlier run was held, and this one could not judge all that the policy may select"
	}
	return ""
}

// CurrentRun returns a policy's last run, unless the spec has changed since.
func CurrentRun(policy cleanupv1.Policy) *cleanupv1.Run {
	if run := policy.PolicyStatus().LastRun; run != nil && run.Generation == policy.GetGeneration() {
		return run
	}
	return nil
}

// Selection identifies all in a spec that bears on what is deleted. Changing only when a policy runs, or
// pausing it, does not call for another approval.
func Selection(policy cleanupv1.Policy) string {
	spec := *policy.PolicySpec()
	spec.Schedule, spec.TimeZone, spec.StartingDeadlineSeconds, spec.Suspend, spec.DryRun = "", "", nil, false, false
	encoded, _ := json.Marshal(spec) // An API type always encodes.
	hash := sha256.Sum256(encoded)
	return fmt.Sprintf("%x", hash[:12])
}
