package deletion

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/ownership"
)

// fewObjects is the smallest deletion that is held for taking more than half.
const fewObjects = 5

const (
	takesEverything = "it would take everything that is managed here"
	takesMost       = "it would take more than half of what is managed here"
)

var statefulSet = schema.GroupKind{Group: "apps", Kind: "StatefulSet"}

// cascading lists the kinds that delete what they manage when they are deleted.
var cascading = map[schema.GroupKind]bool{
	{Group: "installer.tenure.dev", Kind: "Distribution"}:         true,
	{Group: "kustomize.toolkit.fluxcd.io", Kind: "Kustomization"}: true,
	{Group: "helm.toolkit.fluxcd.io", Kind: "HelmRelease"}:        true,
	{Group: "argoproj.io", Kind: "Application"}:                   true,
	{Group: "argoproj.io", Kind: "ApplicationSet"}:                true,
	{Group: "cluster.x-k8s.io", Kind: "Cluster"}:                  true,
}

// Removal is an owner's wish to delete some of its own objects.
type Removal struct {
	// Doomed is what Screen let through.
	Doomed []*objects.Metadata
	// Undecided counts unwanted objects that a doubt keeps for now. They add to the size of the removal, which
	// would otherwise go through piece by piece.
	Undecided int
	// Owned counts the owner's objects, the doomed and undecided among them, before this pass adds any.
	Owned int
	// MaxDeletions replaces the rules about taking everything and taking most.
	MaxDeletions *intstr.IntOrString
	// Standing is the hold in the owner's status.
	Standing *shared.Hold
}

// Base returns what a removal is measured against: the number stored when it came up, if any, so that objects
// applied since do not make it look smaller.
func Base(stored *int32, owned, unwanted int) int {
	if stored == nil {
		return owned
	}
	// More are unwanted than that if some were found only after it was stored.
	return min(owned, max(int(*stored), unwanted))
}

// Propose says whether a prune or a withdrawal looks like a mistake.
func (r *Run) Propose(ctx context.Context, removal Removal) Proposal {
	reason := removal.tooMany()
	for i := 0; reason == "" && i < len(removal.Doomed); i++ {
		reason = r.Weighty(ctx, removal.Doomed[i])
	}
	return Proposal{Doomed: removal.Doomed, Reason: reason, Scope: ExactSet}
}

func (m Removal) tooMany() string {
	size := len(m.Doomed) + m.Undecided
	// Objects that were applied during a hold do not make the same deletion any smaller.
	stillHeld := func(reason string) bool {
		return m.Standing != nil && m.Standing.Reason == reason && 2*size > int(m.Standing.Count)
	}
	switch {
	case size == 0:
	case m.MaxDeletions != nil:
		overLimit := "it would take more than maxDeletions, which is " + m.MaxDeletions.String()
		limit, err := intstr.GetScaledValueFromIntOrPercent(m.MaxDeletions, m.Owned, false)
		if err != nil || size > limit || m.MaxDeletions.Type == intstr.String && stillHeld(overLimit) {
			return overLimit
		}
	case size >= m.Owned:
		return takesEverything
	case size >= fewObjects && 2*size > m.Owned:
		return takesMost
	case stillHeld(takesEverything), stillHeld(takesMost):
		return m.Standing.Reason
	}
	return ""
}

// Weighty says why deleting even this one object needs approval, or returns "".
func (r *Run) Weighty(ctx context.Context, obj *objects.Metadata) string {
	switch ref := shared.RefTo(obj); {
	case ownership.DataBearing(ref.GroupKind()):
		return fmt.Sprintf("it would take %s, which holds data", ref)
	case cascading[ref.GroupKind()], ownership.IsTrack(ref) && r.trackMayCascade(ctx, obj):
		return fmt.Sprintf("it would take %s, and with it all that it manages", ref)
	case ref.GroupKind() == statefulSet && r.claimsMayCascade(ctx, obj):
		return fmt.Sprintf("it would take %s, and with it its volume claims", ref)
	}
	return ""
}

func (r *Run) claimsMayCascade(ctx context.Context, obj *objects.Metadata) bool {
	set, err := objects.Get(ctx, r.gate.Inspector, obj)
	if err != nil {
		return !apierrors.IsNotFound(err)
	}
	whenDeleted, _, _ := unstructured.NestedString(set.Object, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted")
	return whenDeleted == "Delete"
}

func (r *Run) trackMayCascade(ctx context.Context, obj *objects.Metadata) bool {
	track, err := objects.Get(ctx, r.gate.Inspector, obj)
	if err != nil {
		return true
	}
	// A track that has just been switched to Annotation mode may not have removed its owner references yet.
	mode, _, _ := unstructured.NestedString(track.Object, "spec", "ownershipMode")
	observed, _, _ := unstructured.NestedInt64(track.Object, "status", "observedGeneration")
	return mode != "Annotation" || observed != track.GetGeneration()
}
