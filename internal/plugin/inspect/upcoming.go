package inspect

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	cleanupv1 "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/apply"
	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/internal/expiry"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/plugin/session"
	"github.com/tenure-operator/tenure/internal/resources"
	"github.com/tenure-operator/tenure/internal/status"
	"github.com/tenure-operator/tenure/internal/sweep"
)

// Timeline is what will be deleted, in order of time, if no object changes.
type Timeline struct {
	Until     time.Time  `json:"until"`
	Deletions []Deletion `json:"deletions"`
	session.Caveats
}

// Deletion is one object's end.
type Deletion struct {
	At     time.Time        `json:"at"`
	Object shared.ObjectRef `json:"object"`
	Cause  deletion.Cause   `json:"cause"`
	// By is the resource that wants it. A TTL has none.
	By shared.ObjectRef `json:"by,omitzero"`
	// Hold says why the deletion will wait for approval, if it will.
	Hold string `json:"hold,omitempty"`
}

// outlook is the work on one Timeline.
type outlook struct {
	*session.Session

	timeline  *Timeline
	served    *kinds.Snapshot
	namespace string
	now       time.Time

	mu    sync.Mutex
	first map[shared.ObjectRef]Deletion
}

// Upcoming looks ahead in a namespace, or in the whole cluster if it is empty.
func Upcoming(ctx context.Context, s *session.Session, namespace string, within time.Duration) (*Timeline, error) {
	served, err := s.Catalog.Refresh(ctx)
	if err != nil {
		return nil, err
	}
	now := time.Now().Truncate(time.Second)
	o := &outlook{Session: s, timeline: &Timeline{Until: now.Add(within)}, served: served, namespace: namespace, now: now, first: map[shared.ObjectRef]Deletion{}}
	var unlisted error
	session.Together(func() { o.expiries(ctx) }, func() { unlisted = o.schedules(ctx) })
	if unlisted != nil && !apierrors.IsForbidden(unlisted) {
		return nil, unlisted
	}
	o.timeline.Deletions = slices.AppendSeq([]Deletion{}, maps.Values(o.first))
	slices.SortFunc(o.timeline.Deletions, func(a, b Deletion) int { return cmp.Or(a.At.Compare(b.At), a.Object.Compare(b.Object)) })
	return o.timeline, context.Cause(ctx)
}

