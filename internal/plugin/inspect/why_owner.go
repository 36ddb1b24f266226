package inspect

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/internal/distribution"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/ownership"
	"github.com/tenure-operator/tenure/internal/plugin/session"
	"github.com/tenure-operator/tenure/internal/resources"
	"github.com/tenure-operator/tenure/internal/status"
)

// Owner is the resource that an object's marks name.
type Owner struct {
	Resource shared.ObjectRef `json:"resource"`
	// State is empty if the owner could not be read or is gone.
	State resources.State `json:"state,omitempty"`
	Gone  bool            `json:"gone,omitempty"`
	// Repository, SubPath and Commit are a track's. The commit is the last that was applied in full.
	Repository string `json:"repository,omitempty"`
	SubPath    string `json:"subPath,omitempty"`
	Commit     string `json:"commit,omitempty"`
	// Source is what a distribution's copy is made from.
	Source shared.ObjectRef `json:"source,omitzero"`
}

// owner finds out who owns obj, and when that owner would delete it.
func (q *inquiry) owner(ctx context.Context, obj *unstructured.Unstructured) {
	ref, owned := ownership.Of(obj)
	if !owned {
		return
	}
	owner := &Owner{Resource: ref}
	if shared.RefTo(obj) == q.answer.Object {
		q.answer.Owner = owner
	}
	resource, err := q.Read(ctx, ref, resources.Owning)
	if owner.Gone = session.Absent(err); err != nil {
		if !owner.Gone {
			q.answer.Missed(resources.Name(ref), err)
		}
		return
	}
	owner.State = resources.StateOf(resource)

	threat, deletes := Threat{By: resources.Name(ref)}, true
	switch resource := resource.(type) {
	case gittrackv1.Track:
		threat.Detail, deletes = q.track(owner, resource, obj)
	case *installer.Distribution:
		threat.Detail = "if its namespace or its name leaves the spec, or the distribution is deleted"
		for _, source := range distribution.Sources(resource) {
			if source.Kind == obj.GetKind() && source.Name == obj.GetName() {
				owner.Source = source
			}
		}
	case *installer.AgentAction:
		if threat.Detail = "once the run has ended, and the action's TTL after it"; resource.Status.ExpirationTime != nil {
			threat.At, threat.Detail = resource.Status.ExpirationTime.Time, "when the action's TTL ends"
		}
	default:
		threat.Detail = "once the config is deleted"
	}
	if deletes && q.Gate().Open(deletion.Order{Cause: deletion.Prune, Owner: ref}).Check(ctx, objects.Slim(obj)) == nil {
		threat.Detail = withHold(threat.Detail, resources.ControlsOf(resource).Held, shared.RefTo(obj))
		q.threat(obj, threat)
	}
}

func (q *inquiry) track(owner *Owner, track gittrackv1.Track, obj *unstructured.Unstructured) (when string, deletes bool) {
	spec, state := track.TrackSpec(), track.TrackStatus()
	owner.Repository, owner.SubPath, owner.Commit = spec.Repository, spec.SubPath, state.AppliedCommit
	ref := shared.RefTo(obj)
	if state.Commit != state.AppliedCommit && ref == q.answer.Object {
		q.answer.Notef("Its track has read commit %s, and has not applied all of it.", state.Commit)
	}
	for _, spared := range state.Spared {
		if spared.Object == ref {
			q.protectf(obj, "it has left git and is not pruned, since %s", spared.Message)
			return "", false
		}
	}
	if !ptr.Deref(spec.Prune, false) {
		q.protectf(obj, "its track prunes nothing, since spec.prune is false")
		return "", false
	}
	return "if it leaves git", true
}

func withHold(when string, hold *shared.Hold, ref shared.ObjectRef) string {
	switch {
	case hold == nil:
		return when
	case slices.Contains(hold.Sample, ref):
		return "once the hold is approved: it is among the " + status.Count(int(hold.Count), "held object")
	case int(hold.Count) > len(hold.Sample) && ref.Compare(hold.Sample[len(hold.Sample)-1]) > 0:
		return when + "; it may be among the " + status.Count(int(hold.Count), "held object") + ", which kubectl tenure plan lists"
	}
	return when
}
