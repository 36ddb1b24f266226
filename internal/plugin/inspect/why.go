package inspect

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/ownership"
	"github.com/tenure-operator/tenure/internal/plugin/session"
	"github.com/tenure-operator/tenure/internal/resources"
)

// maxAncestors bounds the walk up owner references, which may form a loop.
const maxAncestors = 8

// Explanation says who owns an object, what will delete it, and what protects it.
type Explanation struct {
	Object shared.ObjectRef `json:"object"`
	Owner  *Owner           `json:"owner,omitempty"`
	// ManagedBy names the other tools that manage it.
	ManagedBy []string `json:"managedBy,omitempty"`
	// Threats are what will delete it: those with a time first, in order.
	Threats []Threat `json:"threats"`
	// Protections are the rules that stand in the way of a deletion.
	Protections []string `json:"protections"`
	session.Caveats
}

// Threat is one way in which an object will go.
type Threat struct {
	// By names the resource or the mark that will delete it.
	By string `json:"by"`
	// At is zero if it depends on an event.
	At     time.Time `json:"at,omitzero"`
	Detail string    `json:"detail,omitempty"`
	// With is the namespace or the ancestor that is deleted, and takes the object along.
	With shared.ObjectRef `json:"with,omitzero"`
}

// inquiry is the work on one Explanation.
type inquiry struct {
	*session.Session

	answer   *Explanation
	served   *kinds.Snapshot
	policies []scheduled
	now      time.Time
}

// Why explains one object. It lists nothing but policies, and what is under a namespace that is due to go.
func Why(ctx context.Context, s *session.Session, address *objects.Metadata) (*Explanation, error) {
	q := &inquiry{Session: s, now: time.Now(), answer: &Explanation{Object: shared.RefTo(address), Threats: []Threat{}, Protections: []string{}}}
	var obj, namespace *unstructured.Unstructured
	var policies []shared.Resource
	var unread, unknown error
	session.Together(
		func() { obj, unread = objects.Get(ctx, s.User, address) },
		func() { namespace = q.carrier(ctx, objects.Named(kinds.Namespace, "", address.Namespace)) },
		func() { policies = q.listPolicies(ctx, address.Namespace) },
		func() { q.served, unknown = s.Catalog.Snapshot(ctx) },
		func() { s.Gate() },
	)
	if err := cmp.Or(unread, unknown); err != nil {
		return nil, err
	}
	q.compile(policies)

	for _, tool := range ownership.ToolsOf(obj) {
		q.answer.ManagedBy = append(q.answer.ManagedBy, tool.Name)
	}
	q.protections(ctx, obj)
	q.judge(ctx, obj)
	if namespace != nil {
		q.judge(ctx, namespace)
	}
	q.ancestors(ctx, obj)
	slices.SortStableFunc(q.answer.Threats, func(a, b Threat) int {
		if a.At.IsZero() || b.At.IsZero() {
			return b.At.Compare(a.At)
		}
		return a.At.Compare(b.At)
	})
	return q.answer, context.Cause(ctx)
}

// judge finds what would delete the object, or one whose deletion takes it along.
func (q *inquiry) judge(ctx context.Context, obj *unstructured.Unstructured) {
	if deleted := obj.GetDeletionTimestamp(); deleted != nil {
		q.threat(obj, Threat{By: "a deletion that is under way", At: deleted.Time, Detail: waitsFor(obj.GetFinalizers())})
	}
	q.owner(ctx, obj)
	q.ttl(ctx, obj)
	for _, policy := range q.policies {
		q.policy(ctx, policy, obj)
	}
}

func waitsFor(finalizers []string) string {
	if len(finalizers) == 0 {
		return ""
	}
	return "it waits for the finalizers " + strings.Join(finalizers, ", ")
}

// ancestors follows owner references, by which the garbage collector deletes whatever marks an object has.
func (q *inquiry) ancestors(ctx context.Context, obj *unstructured.Unstructured) {
	var names []string
	for _, ref := range obj.GetOwnerReferences() {
		names = append(names, ref.Kind+"/"+ref.Name)
	}
	if len(names) > 0 {
		q.threat(obj, Threat{By: "the garbage collector", Detail: "with its owner " + strings.Join(names, " and ")})
	}
	seen := sets.New(obj.GetUID())
	// With several owners, no one of them decides.
	for refs := obj.GetOwnerReferences(); len(refs) == 1 && !seen.Has(refs[0].UID) && len(seen) <= maxAncestors; refs = obj.GetOwnerReferences() {
		seen.Insert(refs[0].UID)
		obj = q.carrier(ctx, objects.Named(schema.FromAPIVersionAndKind(refs[0].APIVersion, refs[0].Kind), q.answer.Object.Namespace, refs[0].Name))
		if obj == nil || obj.GetUID() != refs[0].UID {
			return
		}
		q.judge(ctx, obj)
	}
}

// carrier reads a namespace or an ancestor, and returns nil if there is none to be had.
func (q *inquiry) carrier(ctx context.Context, address *objects.Metadata) *unstructured.Unstructured {
	if address.Name == "" {
		return nil
	}
	obj, err := objects.Get(ctx, q.User, address)
	if err == nil {
		return obj
	}
	if !session.Absent(err) {
		q.answer.Missed(resources.Name(shared.RefTo(address)), err)
	}
	return nil
}

// protections gives what keeps the object from every policy and TTL. The gate names only the first of its rules.
func (q *inquiry) protections(ctx context.Context, obj *unstructured.Unstructured) {
	ref := shared.RefTo(obj)
	if stop := q.Gate().Open(deletion.Order{Cause: deletion.Cleanup}).Check(ctx, objects.Slim(obj)); stop != nil {
		switch stop.Reason {
		case deletion.ReasonOwned:
			q.protectf(obj, "no policy or TTL deletes it, since its owner would make it again")
		case deletion.ReasonKept, deletion.ReasonProtected:
			q.protectf(obj, "Tenure never deletes it, since %s", stop.Message)
		}
	}
	if q.Gate().SystemNamespace(ref.Namespace) {
		q.protectf(obj, "only a policy that names %s reaches into that namespace", ref.Namespace)
	}
	if ownership.DataBearing(ref.GroupKind()) {
		q.protectf(obj, "it holds data, so a prune waits for approval, and so does a new policy with no maxDeletions")
	}
}

func (q *inquiry) threat(obj *unstructured.Unstructured, threat Threat) {
	if ref := shared.RefTo(obj); ref != q.answer.Object {
		threat.With = ref
	}
	q.answer.Threats = append(q.answer.Threats, threat)
}

// protectf records a protection of the object itself. What protects its namespace or an ancestor is only a
// threat that does not arise.
func (q *inquiry) protectf(obj *unstructured.Unstructured, format string, args ...any) {
	if shared.RefTo(obj) == q.answer.Object {
		q.answer.Protections = append(q.answer.Protections, fmt.Sprintf(format, args...))
	}
}

// stopped reports whether the gate stops a deletion that by wants, and records why.
func (q *inquiry) stopped(obj *unstructured.Unstructured, by string, stops ...deletion.Result) bool {
	for _, stop := range stops {
		if stop.Verdict == deletion.Failed {
			q.answer.Missed("what protects "+resources.Name(stop.Object)+" from "+by, stop.Err)
			return false
		}
		if stop.Reason == deletion.ReasonOwned {
			stop.Message = "it has an owner"
		}
		q.protectf(obj, "%s would delete it, but %s", by, stop.Message)
	}
	return len(stops) > 0
}
