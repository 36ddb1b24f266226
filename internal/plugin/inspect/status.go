// Package inspect answers questions about a cluster as it is. It only reads.
package inspect

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	cleanupv1 "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/plugin/session"
	"github.com/tenure-operator/tenure/internal/resources"
	"github.com/tenure-operator/tenure/internal/status"
)

// Overview is everything that Tenure runs, the most urgent first.
type Overview struct {
	Resources []Summary `json:"resources"`
	session.Caveats
}

// Summary is how one resource stands.
type Summary struct {
	Resource shared.ObjectRef `json:"resource"`
	State    resources.State  `json:"state"`
	Reason   string           `json:"reason,omitempty"`
	Message  string           `json:"message"`
	Held     *shared.Hold     `json:"held,omitempty"`
	NextRun  *metav1.Time     `json:"nextRun,omitempty"`
}

// Status reads the resources of a namespace, or of all if it is empty, and the cluster-scoped ones.
func Status(ctx context.Context, s *session.Session, namespace string) (*Overview, error) {
	overview := &Overview{Resources: []Summary{}}
	all, err := s.List(ctx, namespace, &overview.Caveats, resources.All...)
	if err != nil {
		return nil, err
	}
	for _, resource := range all {
		overview.Resources = append(overview.Resources, Summarize(resource))
	}
	slices.SortFunc(overview.Resources, func(a, b Summary) int {
		return cmp.Or(slices.Index(resources.States, a.State)-slices.Index(resources.States, b.State), a.Resource.Compare(b.Resource))
	})
	return overview, nil
}

// Summarize says how a resource stands.
func Summarize(resource shared.Resource) Summary {
	summary := Summary{
		Resource: resources.Ref(resource), State: resources.StateOf(resource), Held: resources.ControlsOf(resource).Held,
		Message: "Tenure has yet to act on this spec.",
	}
	if ready := resources.ReadyCondition(resource); ready != nil {
		summary.Reason, summary.Message = ready.Reason, ready.Message
	}
	if summary.State == resources.Held && summary.Reason == shared.ReasonHeld {
		summary.Message = fmt.Sprintf("The deletion of %s is held: %s.", status.Count(int(summary.Held.Count), "object"), summary.Held.Reason)
	}
	healthy := meta.FindStatusCondition(resource.SharedStatus().Conditions, gittrackv1.ConditionHealthy)
	if summary.State == resources.Ready && healthy != nil && healthy.Status == metav1.ConditionFalse {
		summary.Message += " " + healthy.Message
	}
	if policy, scheduled := resource.(cleanupv1.Policy); scheduled {
		summary.NextRun = policy.PolicyStatus().NextExecutionTime
	}
	return summary
}
