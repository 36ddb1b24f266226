package distribution

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/log"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/internal/distribution"
	"github.com/tenure-operator/tenure/internal/identity"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/ownership"
	"github.com/tenure-operator/tenure/internal/pass"
	"github.com/tenure-operator/tenure/internal/status"
)

// finalize removes every copy, with no hold, and then lets the distribution go.
func (r *reconciler) finalize(ctx context.Context, p *pass.Pass, d *installer.Distribution) error {
	if !controllerutil.ContainsFinalizer(d, shared.Finalizer) {
		return nil
	}
	copies, err := r.findCopies(ctx, p.Owner)
	if err != nil {
		return err
	}
	// A namespace that is deleted loses its accounts at once, but their bindings in the targets stand.
	account := identity.Resolve(d.Namespace, d.Spec.Account, r.Actors.Admin)
	actor, err := r.Actors.EvenIfGone(account)
	if err != nil {
		return err
	}
	results := distribution.Withdraw(ctx, r.Applier.Begin(distribution.Options(d, actor)), copies)

	left := slices.DeleteFunc(results, func(result deletion.Result) bool {
		return result.Verdict != deletion.Failed && result.Reason != deletion.ReasonKept
	})
	if err := r.worthRetrying(ctx, account, left); err != nil {
		return fmt.Errorf("%s: %w", describeLeft(p.Owner, len(left)), err)
	}
	if len(left) > 0 {
		// A namespace that is being deleted takes no events.
		log.FromContext(ctx).Info("Copies are left behind", "count", len(left), "selector", shared.OwnerLabel+"="+ownership.Label(p.Owner))
		r.Events.Warning(d, "CopiesLeft", describeLeft(p.Owner, len(left))+": they have a keep mark, or the account that could delete them is gone")
	}
	return p.RemoveFinalizer(ctx)
}

// findCopies asks the API server: a copy that a watch has yet to show would be left for ever.
func (r *reconciler) findCopies(ctx context.Context, owner shared.ObjectRef) ([]*objects.Metadata, error) {
	var copies []*objects.Metadata
	for _, kind := range distribution.CopyKinds {
		for obj, err := range objects.ListMetadata(ctx, r.Operator, kind, client.MatchingLabels{shared.OwnerLabel: ownership.Label(owner)}) {
			if err != nil {
				return nil, fmt.Errorf("finding the copies of kind %s: %w", kind.Kind, err)
			}
			copies = append(copies, objects.Slim(obj))
		}
	}
	return copies, nil
}

// worthRetrying returns why copies are left, unless they are kept or nothing can ever remove them. It names no
// copy that was refused, since the account may not be allowed to know of it.
func (r *reconciler) worthRetrying(ctx context.Context, account identity.Account, left []deletion.Result) error {
	forbidden := false
	for _, result := range left {
		if result.Err != nil && !apierrors.IsForbidden(result.Err) {
			return result.Err
		}
		forbidden = forbidden || result.Err != nil
	}
	if !forbidden {
		return nil
	}
	live, err := objects.GetMetadata(ctx, r.Operator, objects.Named(kinds.ServiceAccount, account.Namespace, account.Name))
	if err != nil || live.DeletionTimestamp != nil {
		return client.IgnoreNotFound(err)
	}
	return status.Retrying(shared.ReasonForbidden, "%s is not allowed to delete them: give it that right, or remove the finalizer %s to leave them",
		account.Username(), shared.Finalizer)
}

func describeLeft(owner shared.ObjectRef, count int) string {
	return fmt.Sprintf("%s left with the label %s=%s", status.Count(count, "object"), shared.OwnerLabel, ownership.Label(owner))
}
