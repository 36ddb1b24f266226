package shared

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Bounds on what a status holds.
const (
	// MaxSample is the length of every list of examples.
	MaxSample = 20
	// MaxMessage is the length of every message, in bytes.
	MaxMessage = 1024
)

// Condition types, by the kstatus convention.
const (
	// ConditionReady is true when the spec is carried out.
	ConditionReady = "Ready"
	// ConditionReconciling is present while Tenure waits for something or tries again.
	ConditionReconciling = "Reconciling"
	// ConditionStalled is present while nothing can improve until someone acts.
	ConditionStalled = "Stalled"
)

// Condition reasons that any kind can have.
const (
	// ReasonRetrying means that a request failed, and will be sent again.
	ReasonRetrying = "Retrying"
	// ReasonForbidden means that the account lacks a right that the work needs.
	ReasonForbidden = "Forbidden"
	// ReasonAccountNotFound means that the service account does not exist.
	ReasonAccountNotFound = "AccountNotFound"
	// ReasonAdmissionPolicyMissing means that an admission policy that checks authors is not in force.
	ReasonAdmissionPolicyMissing = "AdmissionPolicyMissing"
	// ReasonInvalidSpec means that the stored spec cannot be carried out.
	ReasonInvalidSpec = "InvalidSpec"
	// ReasonSuspended means that spec.suspend is set.
	ReasonSuspended = "Suspended"
	// ReasonHeld means that a deletion waits for approval.
	ReasonHeld = "Held"
	// ReasonConflict means that an object belongs to someone else.
	ReasonConflict = "Conflict"
)

// Resource is one of Tenure's kinds that has a status.
// +kubebuilder:object:generate=false
type Resource interface {
	metav1.Object
	runtime.Object
	// SharedStatus returns the part of the status that all kinds have, for reading and writing.
	SharedStatus() *Status
}

// Status is the part of a status that all kinds have.
type Status struct {
	// observedGeneration is the generation of the spec that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// conditions follow the kstatus convention: Ready, and Reconciling or Stalled while they are true.
	// +optional
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=16
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// lastHandledRun repeats the tenure.dev/run annotation once it has been acted on.
	// +optional
	// +kubebuilder:validation:MaxLength=256
	LastHandledRun string `json:"lastHandledRun,omitempty"`
}

// Finding says what happened to one object, and why.
type Finding struct {
	// object is the object concerned.
	Object ObjectRef `json:"object"`

	// reason is the cause, in one CamelCase word.
	// +kubebuilder:validation:MaxLength=64
	Reason string `json:"reason"`

	// message gives the details.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	Message string `json:"message,omitempty"`
}

// Hold describes a deletion that looks like a mistake, and waits for approval.
type Hold struct {
	// count is how many objects would be deleted.
	Count int32 `json:"count"`

	// sample names the first of them.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=20
	Sample []ObjectRef `json:"sample,omitempty"`

	// reason says why the deletion looks like a mistake.
	// +kubebuilder:validation:MaxLength=1024
	Reason string `json:"reason"`

	// digest releases the hold, once, when the tenure.dev/approve annotation repeats it. It never recurs.
	// +kubebuilder:validation:MaxLength=64
	Digest string `json:"digest"`
}
