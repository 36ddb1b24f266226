package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tenure-operator/tenure/apis/shared"
)

// CleanupPolicySpec says what to delete, and when.
//
// +kubebuilder:pruning:PreserveUnknownFields
type CleanupPolicySpec struct {
	shared.Account `json:",inline"`

	// schedule is five cron fields, a descriptor such as "@daily", or "@every 90m". It defaults to the
	// operator's setting: hourly, at a minute derived from the policy's name, unless that was changed.
	// +optional
	// +kubebuilder:validation:MaxLength=256
	Schedule string `json:"schedule,omitempty"`
	// timeZone is the IANA zone that schedule is read in, such as "Europe/Paris". It defaults to UTC.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	TimeZone string `json:"timeZone,omitempty"`
	// startingDeadlineSeconds skips a tick that cannot start within this time. Without it, any number of
	// missed ticks gives one catch-up run.
	// +optional
	// +kubebuilder:validation:Minimum=0
	StartingDeadlineSeconds *int32 `json:"startingDeadlineSeconds,omitempty"`
	// suspend stops all runs, and one that is under way.
	// +optional
	Suspend bool `json:"suspend,omitempty"`

	// match selects the objects to delete.
	Match Match `json:"match"`
	// exclude takes objects out of the match.
	// +optional
	// +nullable
	Exclude *Match `json:"exclude,omitempty"`
	// olderThan keeps objects that were created less than this long ago, such as "90m", "2d" or "1w".
	// +optional
	// +nullable
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	OlderThan string `json:"olderThan,omitempty"`
	// conditions must all be true of an object for it to be deleted.
	// +optional
	// +nullable
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	Conditions []Condition `json:"conditions,omitempty"`

	// maxDeletions holds, whole, any run that would delete more objects. Without it, a new or edited policy
	// is held the first time that it would delete more than 100 objects, or anything data-bearing.
	// +optional
	// +kubebuilder:validation:Minimum=0
	MaxDeletions *int32 `json:"maxDeletions,omitempty"`
	// dryRun reports in status.lastRun what each run would delete, and deletes nothing.
	// +optional
	// +nullable
	DryRun bool `json:"dryRun,omitempty"`
	// deletionPropagationPolicy says what becomes of a deleted object's dependents. It defaults to Background.
	// +optional
	// +kubebuilder:validation:Enum=Background;Foreground;Orphan
	DeletionPropagationPolicy metav1.DeletionPropagation `json:"deletionPropagationPolicy,omitempty"`
}

// Condition is a test of one object.
//
// +kubebuilder:pruning:PreserveUnknownFields
type Condition struct {
	// name identifies the condition in messages.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// expression is CEL that gives a bool, over object, namespaceObject (null for a cluster-scoped object)
	// and now. An object that it fails on is kept, and counted as failed.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=4096
	Expression string `json:"expression"`
}
