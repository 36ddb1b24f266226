package shared

// Account names the service account that a track, policy or distribution acts as.
type Account struct {
	// serviceAccountName is the account whose rights the work runs with. The author must be allowed to
	// impersonate it. Only a cluster admin may leave it out, and the work then runs as Tenure's admin account.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	ServiceAccountName string `json:"serviceAccountName,omitempty"`

	// serviceAccountNamespace is the namespace of that account. Cluster-scoped kinds need it with
	// serviceAccountName. Namespaced kinds always use their own namespace.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	ServiceAccountNamespace string `json:"serviceAccountNamespace,omitempty"`
}
