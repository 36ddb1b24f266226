package steer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/plugin/preview"
	"github.com/tenure-operator/tenure/internal/plugin/session"
	"github.com/tenure-operator/tenure/internal/resources"
)

// Review is a hold, with every object that its approval would release.
type Review struct {
	Resource shared.ObjectRef   `json:"resource"`
	Reason   string             `json:"reason"`
	Digest   string             `json:"digest"`
	Objects  []shared.ObjectRef `json:"objects"`
	// Limit is set for a policy, whose approval covers this many objects that match, and not a set.
	Limit int32 `json:"limit,omitempty"`
	session.Caveats

	uids sets.Set[types.UID]
}

// ReviewHold finds the whole of what is held. It fails unless that is still what the hold's digest covers.
func ReviewHold(ctx context.Context, s *session.Session, resource shared.Resource, from string) (*Review, error) {
	hold, name := resources.ControlsOf(resource).Held, resources.Name(resources.Ref(resource))
	if hold == nil {
		return nil, fmt.Errorf("%s holds nothing", name)
	}
	if err := requireActive(resource); err != nil {
		return nil, err
	}
	review := &Review{Resource: resources.Ref(resource), Reason: hold.Reason, Digest: hold.Digest, uids: sets.New[types.UID]()}
	proposal, err := held(ctx, s, resource, from, &review.Caveats)
	if err != nil {
		return nil, err
	}
	if len(proposal.Doomed) == 0 || !proposal.Covered(resource, hold) {
		return nil, fmt.Errorf("the hold on %s no longer covers what would be deleted (held: %d, found: %d), so nothing is approved: have it judged again with kubectl tenure run %[1]s",
			name, hold.Count, len(proposal.Doomed))
	}
	if proposal.Scope == deletion.UpToCount {
		review.Limit = hold.Count
	}
	for _, obj := range proposal.Doomed {
		review.Objects = append(review.Objects, shared.RefTo(obj))
		review.uids.Insert(obj.UID)
	}
	slices.SortFunc(review.Objects, shared.ObjectRef.Compare)
	return review, nil
}

func held(ctx context.Context, s *session.Session, resource shared.Resource, from string, caveats *session.Caveats) (deletion.Proposal, error) {
	served, err := s.Catalog.Refresh(ctx)
	if err != nil {
		return deletion.Proposal{}, err
	}
	// The digest vouches for the set, so a track whose status names all of it needs no way to its repository.
	if track, fromGit := resource.(gittrackv1.Track); fromGit && len(track.TrackStatus().Held.Sample) == int(track.TrackStatus().Held.Count) {
		if proposal, err := sampled(ctx, s, served, track.TrackStatus().Held); err == nil {
			return proposal, nil
		}
	}
	plans, err := preview.Of(ctx, s, preview.Options{From: from, Now: true}, resource)
	if err != nil {
		return deletion.Proposal{}, err
	}
	plan := plans[0]
	caveats.Notes, caveats.Unread = plan.Notes, plan.Unread
	if plan.Proposal.Scope == deletion.UpToCount {
		return plan.Proposal, requireWhole(plan)
	}
	return plan.Proposal, nil
}

func sampled(ctx context.Context, s *session.Session, served *kinds.Snapshot, hold *shared.Hold) (deletion.Proposal, error) {
	doomed := make([]*objects.Metadata, len(hold.Sample))
	errs := s.Limiter.Try(ctx, hold.Sample, func(i int, ref shared.ObjectRef) (err error) {
		kind, _ := served.Preferred(ref.GroupKind()) // Reading one that is not served fails.
		doomed[i], err = objects.GetMetadata(ctx, s.User, objects.Named(kind.GroupVersionKind, ref.Namespace, ref.Name))
		return err
	})
	return deletion.Proposal{Doomed: doomed, Scope: deletion.ExactSet}, errors.Join(errs...)
}

// requireWhole refuses a view that may lack what the operator will find. A count cannot vouch for a set.
func requireWhole(plan *preview.Plan) error {
	for _, unread := range plan.Unread {
		if plan.Account == "" || !unread.Forbidden {
			return fmt.Errorf("the held set cannot be shown in full, so nothing is approved: %s", unread.Message)
		}
	}
	for _, failure := range plan.Failures {
		if failure.Doubt {
			return fmt.Errorf("the held set cannot be shown in full, so nothing is approved: %s: %s", failure.Subject, failure.Message)
		}
	}
	return nil
}

// Recheck fails if the hold has changed, or has come to cover another object, while someone read the review.
func (r *Review) Recheck(ctx context.Context, s *session.Session, from string) error {
	resource, err := s.Read(ctx, r.Resource, resources.Holding)
	if err != nil {
		return err
	}
	now, err := ReviewHold(ctx, s, resource, from)
	if err == nil && (now.Digest != r.Digest || !r.uids.IsSuperset(now.uids)) {
		err = errors.New("the held set has changed since it was shown, so nothing is approved: look at it again")
	}
	return err
}

// Approve releases the hold that was reviewed.
func Approve(ctx context.Context, s *session.Session, resource shared.Resource, review *Review) error {
	return annotate(ctx, s, resource, shared.ApproveAnnotation, review.Digest)
}

// AwaitApproval waits until the operator has acted on an approval, and returns the resource as it is then.
func AwaitApproval(ctx context.Context, s *session.Session, resource shared.Resource, review *Review, progress Progress) (shared.Resource, error) {
	return await(ctx, s, resource, progress, func(live shared.Resource) (bool, error) {
		if hold := resources.ControlsOf(live).Held; hold != nil && hold.Digest == review.Digest {
			return false, requireActive(live)
		}
		if live.GetAnnotations()[shared.UsedApprovalAnnotation] != review.Digest {
			return false, errors.New("the hold changed before the approval was used, so it released nothing")
		}
		return true, nil
	})
}
