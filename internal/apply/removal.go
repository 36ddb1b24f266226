package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/ownership"
	"github.com/tenure-operator/tenure/internal/status"
)

// Mine returns the owner's objects, of every kind that the index watches, in no order and with no request.
func (s *Session) Mine() []*objects.Metadata {
	return s.Select(func(*objects.Metadata) bool { return true })
}

// Select returns those of Mine that wanted chooses. It is asked before the marks are read, which costs far more.
func (s *Session) Select(wanted func(*objects.Metadata) bool) []*objects.Metadata {
	s.ledger.drop(func(ref shared.ObjectRef, known entry) bool {
		if !known.deleted {
			return false
		}
		indexed := s.Owned.Get(ref)
		return indexed == nil || indexed.UID != known.uid
	})
	return slices.DeleteFunc(s.Owned.Labelled(ownership.Label(s.options.Owner)), func(obj *objects.Metadata) bool {
		outOfReach := s.options.OnlyNamespace != "" && obj.Namespace != s.options.OnlyNamespace
		return outOfReach || !wanted(obj) || !s.isMine(obj) || s.justDeleted(obj)
	})
}

// indexed returns the index's copy of an object, or nil if there is none or it is known to be gone.
func (s *Session) indexed(ref shared.ObjectRef) *objects.Metadata {
	if obj := s.Owned.Get(ref); obj != nil && !s.justDeleted(obj) {
		return obj
	}
	return nil
}

// justDeleted reports whether the index has yet to hear of an object's deletion.
func (s *Session) justDeleted(obj *objects.Metadata) bool {
	known := s.ledger.get(shared.RefTo(obj))
	return known.deleted && known.uid == obj.UID && obj.DeletionTimestamp == nil
}

// Propose works out which of removal.Doomed, the objects from Mine that are no longer wanted, the gate would
// delete, and whether that needs approval. The results are for the rest. It only reads.
func (s *Session) Propose(ctx context.Context, cause deletion.Cause, removal deletion.Removal) (deletion.Proposal, []deletion.Result) {
	// The index reads with the operator's rights, and a hold names its objects in the owner's status.
	visible := make([]*objects.Metadata, len(removal.Doomed))
	unreadable := s.each(ctx, removal.Doomed, func(i int, obj *objects.Metadata) error {
		if s.ledger.get(shared.RefTo(obj)).uid != obj.UID {
			live, err := objects.GetMetadata(ctx, s.options.Actor, obj)
			if err != nil {
				return err
			}
			obj = Trim(live)
			s.ledger.put(shared.RefTo(obj), entry{uid: obj.UID})
		}
		visible[i] = obj
		return nil
	})

	run := s.open(cause)
	doomed, stopped := run.Screen(ctx, slices.DeleteFunc(visible, func(obj *objects.Metadata) bool { return obj == nil }))
	slices.SortFunc(doomed, func(a, b *objects.Metadata) int { return shared.RefTo(a).Compare(shared.RefTo(b)) })
	for _, finding := range unreadable {
		stopped = append(stopped, deletion.Result{Finding: finding, Verdict: deletion.Failed, Err: errors.New(finding.Message)})
	}
	undecided := 0
	for _, stop := range stopped {
		if stop.Verdict == deletion.Failed {
			undecided++
		}
	}
	// What can never be deleted must not make "everything" look like a part.
	removal.Owned -= len(removal.Doomed) - len(doomed) - undecided
	removal.Doomed, removal.Undecided = doomed, removal.Undecided+undecided
	return run.Propose(ctx, removal), stopped
}

// Remove deletes the owner's objects through the gate.
func (s *Session) Remove(ctx context.Context, cause deletion.Cause, doomed ...*objects.Metadata) []deletion.Result {
	if s.options.DryRun {
		return nil
	}
	results := s.open(cause).Delete(ctx, doomed...)
	for i, result := range results {
		if result.Verdict == deletion.Deleted || result.Verdict == deletion.Gone {
			s.ledger.put(result.Object, entry{uid: doomed[i].UID, deleted: true})
		}
	}
	return results
}

func (s *Session) open(cause deletion.Cause) *deletion.Run {
	return s.Gate.Open(deletion.Order{Cause: cause, Owner: s.options.Owner, Actor: s.options.Actor})
}

// each calls do for all objects in parallel, and returns what failed. An object that is gone has not.
func (s *Session) each(ctx context.Context, all []*objects.Metadata, do func(int, *objects.Metadata) error) []shared.Finding {
	var failures []shared.Finding
	for i, err := range s.Gate.Limiter.Try(ctx, all, do) {
		if err == nil || apierrors.IsNotFound(err) {
			continue
		}
		ref := shared.RefTo(all[i])
		if apierrors.IsForbidden(err) && s.ledger.get(ref).uid != all[i].UID {
			ref.Name, err = "*", fmt.Errorf("%s may not read or change a %s that has this owner's marks", s.options.Actor.Username, ref.Kind)
			failures = append(failures, shared.Finding{Object: ref, Reason: shared.ReasonForbidden, Message: err.Error()})
			continue
		}
		_, reason := status.Classify(err)
		failures = append(failures, shared.Finding{Object: ref, Reason: reason, Message: status.Bound(err.Error())})
	}
	return failures
}
