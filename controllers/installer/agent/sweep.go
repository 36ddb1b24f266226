package agent

import (
	"context"
	"fmt"
	"time"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/internal/agent"
	"github.com/tenure-operator/tenure/internal/apply"
	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/ownership"
	"github.com/tenure-operator/tenure/internal/status"
)

// sweep removes the parts of earlier runs, and those of the latest once its TTL has ended. It finds them by
// their marks, and returns how long the TTL has left. Pods go with their Job.
func (r *reconciler) sweep(ctx context.Context, action *installer.AgentAction) (remaining time.Duration, err error) {
	expiry := action.Status.ExpirationTime
	if expiry != nil {
		remaining = max(expiry.Sub(r.Clock.Now()), 0)
	}
	for _, kind := range agent.PartKinds {
		if err := r.Owned.Ensure(ctx, kind.GroupKind()); err != nil {
			return remaining, err
		}
	}

	session := r.Applier.Begin(apply.Options{Owner: agent.Owner(action), Actor: r.Operator, OnlyNamespace: action.Namespace})
	var kept, doomed []*objects.Metadata
	for _, part := range session.Mine() {
		switch {
		case !agent.IsPart(part):
		case ownership.KeptBy(part) != "":
			if session.Misreferenced(part) {
				kept = append(kept, part)
			}
		case part.Name != action.Status.Run.Job, expiry != nil && remaining == 0:
			doomed = append(doomed, part)
		}
	}
	// The garbage collector knows nothing of keep marks, so a kept part loses its owner reference.
	failures := session.SetReferences(ctx, kept)
	for _, result := range session.Remove(ctx, deletion.Withdraw, doomed...) {
		if result.Verdict == deletion.Failed {
			failures = append(failures, result.Finding)
		}
	}
	if len(failures) > 0 {
		first := status.Sample(failures)[0]
		return remaining, fmt.Errorf("cleaning up %s: %s", first.Object, first.Message)
	}
	return remaining, nil
}
