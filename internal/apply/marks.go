package apply

import (
	"context"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/ownership"
)

// fixMarks mends the owner marks and the owner reference without touching the body. It also adds the manifest's
// keep mark, which must protect even an object that is never updated.
func (j *job) fixMarks(ctx context.Context) error {
	wanted := j.wantedReference()
	unkept := j.manifest.kept && ownership.KeptBy(j.live) == ""
	if j.isMine(j.live) && hasOnlyReference(j.live, wanted) && !unkept {
		return nil
	}
	if j.progress == Unchanged {
		if j.progress = Updated; !j.isMine(j.live) {
			j.progress = Repaired
		}
	}
	return j.edit(ctx, func(obj *objects.Metadata) {
		j.setMarks(obj, wanted)
		if unkept {
			ownership.CopyKeepMark(j.manifest.Body(), obj)
		}
	})
}

// SetReferences gives the owner's objects the owner reference that Options asks for, or takes it away. It
// needs no manifests, so a change of mode also reaches objects that are held, or whose source cannot be read.
// It returns what failed.
func (s *Session) SetReferences(ctx context.Context, owned []*objects.Metadata) []shared.Finding {
	return s.each(ctx, owned, func(_ int, obj *objects.Metadata) error {
		return retry.RetryOnConflict(retry.DefaultRetry, func() error {
			if !s.isMine(obj) || !s.Misreferenced(obj) {
				return nil
			}
			if err := s.mayRefer(ctx, obj, s.referenceFor(obj)); err != nil {
				return err
			}
			edited, err := s.editMetadata(ctx, obj, func(edited *objects.Metadata) { s.setMarks(edited, s.referenceFor(obj)) })
			if err == nil && !s.options.DryRun {
				s.Owned.Record(edited)
			}
			if apierrors.IsConflict(err) {
				var unread error
				if obj, unread = objects.GetMetadata(ctx, s.options.Actor, obj); unread != nil {
					return unread
				}
			}
			return err
		})
	})
}

// mayRefer returns an error if obj may have lost its reference because its track was deleted with orphan
// propagation. The pass may not have heard of that yet, and putting the reference back would delete the object.
func (s *Session) mayRefer(ctx context.Context, obj *objects.Metadata, wanted *metav1.OwnerReference) error {
	if wanted == nil || s.options.DryRun || !ownership.IsTrack(s.options.Owner) || hasOnlyReference(obj, wanted) {
		return nil
	}
	s.standing.once.Do(func() {
		address := objects.Named(schema.FromAPIVersionAndKind(wanted.APIVersion, wanted.Kind), s.options.Owner.Namespace, wanted.Name)
		track, err := objects.GetMetadata(ctx, s.Gate.Inspector, address)
		if s.standing.err = client.IgnoreNotFound(err); s.standing.err == nil && (track.UID != wanted.UID || track.DeletionTimestamp != nil) {
			s.standing.err = errors.New("its track is being deleted, so it is given no owner reference")
		}
	})
	return s.standing.err
}

// Misreferenced reports whether SetReferences would change obj.
func (s *Session) Misreferenced(obj *objects.Metadata) bool {
	return obj.DeletionTimestamp == nil && !hasOnlyReference(obj, s.referenceFor(obj))
}

func (s *Session) referenceFor(obj *objects.Metadata) *metav1.OwnerReference {
	if s.options.OwnerReference == nil || !ownership.Collectable(obj) {
		return nil
	}
	return s.options.OwnerReference
}

func (s *Session) isMine(obj *objects.Metadata) bool {
	owner, owned := ownership.Of(obj)
	return owned && owner == s.options.Owner
}

func (s *Session) setMarks(obj *objects.Metadata, reference *metav1.OwnerReference) {
	ownership.Mark(obj, s.options.Owner)
	obj.OwnerReferences = withoutOwnerReferences(obj.OwnerReferences)
	if reference != nil {
		obj.OwnerReferences = append(obj.OwnerReferences, *reference)
	}
}

// hasOnlyReference reports whether obj's references to Tenure's owners are wanted alone, or none if it is nil.
func hasOnlyReference(obj *objects.Metadata, wanted *metav1.OwnerReference) bool {
	found := wanted == nil
	for _, ref := range obj.OwnerReferences {
		switch {
		case wanted != nil && ref.UID == wanted.UID:
			found = true
		case refersToOwner(ref):
			return false
		}
	}
	return found
}

func withoutOwnerReferences(refs []metav1.OwnerReference) []metav1.OwnerReference {
	return slices.DeleteFunc(slices.Clone(refs), refersToOwner)
}

func refersToOwner(ref metav1.OwnerReference) bool {
	return ownership.IsTenureGroup(schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).Group)
}
