package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tenure-operator/tenure/apis/shared"
)

// ActionPhase says how far a run has come. It is also the reason of the Ready condition, unless one of the
// reasons below says more.
// +kubebuilder:validation:Enum=Pending;Running;Succeeded;Failed;Unknown
type ActionPhase string

const (
	// PhasePending means that no attempt has started.
	PhasePending ActionPhase = "Pending"
	// PhaseRunning means that an attempt runs, or that another follows a failed one.
	PhaseRunning ActionPhase = "Running"
	// PhaseSucceeded means that an attempt exited with 0.
	PhaseSucceeded ActionPhase = "Succeeded"
	// PhaseFailed means that the last attempt failed, or that the deadline passed.
	PhaseFailed ActionPhase = "Failed"
	// PhaseUnknown means that the run was started, and that neither its Job nor its outcome is there.
	PhaseUnknown ActionPhase = "Unknown"
)

// Ended reports whether the run is over.
func (p ActionPhase) Ended() bool {
	return p == PhaseSucceeded || p == PhaseFailed || p == PhaseUnknown
}

// Condition reasons of an AgentAction.
const (
	// ReasonConfigNotFound means that the AgentConfig that the action names does not exist.
	ReasonConfigNotFound = "ConfigNotFound"
	// ReasonImageMissing means that neither the action nor its config names an image.
	ReasonImageMissing = "ImageMissing"
	// ReasonPodCannotStart means that a pod is refused, cannot be scheduled, or lacks its image or a volume.
	ReasonPodCannotStart = "PodCannotStart"
)

// AgentActionSpec says what to run. An edit starts nothing: the TTLs apply at once, and the rest to the next run.
type AgentActionSpec struct {
	Retention `json:",inline"`

	// agentConfig names an AgentConfig in the same namespace, which must exist before the run starts.
	// Without it, the config named "default" is used, if there is one.
	// +optional
	AgentConfig *ConfigReference `json:"agentConfig,omitempty"`

	// image is the container's image. Without it, the config's is used.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	Image string `json:"image,omitempty"`

	// command replaces the image's entrypoint.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=131071
	Command []string `json:"command,omitempty"`

	// args are the command's arguments.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=1024
	// +kubebuilder:validation:items:MaxLength=131071
	Args []string `json:"args,omitempty"`

	// env sets environment variables, as in a container.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=1024
	Env []corev1.EnvVar `json:"env,omitempty"`

	// envFrom sets environment variables from Secrets and ConfigMaps, as in a container.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	EnvFrom []corev1.EnvFromSource `json:"envFrom,omitempty"`

	// files maps names to contents in base64, 1 MiB in all. They appear in /workspace, read-only and
	// executable, and that is then the working directory.
	// +optional
	// +kubebuilder:validation:MaxProperties=128
	Files map[string]string `json:"files,omitempty"`

	// volumes are added to the pod.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=64
	Volumes []corev1.Volume `json:"volumes,omitempty"`

	// volumeMounts mount those volumes in the container.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=128
	VolumeMounts []corev1.VolumeMount `json:"volumeMounts,omitempty"`
}

// ConfigReference names an AgentConfig.
type ConfigReference struct {
	// name is the config's name.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
}

// ActionRun identifies one run of an action.
type ActionRun struct {
	// number counts the action's runs, from 1.
	Number int32 `json:"number"`

	// job is the name of the run's Job, and of its Secret and its volume claim if it has them.
	// +kubebuilder:validation:MaxLength=63
	Job string `json:"job"`

	// specDigest identifies the spec that it started from.
	// +kubebuilder:validation:MaxLength=64
	SpecDigest string `json:"specDigest"`
}

// AgentActionStatus describes the latest run, and stays after everything that the run made has gone.
type AgentActionStatus struct {
	shared.Status `json:",inline"`

	// phase says how far the run has come.
	// +optional
	Phase ActionPhase `json:"phase,omitempty"`

	// run identifies the run. It is absent until the first one starts.
	// +optional
	Run *ActionRun `json:"run,omitempty"`

	// attempts counts the pods that were made.
	// +optional
	Attempts int32 `json:"attempts,omitempty"`

	// startTime is when the Job was made.
	// +optional
	StartTime *metav1.Time `json:"startTime,omitempty"`

	// completionTime is when the run ended, or when its Job was found to be missing.
	// +optional
	CompletionTime *metav1.Time `json:"completionTime,omitempty"`

	// expirationTime is when the TTL ends, and the Job, its pods, the Secret and the volume claim go.
	// +optional
	ExpirationTime *metav1.Time `json:"expirationTime,omitempty"`

	// exitCode is that of the last attempt that ended.
	// +optional
	ExitCode *int32 `json:"exitCode,omitempty"`

	// message says how the run stands or ended, with what the command wrote to /dev/termination-log.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	Message string `json:"message,omitempty"`
}

// AgentAction runs a Job once, removes what the run needed when its TTL ends, and stays as the record.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=tenure,shortName=action
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Exit",type=integer,JSONPath=`.status.exitCode`
// +kubebuilder:printcolumn:name="Job",type=string,JSONPath=`.status.run.job`
// +kubebuilder:printcolumn:name="Expires",type=string,priority=1,JSONPath=`.status.expirationTime`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type AgentAction struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec says what to run.
	// +optional
	Spec AgentActionSpec `json:"spec"`

	// status describes the latest run.
	// +optional
	// +kubebuilder:default={observedGeneration:-1}
	Status AgentActionStatus `json:"status,omitzero"`
}

// SharedStatus implements shared.Resource.
func (a *AgentAction) SharedStatus() *shared.Status { return &a.Status.Status }

// AgentActionList is a list of AgentActions.
//
// +kubebuilder:object:root=true
type AgentActionList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []AgentAction `json:"items"`
}

func init() { register(&AgentAction{}, &AgentActionList{}) }
