package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tenure-operator/tenure/apis/shared"
)

// Track is a GitTrack or a ClusterGitTrack. Only the first has a namespace.
// +kubebuilder:object:generate=false
type Track interface {
	shared.Resource
	// Ref names the track, as the marks on its objects do.
	Ref() shared.ObjectRef
	// TrackSpec returns the spec, for reading and writing.
	TrackSpec() *GitTrackSpec
	// TrackStatus returns the status, for reading and writing.
	TrackStatus() *GitTrackStatus
}

// GitTrack keeps objects in its own namespace equal to a folder in git.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=gt,categories=tenure
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=".status.conditions[?(@.type==\"Ready\")].status"
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=".status.conditions[?(@.type==\"Ready\")].reason"
// +kubebuilder:printcolumn:name="Objects",type=integer,JSONPath=".status.objectsDiscovered"
// +kubebuilder:printcolumn:name="In sync",type=integer,JSONPath=".status.objectsInSync"
// +kubebuilder:printcolumn:name="Healthy",type=integer,JSONPath=".status.objectsHealthy"
// +kubebuilder:printcolumn:name="Mode",type=string,JSONPath=".spec.ownershipMode"
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=".metadata.creationTimestamp"
// +kubebuilder:printcolumn:name="Repository",type=string,priority=1,JSONPath=".spec.repository"
// +kubebuilder:printcolumn:name="Commit",type=string,priority=1,JSONPath=".status.commit"
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=".status.conditions[?(@.type==\"Ready\")].message"
type GitTrack struct {
	metav1.TypeMeta `json:",inline"`
	// metadata is the standard object metadata.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec says which manifests to apply, and how.
	Spec GitTrackSpec `json:"spec"`
	// status reports how far the cluster is equal to git.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status GitTrackStatus `json:"status,omitzero"`
}

// Ref implements Track.
func (t *GitTrack) Ref() shared.ObjectRef {
	return shared.ObjectRef{Group: GroupVersion.Group, Kind: GitTrackKind, Namespace: t.Namespace, Name: t.Name}
}

// TrackSpec implements Track.
func (t *GitTrack) TrackSpec() *GitTrackSpec { return &t.Spec }

// TrackStatus implements Track.
func (t *GitTrack) TrackStatus() *GitTrackStatus { return &t.Status }

// SharedStatus implements shared.Resource.
func (t *GitTrack) SharedStatus() *shared.Status { return &t.Status.Status }

// GitTrackList is a list of GitTrack.
//
// +kubebuilder:object:root=true
type GitTrackList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []GitTrack `json:"items"`
}

// ClusterGitTrack keeps objects anywhere in the cluster equal to a folder in git.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName=cgt,categories=tenure
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=".status.conditions[?(@.type==\"Ready\")].status"
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=".status.conditions[?(@.type==\"Ready\")].reason"
// +kubebuilder:printcolumn:name="Objects",type=integer,JSONPath=".status.objectsDiscovered"
// +kubebuilder:printcolumn:name="In sync",type=integer,JSONPath=".status.objectsInSync"
// +kubebuilder:printcolumn:name="Healthy",type=integer,JSONPath=".status.objectsHealthy"
// +kubebuilder:printcolumn:name="Mode",type=string,JSONPath=".spec.ownershipMode"
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=".metadata.creationTimestamp"
// +kubebuilder:printcolumn:name="Repository",type=string,priority=1,JSONPath=".spec.repository"
// +kubebuilder:printcolumn:name="Commit",type=string,priority=1,JSONPath=".status.commit"
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=".status.conditions[?(@.type==\"Ready\")].message"
type ClusterGitTrack struct {
	metav1.TypeMeta `json:",inline"`
	// metadata is the standard object metadata.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec says which manifests to apply, and how.
	Spec GitTrackSpec `json:"spec"`
	// status reports how far the cluster is equal to git.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status GitTrackStatus `json:"status,omitzero"`
}

// Ref implements Track.
func (t *ClusterGitTrack) Ref() shared.ObjectRef {
	return shared.ObjectRef{Group: GroupVersion.Group, Kind: ClusterGitTrackKind, Name: t.Name}
}

// TrackSpec implements Track.
func (t *ClusterGitTrack) TrackSpec() *GitTrackSpec { return &t.Spec }

// TrackStatus implements Track.
func (t *ClusterGitTrack) TrackStatus() *GitTrackStatus { return &t.Status }

// SharedStatus implements shared.Resource.
func (t *ClusterGitTrack) SharedStatus() *shared.Status { return &t.Status.Status }

// ClusterGitTrackList is a list of ClusterGitTrack.
//
// +kubebuilder:object:root=true
type ClusterGitTrackList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ClusterGitTrack `json:"items"`
}
