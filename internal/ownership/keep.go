package ownership

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/kinds"
)

type keepMark struct{ key, value string }

// foreignKeepMarks are how users of Flux, Argo CD and Helm say "do not delete this".
var foreignKeepMarks = []keepMark{
	{"kustomize.toolkit.fluxcd.io/prune", "disabled"},
	{"argocd.argoproj.io/sync-options", "Prune=false"},
	{"argocd.argoproj.io/sync-options", "Delete=false"},
	{"helm.sh/resource-policy", "keep"},
}

// KeptBy returns the label or annotation that keeps obj, Tenure's or another tool's, or "" if there is none.
func KeptBy(obj metav1.Object) string {
	if HasKeepMark(obj) {
		return shared.KeepLabel
	}
	for _, marks := range []map[string]string{obj.GetLabels(), obj.GetAnnotations()} {
		for _, keep := range foreignKeepMarks {
			for option := range strings.SplitSeq(marks[keep.key], ",") {
				if strings.EqualFold(strings.TrimSpace(option), keep.value) {
					return keep.key
				}
			}
		}
	}
	return ""
}

// HasKeepMark reports whether obj has Tenure's own keep mark. Any value but "false" counts: whoever wrote
// "True" or "yes" wants the object kept.
func HasKeepMark(obj metav1.Object) bool {
	return slices.ContainsFunc([]map[string]string{obj.GetLabels(), obj.GetAnnotations()}, func(marks map[string]string) bool {
		value, marked := marks[shared.KeepLabel]
		return marked && !strings.EqualFold(value, "false")
	})
}

// CopyKeepMark gives to the label or annotation that keeps from.
func CopyKeepMark(from, to metav1.Object) {
	key := KeptBy(from)
	if value, marked := from.GetLabels()[key]; marked {
		to.SetLabels(with(to.GetLabels(), key, value))
	}
	if value, marked := from.GetAnnotations()[key]; marked {
		to.SetAnnotations(with(to.GetAnnotations(), key, value))
	}
}

// DataBearing reports whether deleting an object of this kind destroys data that no manifest can bring back.
func DataBearing(kind schema.GroupKind) bool {
	switch kind {
	case kinds.Namespace.GroupKind(), kinds.CRD.GroupKind(),
		schema.GroupKind{Kind: "PersistentVolume"}, schema.GroupKind{Kind: "PersistentVolumeClaim"}:
		return true
	}
	return false
}

// PartOfTenure reports whether obj belongs to Tenure's own installation.
func PartOfTenure(obj shared.Identified) bool {
	ref := shared.RefTo(obj)
	return obj.GetLabels()[shared.InstallationLabel] == "true" ||
		ref.GroupKind() == kinds.CRD.GroupKind() && IsTenureGroup(ref.Name)
}

// Collectable reports whether obj may carry an owner reference. The garbage collector does not pass through
// the deletion gate, so what the gate would spare or hold must be out of its reach.
func Collectable(obj shared.Identified) bool {
	return !DataBearing(shared.RefTo(obj).GroupKind()) && KeptBy(obj) == "" && !PartOfTenure(obj)
}
