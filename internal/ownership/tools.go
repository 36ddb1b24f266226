package ownership

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Tool is another program that manages objects.
type Tool struct {
	Name string
	// FieldManagers are the names under which it writes.
	FieldManagers []string
	// Marks are the labels and annotations by which it tracks an object, and which adoption removes.
	Marks []string
	// OwnerGroup is the API group of the owner references that it sets, if it does.
	OwnerGroup string

	// Marks after the first few also stand on objects that the tool does not manage.
	telling int
}

var tools = []Tool{
	{
		Name:          "Flux",
		FieldManagers: []string{"kustomize-controller", "helm-controller"},
		Marks: []string{
			"kustomize.toolkit.fluxcd.io/name", "kustomize.toolkit.fluxcd.io/namespace",
			"helm.toolkit.fluxcd.io/name", "helm.toolkit.fluxcd.io/namespace",
		},
		telling: 4,
	},
	{
		Name:          "Argo CD",
		FieldManagers: []string{"argocd-controller", "argocd-application-controller"},
		Marks: []string{
			"argocd.argoproj.io/tracking-id", "argocd.argoproj.io/instance",
			"argocd.argoproj.io/installation-id", "app.kubernetes.io/instance",
		},
		telling: 2,
	},
	{
		Name:          "Helm",
		FieldManagers: []string{"helm"},
		Marks:         []string{"meta.helm.sh/release-name", "meta.helm.sh/release-namespace", "app.kubernetes.io/managed-by"},
		telling:       2,
	},
	{
		Name:       "Faros",
		Marks:      []string{"faros.pusher.com/last-applied-configuration"},
		OwnerGroup: "faros.pusher.com",
		telling:    1,
	},
	{
		Name: "Reflector",
		Marks: []string{
			"reflector.v1.k8s.emberstack.com/reflects", "reflector.v1.k8s.emberstack.com/auto-reflects",
			"reflector.v1.k8s.emberstack.com/reflected-version", "reflector.v1.k8s.emberstack.com/reflected-at",
		},
		telling: 1,
	},
	{
		Name: "kubernetes-replicator",
		Marks: []string{
			"replicator.v1.mittwald.de/replicated-at", "replicator.v1.mittwald.de/replicate-from",
			"replicator.v1.mittwald.de/replicated-from-version", "replicator.v1.mittwald.de/replicated-keys",
		},
		telling: 2,
	},
}

// ToolsOf returns the other tools that manage obj. It needs obj's managed fields to see them all.
func ToolsOf(obj metav1.Object) []Tool {
	return slices.DeleteFunc(slices.Clone(tools), func(tool Tool) bool { return !tool.manages(obj) })
}

func (t Tool) manages(obj metav1.Object) bool {
	labels, annotations := obj.GetLabels(), obj.GetAnnotations()
	marked := func(key string) bool { return labels[key] != "" || annotations[key] != "" }
	wrote := func(entry metav1.ManagedFieldsEntry) bool { return slices.Contains(t.FieldManagers, entry.Manager) }
	return slices.ContainsFunc(t.Marks[:t.telling], marked) ||
		slices.ContainsFunc(t.Marks, marked) && slices.ContainsFunc(obj.GetManagedFields(), wrote) ||
		slices.ContainsFunc(obj.GetOwnerReferences(), t.Sets)
}

// Sets reports whether an owner reference is the tool's.
func (t Tool) Sets(ref metav1.OwnerReference) bool {
	return t.OwnerGroup != "" && strings.HasPrefix(ref.APIVersion, t.OwnerGroup+"/")
}

// IsTrackingMark reports whether another tool tracks objects by this label or annotation, and so would take a
// copy that has it for its own.
func IsTrackingMark(key string) bool {
	return slices.ContainsFunc(tools, func(tool Tool) bool { return slices.Contains(tool.Marks, key) })
}
