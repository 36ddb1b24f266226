// Package v1alpha1 holds the cleanup policies.
//
// The schemas keep unknown fields, and nulls, wherever dropping one would widen a match. The API server would
// prune them in silence; kept, they reach the webhook, which refuses them.
//
// +kubebuilder:object:generate=true
// +groupName=cleanup.tenure.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var (
	// GroupVersion names this API.
	GroupVersion = schema.GroupVersion{Group: "cleanup.tenure.dev", Version: "v1alpha1"}

	schemeBuilder = runtime.NewSchemeBuilder(func(scheme *runtime.Scheme) error {
		scheme.AddKnownTypes(GroupVersion,
			&CleanupPolicy{}, &CleanupPolicyList{},
			&ClusterCleanupPolicy{}, &ClusterCleanupPolicyList{},
		)
		metav1.AddToGroupVersion(scheme, GroupVersion)
		return nil
	})

	// AddToScheme registers this API's kinds.
	AddToScheme = schemeBuilder.AddToScheme
)
