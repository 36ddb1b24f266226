package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tenure-operator/tenure/apis/shared"
)

// BundleTypeK8s is the only type of bundle that BYOH defines.
const BundleTypeK8s = "k8s"

// Keys of the Secret that a K8sInstallerConfig yields.
const (
	// InstallKey holds the script that prepares a host for kubeadm.
	InstallKey = "install"
	// UninstallKey holds the script that puts the host back as it was.
	UninstallKey = "uninstall"
)

// Condition reasons of a K8sInstallerConfig.
const (
	// ReasonScriptsReady means that the Secret holds the scripts.
	ReasonScriptsReady = "ScriptsReady"
	// ReasonWaitingForHost means that the config has neither spec.host nor a ByoMachine as its owner.
	ReasonWaitingForHost = "WaitingForHost"
	// ReasonWaitingForMachine means that the owning ByoMachine is missing, or does not ask for scripts yet.
	ReasonWaitingForMachine = "WaitingForMachine"
	// ReasonWaitingForCluster means that the machine's Cluster does not exist.
	ReasonWaitingForCluster = "WaitingForCluster"
	// ReasonPaused means that Cluster API has paused the config or its Cluster.
	ReasonPaused = "Paused"
	// ReasonUnsupportedHost means that there are no scripts for the host's system or architecture.
	ReasonUnsupportedHost = "UnsupportedHost"
)

// K8sInstallerConfigSpec says what to install on a host, and from where.
type K8sInstallerConfigSpec struct {
	// kubernetesVersion is the release to install, such as v1.34.3. A config that a ByoMachine owns uses
	// the machine's version instead.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	KubernetesVersion string `json:"kubernetesVersion,omitempty"`

	// host describes the host. A config that a ByoMachine owns uses the machine's host info instead.
	// +optional
	Host *Host `json:"host,omitempty"`

	// bundleRepo is the OCI repository prefix that holds BYOH bundles, such as registry.example.com/byoh.
	// Without it, the scripts install the upstream release files.
	// +optional
	// +kubebuilder:validation:MaxLength=255
	BundleRepo string `json:"bundleRepo,omitempty"`

	// bundleType is the type of bundle. The only type is k8s, which is the default.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	BundleType string `json:"bundleType,omitempty"`

	// mirror is the HTTPS address of a copy of the upstream release files, for sites with no internet.
	// The file https://HOST/PATH is fetched from MIRROR/HOST/PATH.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	Mirror string `json:"mirror,omitempty"`

	// versions chooses the releases of the programs that come with Kubernetes. A bundle brings its own.
	// +optional
	Versions *ComponentVersions `json:"versions,omitempty"`

	// proxy is used for the scripts' downloads, and by containerd for pulling images.
	// +optional
	Proxy *Proxy `json:"proxy,omitempty"`

	// registryMirrors tells containerd where else to pull images from.
	// +optional
	// +listType=map
	// +listMapKey=registry
	// +kubebuilder:validation:MaxItems=32
	RegistryMirrors []RegistryMirror `json:"registryMirrors,omitempty"`
}

// Host describes the machine that scripts are for.
type Host struct {
	// osImage is PRETTY_NAME from the host's /etc/os-release, such as "Ubuntu 24.04.1 LTS".
	// +kubebuilder:validation:MaxLength=256
	OSImage string `json:"osImage"`

	// architecture is amd64 or arm64. The names that uname gives them, x86_64 and aarch64, work too.
	// +kubebuilder:validation:MaxLength=32
	Architecture string `json:"architecture"`
}

// ComponentVersions names releases, such as v2.2.0. One that is left out is chosen to suit the Kubernetes version.
type ComponentVersions struct {
	// containerd is the release of containerd, 1.7 or newer.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	Containerd string `json:"containerd,omitempty"`

	// runc is the release of runc.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	Runc string `json:"runc,omitempty"`

	// cniPlugins is the release of the reference CNI plugins.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	CNIPlugins string `json:"cniPlugins,omitempty"`

	// crictl is the release of cri-tools.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	Crictl string `json:"crictl,omitempty"`
}