// add keeps, of the deletions of one object, the first that needs no approval.
func (o *outlook) add(d Deletion) {
	itself := d.Object == shared.ObjectRef{Kind: kinds.Namespace.Kind, Name: o.namespace}
	if o.namespace != "" && d.Object.Namespace != o.namespace && !itself {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	known, found := o.first[d.Object]
	if !found || cmp.Or(min(len(d.Hold), 1)-min(len(known.Hold), 1), d.At.Compare(known.At), d.By.Compare(known.By)) < 0 {
		o.first[d.Object] = d
	}
}

func (o *outlook) schedules(ctx context.Context) error {
	all, err := o.List(ctx, o.namespace, &o.timeline.Caveats, resources.CleanupPolicy, resources.ClusterCleanupPolicy, resources.AgentAction)
	if err != nil {
		return err
	}
	return o.Limiter.Each(ctx, len(all), func(i int) {
		switch resource := all[i].(type) {
		case cleanupv1.Policy:
			if err := o.policy(ctx, resource); err != nil {
				o.timeline.Missed("what "+resources.Name(resources.Ref(resource))+" deletes", err)
			}
		case *installer.AgentAction:
			o.action(ctx, resource)
		}
	})
}

func (o *outlook) policy(ctx context.Context, policy cleanupv1.Policy) error {
	forecast, err := o.Forecast(policy, o.served, &o.timeline.Caveats)
	if err != nil {
		return err
	}
	runs := forecast.Timetable.Runs(o.now, o.timeline.Until)
	if len(runs) == 0 || policy.PolicySpec().DryRun {
		return nil
	}
	ref := resources.Ref(policy)
	if last := runs[len(runs)-1]; len(runs) == sweep.MaxRuns {
		o.timeline.Notef("%s runs so often that it is followed only until %s.", resources.Name(ref), last.UTC().Format(time.RFC3339))
	}
	actor, err := o.ActorFor(ctx, policy, &o.timeline.Caveats)
	if err != nil {
		return err
	}
	plan, err := forecast.Plan(ctx, actor, runs...)
	if err != nil {
		return err
	}
	o.doubts(plan.Stopped)
	refused, err := actor.Refused(ctx, plan.Doomed)
	for _, obj := range plan.Doomed {
		if !refused.Has(obj.UID) {
			o.add(Deletion{At: plan.When[obj.UID], Object: shared.RefTo(obj), Cause: deletion.Cleanup, By: ref, Hold: plan.Reason})
		}
	}
	if len(refused) > 0 {
		o.timeline.Notef("%s selects %s that its account may not delete.", resources.Name(ref), status.Count(len(refused), "object"))
	}
	return err
}

// action adds what a run has left, which goes when the action's own TTL ends.
func (o *outlook) action(ctx context.Context, action *installer.AgentAction) {
	ends := action.Status.ExpirationTime
	if ends == nil || ends.Time.Before(o.now) || ends.After(o.timeline.Until) {
		return
	}
	owner := resources.Ref(action)
	applier, err := o.Applier(ctx, action, &o.timeline.Caveats)
	if err != nil {
		o.timeline.Missed("the objects of "+resources.Name(owner), err)
		return
	}
	parts := applier.Begin(apply.Options{Owner: owner, DryRun: true}).Mine()
	doomed, _ := o.Gate().Open(deletion.Order{Cause: deletion.Withdraw, Owner: owner}).Screen(ctx, parts)
	for _, part := range doomed {
		o.add(Deletion{At: ends.Time, Object: shared.RefTo(part), Cause: deletion.Withdraw, By: owner})
	}
}

func (o *outlook) expiries(ctx context.Context) {
	eligible := slices.DeleteFunc(ttlKinds(ctx, o.Session, o.served), func(kind kinds.Kind) bool {
		return o.namespace != "" && !kind.Namespaced && kind.GroupVersionKind != kinds.Namespace
	})
	ending := make([][]*objects.Metadata, len(eligible))
	_ = o.Limiter.Each(ctx, len(eligible), func(i int) { // Upcoming reports the end of ctx.
		for obj, err := range objects.ListMetadata(ctx, o.User, eligible[i].GroupVersionKind, client.InNamespace(o.namespace), client.HasLabels{shared.TTLLabel}) {
			if err != nil {
				o.timeline.Missed(eligible[i].GroupKind().String(), err)
			} else if end, _ := expiry.Of(obj, o.now); end.Err != nil {
				o.timeline.Notef("The TTL of %s is ignored: %v.", resources.Name(shared.RefTo(obj)), end.Err)
			} else if !end.At.After(o.timeline.Until) {
				ending[i] = append(ending[i], objects.Slim(obj))
			}
		}
	})
	doomed, stopped := o.Gate().Open(deletion.Order{Cause: deletion.TTL}).Screen(ctx, slices.Concat(ending...))
	o.doubts(stopped)
	for _, obj := range doomed {
		end, _ := expiry.Of(obj, o.now)
		o.add(Deletion{At: end.At, Object: shared.RefTo(obj), Cause: deletion.TTL})
	}
}

// doubts reports the objects that only the user's rights may keep from being judged.
func (o *outlook) doubts(stopped []deletion.Result) {
	for _, result := range stopped {
		if result.Reason == deletion.ReasonDoubt {
			o.timeline.Missed("what protects "+resources.Name(result.Object), result.Err)
		}
	}
}

// ttlKinds returns the kinds on which a TTL counts. For a user who may not see which of them an aggregated API
// server has, it errs towards showing a deletion.
func ttlKinds(ctx context.Context, s *session.Session, served *kinds.Snapshot) []kinds.Kind {
	var services []*objects.Metadata
	for service, err := range objects.ListMetadata(ctx, s.User, kinds.APIService) {
		if err != nil {
			return expiry.PossibleKinds(served)
		}
		services = append(services, service)
	}
	return expiry.Kinds(served, services)
}
