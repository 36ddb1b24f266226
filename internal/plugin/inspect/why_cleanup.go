package inspect

import (
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	cleanupv1 "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/internal/expiry"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/resources"
	"github.com/tenure-operator/tenure/internal/sweep"
)

// horizon is how far ahead a policy's runs are tried.
const horizon = 366 * 24 * time.Hour

// scheduled is a policy that is ready to judge objects.
type scheduled struct {
	cleanupv1.Policy

	name      string
	timetable sweep.Timetable
	sweep     *sweep.Sweep
}

func (q *inquiry) listPolicies(ctx context.Context, namespace string) []shared.Resource {
	wanted := []resources.Kind{resources.ClusterCleanupPolicy}
	if namespace != "" {
		wanted = append(wanted, resources.CleanupPolicy)
	}
	policies, _ := q.List(ctx, namespace, &q.answer.Caveats, wanted...) // The caveats have each failure.
	return policies
}

func (q *inquiry) compile(listed []shared.Resource) {
	for _, resource := range listed {
		policy := resource.(cleanupv1.Policy) //nolint:forcetypeassert // Only policies were listed.
		// One that does not compile does not run.
		if forecast, err := q.Forecast(policy, q.served, &q.answer.Caveats); err == nil {
			q.policies = append(q.policies, scheduled{policy, resources.Name(resources.Ref(policy)), forecast.Timetable, forecast.Sweep(q.User)})
		}
	}
}

func (q *inquiry) policy(ctx context.Context, policy scheduled, obj *unstructured.Unstructured) {
	// Most policies do not match at any time, which needs no run times to tell.
	fate, err := policy.sweep.Explain(ctx, obj)
	if err == nil && fate.Why == "" {
		return
	}
	runs, spec := policy.timetable.Runs(q.now, q.now.Add(horizon)), policy.PolicySpec()
	if len(runs) == 0 {
		runs = []time.Time{policy.timetable.Next(q.now)}
	}
	switch fate, err = policy.sweep.Explain(ctx, obj, runs...); {
	case apierrors.IsForbidden(err):
		q.answer.Missed("whether "+policy.name+" selects "+resources.Name(shared.RefTo(obj)), err)
	case err != nil:
		q.protectf(obj, "%s cannot judge it, and so keeps it: %v", policy.name, err)
	case !fate.Selected:
		q.protectf(obj, "%s matches it, but %s", policy.name, fate.Why)
	case fate.Stop != nil && q.stopped(obj, policy.name, *fate.Stop):
	case spec.Suspend:
		q.threat(obj, Threat{By: policy.name, Detail: "once the policy is resumed"})
	case spec.DryRun:
		q.threat(obj, Threat{By: policy.name, Detail: "once the policy is no longer a dry run"})
	case spec.DeletionPropagationPolicy == metav1.DeletePropagationOrphan && shared.RefTo(obj) != q.answer.Object && obj.GroupVersionKind() != kinds.Namespace:
	case q.refused(ctx, policy, obj):
		q.protectf(obj, "%s would delete it, but its account may not", policy.name)
	case policy.PolicyStatus().Held != nil:
		q.threat(obj, Threat{By: policy.name, Detail: "once the policy's hold is approved"})
	default:
		q.threat(obj, Threat{By: policy.name, At: fate.At})
	}
}

func (q *inquiry) refused(ctx context.Context, policy scheduled, obj *unstructured.Unstructured) bool {
	actor, err := q.ActorFor(ctx, policy.Policy, &q.answer.Caveats)
	var refused sets.Set[types.UID]
	if err == nil {
		refused, err = actor.Refused(ctx, []*objects.Metadata{objects.Slim(obj)})
	}
	if err != nil {
		q.answer.Missed("the rights of "+policy.name, err)
	}
	return len(refused) > 0
}

func (q *inquiry) ttl(ctx context.Context, obj *unstructured.Unstructured) {
	end, labelled := expiry.Of(obj, q.now)
	if !labelled {
		return
	}
	label := fmt.Sprintf("the label %s=%s", shared.TTLLabel, obj.GetLabels()[shared.TTLLabel])
	counts := slices.ContainsFunc(ttlKinds(ctx, q.Session, q.served), func(kind kinds.Kind) bool { return kind.GroupKind() == obj.GroupVersionKind().GroupKind() })
	switch {
	case !counts:
		q.protectf(obj, "%s is ignored on this kind", label)
	case end.Err != nil:
		q.protectf(obj, "%s is ignored: %v", label, end.Err)
	default:
		if _, stops := q.Gate().Open(deletion.Order{Cause: deletion.TTL}).Screen(ctx, []*objects.Metadata{objects.Slim(obj)}); !q.stopped(obj, label, stops...) {
			q.threat(obj, Threat{By: label, At: end.At})
		}
	}
}
