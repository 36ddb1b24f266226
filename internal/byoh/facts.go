package byoh

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tenure-operator/tenure/apis/installer/v1alpha1"
)

// Machine is what matters of a ByoMachine.
type Machine struct {
	Cluster string
	// Host is empty until BYOH has attached one.
	Host v1alpha1.Host
	// Waiting is true while it may yet ask for an install script.
	Waiting bool
	Paused  bool
}

// Host is what matters of a ByoHost.
type Host struct {
	// Machine is the ByoMachine that it is attached to. The agent clears it after it has uninstalled.
	Machine string
	// UninstallationSecret is set only by the Platform9 fork. The original copies the script into the ByoHost.
	UninstallationSecret string
	Installed            bool
}

// Cluster is what matters of a Cluster.
type Cluster struct {
	Paused bool
}

func readMachine(obj *unstructured.Unstructured) Machine {
	ready, _, _ := unstructured.NestedBool(obj.Object, "status", "ready")
	truth, reason := condition(obj, "BYOHostReady")
	// A pause overwrites the reason for good, so a machine that is not ready counts whatever its reason is.
	waiting := reason == "InstallationSecretNotAvailable" || !ready && truth != "True"
	return Machine{
		Cluster: obj.GetLabels()[ClusterLabel],
		Host: v1alpha1.Host{
			OSImage:      text(obj.Object, "status", "hostinfo", "osimage"),
			Architecture: text(obj.Object, "status", "hostinfo", "architecture"),
		},
		Waiting: waiting && obj.GetDeletionTimestamp() == nil,
		Paused:  hasPausedAnnotation(obj),
	}
}

func readHost(obj *unstructured.Unstructured) Host {
	installed, _ := condition(obj, "K8sComponentsInstallationSucceeded")
	return Host{
		Machine:              text(obj.Object, "status", "machineRef", "name"),
		UninstallationSecret: text(obj.Object, "spec", "uninstallationSecret", "name"),
		Installed:            installed == "True",
	}
}

func readCluster(obj *unstructured.Unstructured) Cluster {
	paused, _, _ := unstructured.NestedBool(obj.Object, "spec", "paused")
	return Cluster{Paused: paused || hasPausedAnnotation(obj)}
}

func condition(obj *unstructured.Unstructured, conditionType string) (truth, reason string) {
	conditions, _, _ := unstructured.NestedSlice(obj.Object, "status", "conditions")
	for _, item := range conditions {
		if fields, ok := item.(map[string]any); ok && text(fields, "type") == conditionType {
			return text(fields, "status"), text(fields, "reason")
		}
	}
	return "", ""
}

func text(fields map[string]any, path ...string) string {
	value, _, _ := unstructured.NestedString(fields, path...)
	return value
}