// Proxy holds the usual proxy settings. Every host can read every script, so an address may hold no password.
type Proxy struct {
	// httpProxy is the proxy for http:// addresses.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	HTTPProxy string `json:"httpProxy,omitempty"`

	// httpsProxy is the proxy for https:// addresses.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	HTTPSProxy string `json:"httpsProxy,omitempty"`

	// noProxy lists the hosts, domains and networks to reach directly. Loopback always is.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=128
	// +kubebuilder:validation:items:MaxLength=255
	NoProxy []string `json:"noProxy,omitempty"`
}

// RegistryMirror lists the mirrors of one image registry.
type RegistryMirror struct {
	// registry is the host that image names begin with, such as docker.io, or _default for every other one.
	// +kubebuilder:validation:MaxLength=255
	Registry string `json:"registry"`

	// endpoints are the mirrors' addresses. They are tried in order, before the registry itself.
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=8
	// +kubebuilder:validation:items:MaxLength=255
	Endpoints []string `json:"endpoints"`
}

// ScriptSecretRef names a Secret that holds scripts, in the form that BYOH copies to a ByoHost.
type ScriptSecretRef struct {
	// name is the Secret's name.
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`

	// namespace is the Secret's namespace.
	// +kubebuilder:validation:MaxLength=63
	Namespace string `json:"namespace"`
}

// RenderedScripts describes the scripts in the Secret.
type RenderedScripts struct {
	// host is the host that they are for.
	Host Host `json:"host"`

	// kubernetesVersion is the release that they install.
	// +kubebuilder:validation:MaxLength=64
	KubernetesVersion string `json:"kubernetesVersion"`

	// digest identifies their text.
	// +kubebuilder:validation:MaxLength=64
	Digest string `json:"digest"`

	// used is true once the machine has installed from them. From then on they stay as they are.
	// +optional
	Used bool `json:"used,omitempty"`
}

// K8sInstallerConfigStatus follows BYOH's contract for installers.
type K8sInstallerConfigStatus struct {
	shared.Status `json:",inline"`

	// ready tells BYOH that the Secrets can be handed to the host.
	// +optional
	Ready bool `json:"ready,omitempty"`

	// installationSecret holds the keys install and uninstall, and goes with the config.
	// +optional
	InstallationSecret *ScriptSecretRef `json:"installationSecret,omitempty"`

	// uninstallationSecret holds the key uninstall, and stays for as long as a ByoHost needs it.
	// Only a config that a ByoMachine owns has one.
	// +optional
	UninstallationSecret *ScriptSecretRef `json:"uninstallationSecret,omitempty"`

	// scripts describes what the Secrets hold.
	// +optional
	Scripts *RenderedScripts `json:"scripts,omitempty"`
}

// K8sInstallerConfig yields a Secret with scripts that install Kubernetes' programs on a host, and remove them.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=tenure,shortName=kic
// +kubebuilder:metadata:labels="clusterctl.cluster.x-k8s.io="
// +kubebuilder:metadata:labels="cluster.x-k8s.io/v1beta1=v1alpha1"
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.status.scripts.kubernetesVersion`
// +kubebuilder:printcolumn:name="System",type=string,JSONPath=`.status.scripts.host.osImage`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type K8sInstallerConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec says what to install.
	// +optional
	Spec K8sInstallerConfigSpec `json:"spec"`

	// status names the Secrets, or says what is awaited.
	// +optional
	// +kubebuilder:default={observedGeneration:-1}
	Status K8sInstallerConfigStatus `json:"status,omitzero"`
}

// SharedStatus implements shared.Resource.
func (c *K8sInstallerConfig) SharedStatus() *shared.Status { return &c.Status.Status }

// K8sInstallerConfigList is a list of K8sInstallerConfigs.
//
// +kubebuilder:object:root=true
type K8sInstallerConfigList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []K8sInstallerConfig `json:"items"`
}

func init() { register(&K8sInstallerConfig{}, &K8sInstallerConfigList{}) }
