package gittrack

import (
	"context"
	"fmt"
	"slices"

	kstatus "github.com/fluxcd/cli-utils/pkg/kstatus/status"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/apply"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/status"
)

// reportHealth writes the Healthy condition, its count and its sample.
func (w *work) reportHealth(ctx context.Context, results []apply.Result) {
	declared, healthy := w.memory.declared, 0
	live := make([]*objects.Metadata, 0, len(results))
	for i, result := range results {
		object := &declared.Objects[i]
		switch obj := w.live(object); {
		case obj != nil && obj.UID != w.track.GetUID():
			live = append(live, obj)
		case obj != nil: // A track that declares itself would wait for its own verdict.
			healthy++
		case object.RunOnce && result.Action == apply.Unchanged:
			healthy++
		}
	}
	var unhealthy []shared.Finding
	for i, verdict := range w.memory.health.Check(ctx, w.actor, w.Limiter, w.served, live) {
		if verdict.Healthy() {
			healthy++
		} else {
			unhealthy = append(unhealthy, shared.Finding{Object: shared.RefTo(live[i]), Reason: verdict.Status.String(), Message: verdict.Message})
		}
	}
	if ctx.Err() != nil {
		return
	}

	some := func(wanted kstatus.Status) bool {
		return slices.ContainsFunc(unhealthy, func(f shared.Finding) bool { return f.Reason == wanted.String() })
	}
	truth, reason := metav1.ConditionFalse, gittrackv1.ReasonProgressing
	switch {
	case some(kstatus.FailedStatus):
		reason = gittrackv1.ReasonUnhealthy
	case some(kstatus.UnknownStatus):
		truth, reason = metav1.ConditionUnknown, gittrackv1.ReasonHealthUnknown
	case healthy == declared.Discovered():
		truth, reason = metav1.ConditionTrue, gittrackv1.ReasonHealthy
	}
	w.unfinished = w.unfinished || some(kstatus.UnknownStatus)
	w.status.ObjectsHealthy, w.status.Unhealthy = status.Int32(healthy), status.Sample(unhealthy)
	message := fmt.Sprintf("Healthy: %d of %s.", healthy, status.Count(declared.Discovered(), "object"))
	if len(unhealthy) > 0 {
		message += " See status.unhealthy."
	}
	status.Set(w.track, gittrackv1.ConditionHealthy, truth, reason, message)
}
