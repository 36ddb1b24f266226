package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tenure-operator/tenure/apis/shared"
)

// Reasons of a policy's Ready condition, beside those in package shared.
const (
	// ReasonScheduled means that the policy waits for its next tick.
	ReasonScheduled = "Scheduled"
	// ReasonKindNotResolved means that a kind is not served, is in two groups, or cannot be cleaned.
	ReasonKindNotResolved = "KindNotResolved"
	// ReasonRunIncomplete means that the last run could not read, judge or delete something.
	ReasonRunIncomplete = "RunIncomplete"
)

// Reasons of the findings in a run's sample, beside those of the deletion gate.
const (
	// ReasonWouldDelete marks an object that only dryRun or a hold has kept.
	ReasonWouldDelete = "WouldDelete"
	// ReasonNotJudged marks an object that was kept because a condition failed on it, or because its
	// namespace could not be read.
	ReasonNotJudged = "NotJudged"
)

// Reasons of the events on an object with a TTL.
const (
	// ReasonExpiring gives notice, up to an hour ahead, that the object will be deleted.
	ReasonExpiring = "Expiring"
	// ReasonInvalidTTL means that the label cannot be obeyed, and is ignored.
	ReasonInvalidTTL = "InvalidTTL"
	// ReasonNotDeleted means that the TTL has ended, but the object was spared or its deletion failed.
	ReasonNotDeleted = "NotDeleted"
)

// Trigger is what started a run.
// +kubebuilder:validation:Enum=Schedule;Request;Approval
type Trigger string

// The triggers of a run.
const (
	// TriggerSchedule is a tick of the schedule.
	TriggerSchedule Trigger = "Schedule"
	// TriggerRequest is a new value of the tenure.dev/run annotation.
	TriggerRequest Trigger = "Request"
	// TriggerApproval is the approval of a hold.
	TriggerApproval Trigger = "Approval"
)

// CleanupPolicyStatus reports the last run and the next.
type CleanupPolicyStatus struct {
	shared.Status `json:",inline"`

	// lastExecutionTime is when the last run started.
	// +optional
	LastExecutionTime *metav1.Time `json:"lastExecutionTime,omitempty"`
	// nextExecutionTime is the next tick. It is absent while the policy is suspended.
	// +optional
	NextExecutionTime *metav1.Time `json:"nextExecutionTime,omitempty"`
	// lastRun is the result of the last run.
	// +optional
	LastRun *Run `json:"lastRun,omitempty"`
	// held describes a run that waits for approval.
	// +optional
	Held *shared.Hold `json:"held,omitempty"`
	// approvedSelection identifies the selection that a hold was last approved under. While the spec still
	// selects the same, a policy with no maxDeletions is not held again.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	ApprovedSelection string `json:"approvedSelection,omitempty"`
}

// Run is the result of one run. Each matched object is counted in one of deleted, wouldDelete, spared and failed.
type Run struct {
	// trigger is what started the run.
	Trigger Trigger `json:"trigger"`
	// generation is that of the spec which was run.
	Generation int64 `json:"generation"`
	// duration is how long the run took.
	Duration metav1.Duration `json:"duration"`

	// matched counts the objects that the policy selected, or could not judge.
	Matched int32 `json:"matched"`
	// deleted counts the objects that the run deleted.
	Deleted int32 `json:"deleted"`
	// wouldDelete counts the objects that only dryRun or a hold has kept.
	// +optional
	WouldDelete int32 `json:"wouldDelete,omitempty"`
	// spared counts the objects that were protected, were already going or gone, or had stopped matching.
	Spared int32 `json:"spared"`
	// failed counts the objects that could not be judged or deleted.
	Failed int32 `json:"failed"`

	// sample gives examples of each outcome, failures first.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=20
	Sample []shared.Finding `json:"sample,omitempty"`
	// unread lists the first of the places that the run could not look in.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=20
	Unread []Unread `json:"unread,omitempty"`
}

// Unread is a list request that failed.
type Unread struct {
	// kind is the kind that was asked for, with its group.
	// +kubebuilder:validation:MaxLength=384
	Kind string `json:"kind"`
	// namespace is empty for a request across the cluster.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Namespace string `json:"namespace,omitempty"`
	// reason is the cause, in one CamelCase word.
	// +kubebuilder:validation:MaxLength=64
	Reason string `json:"reason"`
	// message gives the details.
	// +kubebuilder:validation:MaxLength=1024
	Message string `json:"message"`
}
