// Package v1alpha1 holds the kinds of the installer.tenure.dev group, which set up hosts, run one-off jobs and
// share objects between namespaces.
//
// +kubebuilder:object:generate=true
// +groupName=installer.tenure.dev
package v1alpha1
