package agent

import (
	"context"
	"fmt"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/agent"
	"github.com/tenure-operator/tenure/internal/ownership"
	"github.com/tenure-operator/tenure/internal/status"
)

// Events are not watched, which would mean all of the cluster's. Those of a pod that is slow to start are
// read at growing intervals.
const (
	firstLook = 2 * time.Second
	lastLook  = time.Minute
)

// observe brings the status up to date with the run's Job and pods. It returns when to look again, if no
// watch would tell, and a problem if a pod cannot start. An outcome that is known never changes.
func (r *reconciler) observe(ctx context.Context, action *installer.AgentAction) (time.Duration, error) {
	stored := action.Status.Phase
	if stored == installer.PhaseSucceeded || stored == installer.PhaseFailed {
		return 0, nil
	}
	job, pods, err := readRun(ctx, r.workloads, action)
	if err == nil && job == nil && stored == installer.PhaseUnknown {
		return 0, nil // A restore can still bring the Job.
	}
	if err == nil && (job == nil || agent.EndOf(job) != nil) {
		// A cache is enough to follow a run, and never to close it.
		job, pods, err = readRun(ctx, r.Operator, action)
	}
	if err != nil {
		return 0, err
	}
	if job == nil {
		action.Status.Phase, action.Status.CompletionTime = installer.PhaseUnknown, new(metav1.NewTime(r.Clock.Now()).Rfc3339Copy())
		action.Status.Message = "the run was started, but its Job is gone and its outcome is not known"
		return 0, nil
	}

	progress := agent.Assess(job, pods)
	action.Status.Phase, action.Status.Attempts, action.Status.ExitCode = progress.Phase, progress.Attempts, progress.ExitCode
	action.Status.StartTime, action.Status.CompletionTime = &job.CreationTimestamp, progress.CompletionTime
	obstacle, recheck, err := r.obstacle(ctx, progress)
	if err != nil {
		return recheck, err
	}
	if obstacle == "" {
		action.Status.Message = status.Bound(progress.Message)
		return recheck, nil
	}
	action.Status.Message = status.Bound("the pod cannot start: " + obstacle)
	return recheck, status.Waiting(installer.ReasonPodCannotStart, "%s", action.Status.Message)
}

func (r *reconciler) obstacle(ctx context.Context, progress agent.Progress) (obstacle string, recheck time.Duration, err error) {
	awaited := progress.Awaited
	if awaited == nil || progress.Obstacle != "" {
		return progress.Obstacle, 0, nil
	}
	age := r.Clock.Since(awaited.GetCreationTimestamp().Time)
	if age < firstLook {
		return "", firstLook, nil
	}
	events := &corev1.EventList{}
	if err = r.Operator.List(ctx, events, client.InNamespace(awaited.GetNamespace()),
		client.MatchingFields{"involvedObject.uid": string(awaited.GetUID())}); err != nil {
		err = fmt.Errorf("reading the events of %s: %w", awaited.GetName(), err)
	}
	return agent.ObstacleIn(events.Items), min(max(age/2, firstLook), lastLook), err
}

// readRun returns the latest run's Job, or nil if the action has none, and the action's pods.
func readRun(ctx context.Context, reader client.Reader, action *installer.AgentAction) (*batchv1.Job, []corev1.Pod, error) {
	job, name := &batchv1.Job{}, action.Status.Run.Job
	if name == "" {
		return nil, nil, nil
	}
	if err := reader.Get(ctx, client.ObjectKey{Namespace: action.Namespace, Name: name}, job); client.IgnoreNotFound(err) != nil {
		return nil, nil, fmt.Errorf("reading Job %s: %w", name, err)
	}
	if job.SetGroupVersionKind(agent.JobKind); !owns(action, job) {
		return nil, nil, nil
	}
	pods, err := listPods(ctx, reader, action)
	return job, pods, err
}

func listPods(ctx context.Context, reader client.Reader, action *installer.AgentAction) ([]corev1.Pod, error) {
	pods := &corev1.PodList{}
	if err := reader.List(ctx, pods, client.InNamespace(action.Namespace), client.MatchingLabels{shared.OwnerLabel: ownership.Label(agent.Owner(action))}); err != nil {
		return nil, fmt.Errorf("listing the action's pods: %w", err)
	}
	return pods.Items, nil
}
