package agent

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/status"
)

// Progress is how a run stands.
type Progress struct {
	Phase    installer.ActionPhase
	Attempts int32
	// ExitCode is that of the last attempt that ended.
	ExitCode       *int32
	CompletionTime *metav1.Time
	Message        string
	// Obstacle says why the next attempt cannot start, if its pod shows that.
	Obstacle string
	// Awaited is the Job or the pod that has yet to start the next attempt. Some obstacles, such as a refused
	// pod or a volume that cannot be mounted, show only in its events.
	Awaited metav1.Object
}

// Assess reads a run's progress from its Job. Pods of other Jobs are ignored.
func Assess(job *batchv1.Job, pods []corev1.Pod) Progress {
	pods = slices.DeleteFunc(slices.Clone(pods), func(pod corev1.Pod) bool { return !metav1.IsControlledBy(&pod, job) })
	slices.SortFunc(pods, func(a, b corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	progress := Progress{
		Phase: installer.PhasePending,
		// Pods can be deleted, and the Job's counts can lag.
		Attempts: max(status.Int32(len(pods)), job.Status.Active+job.Status.Succeeded+job.Status.Failed),
	}
	var lastWords string
	for i := range pods {
		if PodEnded(&pods[i]) {
			progress.ExitCode, lastWords = exitOf(&pods[i])
		}
	}

	switch end := EndOf(job); {
	case end == nil:
		progress.follow(job, pods)
	case end.Type == batchv1.JobComplete:
		// Its pod may be gone, and an earlier one still there.
		if progress.ExitCode == nil || *progress.ExitCode != 0 {
			progress.ExitCode, lastWords = new(int32(0)), ""
		}
		progress.Phase, progress.CompletionTime = installer.PhaseSucceeded, &end.LastTransitionTime
		progress.Message = detail("the command succeeded", lastWords)
	default:
		progress.Phase, progress.CompletionTime = installer.PhaseFailed, &end.LastTransitionTime
		progress.Message = detail(progress.failure(end), lastWords)
	}
	return progress
}

func (p *Progress) follow(job *batchv1.Job, pods []corev1.Pod) {
	going := slices.IndexFunc(pods, func(pod corev1.Pod) bool { return !PodEnded(&pod) })
	if job.Status.Failed+job.Status.Succeeded > 0 || slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return podStarted(&pod) }) {
		p.Phase = installer.PhaseRunning
	}
	switch {
	case going >= 0 && podStarted(&pods[going]):
		p.Message = fmt.Sprintf("attempt %d is running", p.Attempts)
	case going >= 0:
		p.Message = fmt.Sprintf("pod %s is starting", pods[going].Name)
		p.Awaited, p.Obstacle = &pods[going], ObstacleOf(&pods[going])
	case p.Attempts == 0:
		p.Message, p.Awaited = "the Job has no pod yet", job
	default:
		p.Message, p.Awaited = fmt.Sprintf("attempt %d has ended", p.Attempts), job
	}
}

func (p *Progress) failure(end *batchv1.JobCondition) string {
	switch attempts := status.Count(int(p.Attempts), "attempt"); {
	case end.Reason == batchv1.JobReasonDeadlineExceeded:
		return "the run passed its activeDeadlineSeconds"
	case end.Reason != batchv1.JobReasonBackoffLimitExceeded:
		return detail("the Job failed", end.Message)
	case p.ExitCode == nil:
		return "the run failed after " + attempts
	default:
		return fmt.Sprintf("the command failed with exit code %d after %s", *p.ExitCode, attempts)
	}
}

// EndOf returns the condition that says that a Job is over, or nil.
func EndOf(job *batchv1.Job) *batchv1.JobCondition {
	for _, condition := range job.Status.Conditions {
		if condition.Status == corev1.ConditionTrue && (condition.Type == batchv1.JobComplete || condition.Type == batchv1.JobFailed) {
			return &condition
		}
	}
	return nil
}

// PodEnded reports whether nothing runs, or ever will, in a pod.
func PodEnded(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

func podStarted(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodRunning || PodEnded(pod)
}

// exitOf returns the exit code of an ended pod's command, if it ran, and whatever else is known of its end.
func exitOf(pod *corev1.Pod) (*int32, string) {
	for _, container := range pod.Status.ContainerStatuses {
		if end := container.State.Terminated; container.Name == Container && end != nil {
			if end.Reason == "Completed" || end.Reason == "Error" {
				return &end.ExitCode, detail(pod.Status.Message, end.Message)
			}
			return &end.ExitCode, detail(cmp.Or(pod.Status.Message, end.Reason), end.Message)
		}
	}
	return nil, pod.Status.Message
}

// ObstacleOf says why a pod cannot start, if its status shows that.
func ObstacleOf(pod *corev1.Pod) string {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			return detail(condition.Reason, condition.Message)
		}
	}
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if container.State.Waiting == nil {
			continue
		}
		switch waiting := container.State.Waiting; waiting.Reason {
		case "", "ContainerCreating", "PodInitializing":
		case "ErrImagePull", "ImagePullBackOff":
			// The two take turns, and their messages quote the registry's reply.
			return fmt.Sprintf("image %s cannot be pulled: check its name and the config's imagePullSecrets", container.Image)
		default:
			return detail(waiting.Reason, waiting.Message)
		}
	}
	return ""
}

// ObstacleIn returns the failure that an awaited object's events end with, or "" if progress has followed it.
func ObstacleIn(events []corev1.Event) string {
	var latest corev1.Event
	for _, event := range events {
		telling := event.Type == corev1.EventTypeNormal || strings.HasPrefix(event.Reason, "Failed")
		// Times are in whole seconds, and in fields that differ by sender.
		if telling && !objects.Newer(latest.ResourceVersion, event.ResourceVersion) {
			latest = event
		}
	}
	if latest.Type != corev1.EventTypeWarning {
		return ""
	}
	// A refused pod has another name at every try.
	if _, cause, refused := strings.Cut(latest.Message, " is forbidden: "); refused {
		return detail(latest.Reason, cause)
	}
	return detail(latest.Reason, latest.Message)
}

// Expiry returns when the parts of the action's latest run are to go, or nil if that is not known yet.
func Expiry(action *installer.AgentAction) *metav1.Time {
	ttl := action.Spec.TTLSecondsAfterFailure
	if action.Status.Phase == installer.PhaseSucceeded {
		ttl = action.Spec.TTLSecondsAfterFinished
	}
	if ttl == nil || action.Status.CompletionTime == nil {
		return nil
	}
	return new(metav1.NewTime(action.Status.CompletionTime.Add(time.Duration(*ttl) * time.Second)))
}

// detail joins a statement and its details, either of which may be empty.
func detail(statement, details string) string {
	details = strings.TrimSpace(details)
	if statement == "" || details == "" {
		return statement + details
	}
	return statement + ": " + details
}
