// Package shared holds the marks, conditions and types that all of Tenure's API groups use.
//
// +kubebuilder:object:generate=true
// +groupName=tenure.dev
package shared
