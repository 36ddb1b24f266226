package v1alpha1

import (
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/tenure-operator/tenure/apis/shared"
)

// OwnershipMode says what becomes of a track's objects when the track is deleted.
// +kubebuilder:validation:Enum=Annotation;OwnerReference
type OwnershipMode string

const (
	// OwnershipAnnotation only marks the objects, so that they outlive the track.
	OwnershipAnnotation OwnershipMode = "Annotation"
	// OwnershipOwnerReference lets the garbage collector take them, except for kept and data-bearing ones.
	OwnershipOwnerReference OwnershipMode = "OwnerReference"
)

// GitTrackSpec says which manifests to apply, and how.
//
// +kubebuilder:pruning:PreserveUnknownFields
type GitTrackSpec struct {
	shared.Account `json:",inline"`

	// repository is an https://, http:// or ssh:// address, or one like git@host:team/deploy.git.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=2048
	Repository string `json:"repository"`
	// reference is a branch, a tag or a full commit id. Without it, the track follows the remote's HEAD.
	// +optional
	// +kubebuilder:validation:MaxLength=256
	Reference string `json:"reference,omitempty"`
	// deployKey names the Secret that holds the repository's credentials or its private CA.
	// +optional
	DeployKey *DeployKey `json:"deployKey,omitempty"`
	// interval is the time between two looks at the repository, such as "30s" or "1h". It defaults to "1m".
	// With "0s", only the tenure.dev/run annotation, a changed spec and a restart of the operator fetch.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Interval string `json:"interval,omitempty"`

	// subPath is the folder or the one file to read. Without it, the whole repository is read.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	SubPath string `json:"subPath,omitempty"`
	// include limits the track to the files that match one of these globs, which are relative to subPath.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=256
	Include []string `json:"include,omitempty"`
	// exclude leaves out the files and folders that match one of these globs. It wins over include.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=256
	Exclude []string `json:"exclude,omitempty"`
	// targetNamespace is for the objects that name no namespace. A GitTrack always uses its own.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	TargetNamespace string `json:"targetNamespace,omitempty"`

	// ownershipMode says what deleting the track does. In Annotation mode its objects stay, and in
	// OwnerReference mode they go with it. It defaults to the operator's setting: Annotation, unless that was changed.
	// +optional
	OwnershipMode OwnershipMode `json:"ownershipMode,omitempty"`
	// adopt takes over the declared objects that Flux, Argo CD, Helm or another tool manages, with that tool's
	// fields, and removes its tracking marks. Objects that nothing manages are adopted without it.
	// +optional
	Adopt bool `json:"adopt,omitempty"`
	// ignoreFields names fields that are set when an object is made, and are left alone from then on.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	IgnoreFields []IgnoreRule `json:"ignoreFields,omitempty"`

	// prune deletes the objects that have left git. It defaults to true.
	// +optional
	Prune *bool `json:"prune,omitempty"`
	// maxDeletions holds a prune of more objects than this count, or this percentage of the track's objects.
	// Without it, a prune is held if it would take everything, or more than half and at least five objects.
	// +optional
	MaxDeletions *intstr.IntOrString `json:"maxDeletions,omitempty"`

	// dryRun reports in status.preview what would be created, changed and pruned, and writes no object.
	// +optional
	DryRun bool `json:"dryRun,omitempty"`
	// suspend stops fetching, applying, drift repair and pruning.
	// +optional
	Suspend bool `json:"suspend,omitempty"`
}

// DeployKeyType says how credentials are presented to the git server.
// +kubebuilder:validation:Enum=SSH;HTTPBasicAuth
type DeployKeyType string

const (
	// DeployKeySSH is a private key. The Secret must also have the server's host keys, as known_hosts.
	DeployKeySSH DeployKeyType = "SSH"
	// DeployKeyHTTPBasicAuth is a user name with a password or a token.
	DeployKeyHTTPBasicAuth DeployKeyType = "HTTPBasicAuth"
)

// DeployKey names a Secret with credentials. The track's author must be allowed to read it.
//
// +kubebuilder:pruning:PreserveUnknownFields
type DeployKey struct {
	// secretName is the Secret's name.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	SecretName string `json:"secretName"`
	// secretNamespace is the Secret's namespace. A ClusterGitTrack needs it, and a GitTrack always uses its own.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	SecretNamespace string `json:"secretNamespace,omitempty"`
	// key is the entry that holds the private key, or "user:password". Without it, the usual entries are
	// read: identity or ssh-privatekey, or username and password, or bearerToken.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Key string `json:"key,omitempty"`
	// type follows from the repository's address if it is left out.
	// +optional
	Type DeployKeyType `json:"type,omitempty"`
}

// IgnoreRule names fields of the objects that match all of its other entries.
//
// +kubebuilder:pruning:PreserveUnknownFields
type IgnoreRule struct {
	// group limits the rule to one API group, such as "apps".
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Group string `json:"group,omitempty"`
	// kind limits the rule to one kind, such as "Deployment".
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Kind string `json:"kind,omitempty"`
	// namespace limits the rule to one namespace.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Namespace string `json:"namespace,omitempty"`
	// name limits the rule to the objects of one name.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name,omitempty"`
	// paths are JSON pointers such as "/spec/replicas", in which * stands for every item of a list.
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=512
	Paths []string `json:"paths"`
}
