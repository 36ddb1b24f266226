// Package v1alpha1 holds the tracks, which keep a cluster equal to a folder in git.
//
// The schemas keep unknown fields of a spec. The API server would drop a misspelt subPath or dryRun in
// silence; kept, it reaches the webhook, which refuses it.
//
// +kubebuilder:object:generate=true
// +groupName=gittrack.tenure.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// The kinds of this API.
const (
	GitTrackKind        = "GitTrack"
	ClusterGitTrackKind = "ClusterGitTrack"
)

var (
	// GroupVersion names this API.
	GroupVersion = schema.GroupVersion{Group: "gittrack.tenure.dev", Version: "v1alpha1"}

	schemeBuilder = runtime.NewSchemeBuilder(func(scheme *runtime.Scheme) error {
		scheme.AddKnownTypes(GroupVersion, &GitTrack{}, &GitTrackList{}, &ClusterGitTrack{}, &ClusterGitTrackList{})
		metav1.AddToGroupVersion(scheme, GroupVersion)
		return nil
	})

	// AddToScheme registers this API's kinds.
	AddToScheme = schemeBuilder.AddToScheme
)
