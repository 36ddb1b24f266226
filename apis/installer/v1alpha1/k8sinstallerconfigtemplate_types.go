package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// K8sInstallerConfigTemplateSpec holds the config that BYOH clones.
type K8sInstallerConfigTemplateSpec struct {
	// template becomes one K8sInstallerConfig for each ByoMachine.
	Template K8sInstallerConfigTemplateResource `json:"template"`
}

// K8sInstallerConfigTemplateResource is a K8sInstallerConfig with no name.
type K8sInstallerConfigTemplateResource struct {
	// spec is the spec of each clone.
	// +optional
	Spec K8sInstallerConfigSpec `json:"spec"`
}

// K8sInstallerConfigTemplate is what a ByoMachine's spec.installerRef names.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=tenure,shortName=kict
// +kubebuilder:metadata:labels="clusterctl.cluster.x-k8s.io="
// +kubebuilder:metadata:labels="clusterctl.cluster.x-k8s.io/move="
// +kubebuilder:metadata:labels="cluster.x-k8s.io/v1beta1=v1alpha1"
// +kubebuilder:printcolumn:name="Bundles",type=string,JSONPath=`.spec.template.spec.bundleRepo`
// +kubebuilder:printcolumn:name="Mirror",type=string,JSONPath=`.spec.template.spec.mirror`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type K8sInstallerConfigTemplate struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec holds the config to clone.
	Spec K8sInstallerConfigTemplateSpec `json:"spec"`
}

// K8sInstallerConfigTemplateList is a list of K8sInstallerConfigTemplates.
//
// +kubebuilder:object:root=true
type K8sInstallerConfigTemplateList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []K8sInstallerConfigTemplate `json:"items"`
}

func init() { register(&K8sInstallerConfigTemplate{}, &K8sInstallerConfigTemplateList{}) }
