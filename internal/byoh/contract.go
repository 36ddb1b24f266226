// Package byoh holds Tenure's side of the installer contract of Cluster API's bring-your-own-host provider, in
// both its original and its Platform9 form. It imports neither, and works where their CRDs are absent.
package byoh

import (
	"crypto/sha256"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/internal/status"
)

const (
	// ClusterLabel names the Cluster that a machine, a config or a Secret is part of.
	ClusterLabel = "cluster.x-k8s.io/cluster-name"
	// PausedAnnotation asks every controller to leave an object alone, whatever its value.
	PausedAnnotation = "cluster.x-k8s.io/paused"
	// VersionAnnotation gives the machine's Kubernetes version, on a config that BYOH cloned.
	VersionAnnotation = "byoh.infrastructure.cluster.x-k8s.io/k8sversion"
	// SecretType is the type of Cluster API's Secrets.
	SecretType corev1.SecretType = "cluster.x-k8s.io/secret" //nolint:gosec // It is no credential.
)

// The kinds that the contract concerns. Each is read at whichever version the cluster prefers.
var (
	MachineKind = schema.GroupKind{Group: "infrastructure.cluster.x-k8s.io", Kind: "ByoMachine"}
	HostKind    = schema.GroupKind{Group: MachineKind.Group, Kind: "ByoHost"}
	ClusterKind = schema.GroupKind{Group: "cluster.x-k8s.io", Kind: "Cluster"}
)

// OwnerName returns the name of the ByoMachine that owns obj, or "".
func OwnerName(obj metav1.Object) string {
	for _, ref := range obj.GetOwnerReferences() {
		if schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).GroupKind() == MachineKind {
			return ref.Name
		}
	}
	return ""
}

// UninstallationSecretName returns the name of the Secret that outlives a config. BYOH names a config after its machine.
func UninstallationSecretName(config string) string {
	if name := config + "-uninstall"; len(name) <= validation.DNS1123SubdomainMaxLength {
		return name
	}
	return fmt.Sprintf("%.16x-uninstall", sha256.Sum256([]byte(config)))
}

// Owner is a config's ByoMachine, with what surrounds it.
type Owner struct {
	Name string
	// Machine and Cluster are nil if they do not exist.
	Machine *Machine
	Cluster *Cluster
	// Installed is true if the machine's host reports that the install script succeeded.
	Installed bool
}

// Paused returns the problem to report if Cluster API wants config left alone.
func (o Owner) Paused(config metav1.Object) error {
	switch {
	case hasPausedAnnotation(config):
		return status.Waiting(v1alpha1.ReasonPaused, "this config has the annotation %s", PausedAnnotation)
	case o.Machine != nil && o.Machine.Paused:
		return status.Waiting(v1alpha1.ReasonPaused, "ByoMachine %s has the annotation %s", o.Name, PausedAnnotation)
	case o.Cluster != nil && o.Cluster.Paused:
		return status.Waiting(v1alpha1.ReasonPaused, "Cluster %s is paused", o.Machine.Cluster)
	}
	return nil
}

// Awaited returns the problem to report while there is no Cluster, or no host to render scripts for.
func (o Owner) Awaited() error {
	switch {
	case o.Machine == nil:
		return status.Waiting(v1alpha1.ReasonWaitingForMachine, "waiting for ByoMachine %s, which does not exist", o.Name)
	case o.Machine.Cluster == "":
		return status.Waiting(v1alpha1.ReasonWaitingForCluster, "waiting for ByoMachine %s to get the label %s", o.Name, ClusterLabel)
	case o.Cluster == nil:
		return status.Waiting(v1alpha1.ReasonWaitingForCluster, "waiting for Cluster %s, which does not exist", o.Machine.Cluster)
	case o.Machine.Host == v1alpha1.Host{}:
		return status.Waiting(v1alpha1.ReasonWaitingForMachine, "waiting for ByoMachine %s to be given a host", o.Name)
	}
	return nil
}

// Used reports whether the machine is past the point of needing an install script.
func (o Owner) Used() bool {
	return o.Installed || o.Machine != nil && !o.Machine.Waiting
}

func hasPausedAnnotation(obj metav1.Object) bool {
	_, paused := obj.GetAnnotations()[PausedAnnotation]
	return paused
}
