package gittrack

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/gitplan"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/ownership"
	"github.com/tenure-operator/tenure/internal/status"
)

// switchMode gives the track's objects the owner references that its mode asks for.
func (w *work) switchMode(ctx context.Context) {
	deleted := w.track.GetDeletionTimestamp() != nil
	if len(w.status.Kinds) == 0 && w.track.GetGeneration() > 1 {
		w.discover(ctx)
	}
	options := gitplan.ApplyOptions(w.track, w.actor)
	options.DryRun = false
	session := w.Applier.Begin(options)
	// A track at a standstill adds no references. It still removes them, since that only protects.
	wrong := session.Select(func(obj *objects.Metadata) bool {
		return session.Misreferenced(obj) && (w.memory.live && !deleted || w.references(obj))
	})
	switch {
	case len(wrong) == 0:
		w.memory.misreferenced = nil
	case w.memory.misreferenced == nil && (!w.spec.DryRun || deleted):
		w.memory.misreferenced = session.SetReferences(ctx, wrong)
	}
	w.unfinished = w.unfinished || len(w.memory.misreferenced)+len(w.unseen) > 0
}

// switching reports whether the track has the finalizer, which the webhook adds on a switch to Annotation mode
// so that a deletion right after it cannot overtake the removal of the references.
func (w *work) switching() bool { return slices.Contains(w.track.GetFinalizers(), shared.Finalizer) }

func (w *work) finishSwitch(ctx context.Context) error {
	if w.switching() && (!w.owesSwitch() || w.namespaceIsGoing(ctx)) {
		return w.pass.RemoveFinalizer(ctx)
	}
	return nil
}

// owesSwitch reports whether the spec says that deleting the track is safe while that may not be true yet.
// The deletion gate and people both go by status.observedGeneration, so it must not move until then.
func (w *work) owesSwitch() bool {
	if w.spec.OwnershipMode != gittrackv1.OwnershipAnnotation || w.status.ObservedGeneration == w.track.GetGeneration() {
		return false
	}
	blind := w.served == nil || len(w.unseen) > 0 || len(w.status.Kinds) == 0 && !w.memory.discovered
	return blind && w.switching() || slices.ContainsFunc(w.Owned.Labelled(w.label), func(obj *objects.Metadata) bool {
		if obj.DeletionTimestamp != nil || !w.references(obj) {
			return false
		}
		owner, _ := ownership.Of(obj)
		return owner == w.pass.Owner
	})
}

func (w *work) references(obj *objects.Metadata) bool {
	return slices.ContainsFunc(obj.OwnerReferences, func(ref metav1.OwnerReference) bool { return ref.UID == w.track.GetUID() })
}

// namespaceIsGoing reports whether the track's objects are being deleted anyway, so that it has none to protect.
func (w *work) namespaceIsGoing(ctx context.Context) bool {
	if w.track.GetDeletionTimestamp() == nil || w.track.GetNamespace() == "" {
		return false
	}
	namespace, err := objects.GetMetadata(ctx, w.Operator, objects.Named(kinds.Namespace, "", w.track.GetNamespace()))
	return err == nil && namespace.DeletionTimestamp != nil
}

// modeProblem says why the owner references are not as the mode asks, or returns nil.
func (w *work) modeProblem() error {
	if failed := status.Sample(w.memory.misreferenced); len(failed) > 0 {
		return status.Waiting(gittrackv1.ReasonModeNotSwitched, "the owner references of %s cannot be set for %s mode; the first is %s: %s",
			status.Count(len(w.memory.misreferenced), "object"), w.spec.OwnershipMode, failed[0].Object, failed[0].Message)
	}
	switch {
	case !w.owesSwitch():
		return nil
	case len(w.unseen) > 0:
		return status.Waiting(gittrackv1.ReasonModeNotSwitched, "some objects may still have owner references: %w", w.firstUnseen())
	case w.spec.DryRun:
		return status.Stalled(gittrackv1.ReasonModeNotSwitched, "a dry run writes nothing, so the objects still have owner references: unset spec.dryRun")
	}
	w.unfinished = true
	return status.Waiting(gittrackv1.ReasonModeNotSwitched, "some objects still have owner references")
}

// firstUnseen returns why a kind cannot be watched, and the same kind's reason every time.
func (w *work) firstUnseen() error {
	var first error
	for _, err := range w.unseen {
		if first == nil || err.Error() < first.Error() {
			first = err
		}
	}
	return first
}
