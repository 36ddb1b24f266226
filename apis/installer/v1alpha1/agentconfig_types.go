package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// DefaultAgentConfig is the name of the config that serves a namespace's actions that name none.
const DefaultAgentConfig = "default"

// Retention says how long a run's Job, pods, Secret and volume claim outlast it.
type Retention struct {
	// ttlSecondsAfterFinished is how long they stay after a success. An action takes the default from its
	// config, and a config from the operator's setting, which is 600 unless it was changed.
	// +optional
	// +kubebuilder:validation:Minimum=0
	TTLSecondsAfterFinished *int32 `json:"ttlSecondsAfterFinished,omitempty"`

	// ttlSecondsAfterFailure is how long they stay after any other end. It is defaulted in the same way, and
	// the operator's setting is 86400 unless it was changed.
	// +optional
	// +kubebuilder:validation:Minimum=0
	TTLSecondsAfterFailure *int32 `json:"ttlSecondsAfterFailure,omitempty"`
}

// AgentConfigSpec says how actions run. A run uses it as it was when the run started.
type AgentConfigSpec struct {
	Retention `json:",inline"`

	// image is for actions that name none.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	Image string `json:"image,omitempty"`

	// pullPolicy is the container's imagePullPolicy.
	// +optional
	// +kubebuilder:validation:Enum=Always;IfNotPresent;Never
	PullPolicy corev1.PullPolicy `json:"pullPolicy,omitempty"`

	// imagePullSecrets hold the credentials for the image's registry.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`

	// serviceAccount is the account that pods run as. Without it they run as the namespace's default one.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	ServiceAccount string `json:"serviceAccount,omitempty"`

	// resources are the container's requests and limits.
	// +optional
	Resources corev1.ResourceRequirements `json:"resources,omitzero"`

	// volumeSize gives each run a volume claim of this size for /workspace, which its attempts share.
	// Without it, each attempt has an emptyDir.
	// +optional
	VolumeSize *resource.Quantity `json:"volumeSize,omitempty"`

	// storageClassName is the class of that claim. Without it, the cluster's default class is used.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	StorageClassName *string `json:"storageClassName,omitempty"`

	// retryLimit is how many more attempts follow a failed one. Without it there is one attempt.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	RetryLimit *int32 `json:"retryLimit,omitempty"`

	// activeDeadlineSeconds fails a run that takes longer, all attempts and all waiting included.
	// +optional
	// +kubebuilder:validation:Minimum=1
	ActiveDeadlineSeconds *int64 `json:"activeDeadlineSeconds,omitempty"`

	// podSecurityContext replaces the default: user, group and fsGroup 65532, non-root, and the runtime's
	// seccomp profile.
	// +optional
	PodSecurityContext *corev1.PodSecurityContext `json:"podSecurityContext,omitempty"`

	// securityContext replaces the container's default: no capabilities and no privilege escalation.
	// +optional
	SecurityContext *corev1.SecurityContext `json:"securityContext,omitempty"`

	// nodeSelector limits pods to nodes with these labels.
	// +optional
	// +kubebuilder:validation:MaxProperties=32
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`

	// tolerations are the pods' tolerations.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`

	// podLabels go on the pods, for network policies and the like.
	// +optional
	// +kubebuilder:validation:MaxProperties=32
	PodLabels map[string]string `json:"podLabels,omitempty"`

	// podAnnotations go on the pods.
	// +optional
	// +kubebuilder:validation:MaxProperties=32
	PodAnnotations map[string]string `json:"podAnnotations,omitempty"`
}

// AgentConfig holds the settings that AgentActions in its namespace run with.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=tenure,shortName=agentcfg
// +kubebuilder:printcolumn:name="Image",type=string,JSONPath=`.spec.image`
// +kubebuilder:printcolumn:name="Account",type=string,JSONPath=`.spec.serviceAccount`
// +kubebuilder:printcolumn:name="Retries",type=integer,JSONPath=`.spec.retryLimit`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type AgentConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec says how actions run.
	// +optional
	Spec AgentConfigSpec `json:"spec"`
}

// AgentConfigList is a list of AgentConfigs.
//
// +kubebuilder:object:root=true
type AgentConfigList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []AgentConfig `json:"items"`
}

func init() { register(&AgentConfig{}, &AgentConfigList{}) }
