package gittrack

import (
	"reflect"

	"k8s.io/apimachinery/pkg/util/validation/field"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/admit"
)

// fluxFields are those of Flux's GitRepository and Kustomization, with what to write instead.
var fluxFields = map[string]string{
	"url":       "write the address as repository",
	"sourceRef": "a track is its own source: give repository and reference",
	"ref":       "write the branch, the tag or the commit as reference",
	"path":      "write the folder as subPath",
	"secretRef": "write deployKey: {secretName: NAME}",
	"force":     "annotate the manifests that need it with " + shared.UpdateStrategyAnnotation + ": recreate",
	"wait":      "health is always reported, in the Healthy condition: remove it",
}

// checkShape refuses what the decoder would drop: without its subPath or its dryRun, a track applies far more.
func checkShape(document map[string]any) field.ErrorList {
	const list = "it must be a list: put it in square brackets"
	shape := admit.Shape{
		FieldHints: fluxFields,
		ListHints:  map[reflect.Type]string{reflect.TypeFor[[]string](): list, reflect.TypeFor[[]gittrackv1.IgnoreRule](): list},
	}
	if spec, given := document["spec"]; given {
		shape.Check(field.NewPath("spec"), spec, reflect.TypeFor[gittrackv1.GitTrackSpec]())
	}
	return shape.Faults
}
