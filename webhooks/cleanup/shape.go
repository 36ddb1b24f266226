package cleanup

import (
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	cleanupv1 "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
	"github.com/tenure-operator/tenure/internal/admit"
)

// foreignFields are Kyverno's, with what to do instead.
var foreignFields = map[string]string{
	"context":      "Kyverno's context is not supported: a condition can read object, namespaceObject and now",
	"subjects":     "a cleanup has no requesting user to match: remove it",
	"roles":        "a cleanup has no requesting user to match: remove it",
	"clusterRoles": "a cleanup has no requesting user to match: remove it",
	"operations":   "a cleanup has no admission request to match: remove it",
	"resources":    "put it in a list under any or all: any: [{resources: {kinds: [Pod]}}]",

	"matchConstraints": "give the kinds under match: match: {any: [{resources: {kinds: [Pod]}}]}",
	"variables":        "variables are not supported: write each condition out in full",
}

const conditionsHint = `Kyverno's any and all conditions are not supported: give a list of CEL ones, ` +
	`such as [{name: finished, expression: "object.status.phase == 'Succeeded'"}]`

// checkShape finds the fields that are unknown, left blank or of the wrong type.
func checkShape(document map[string]any) field.ErrorList {
	s := admit.Shape{FieldHints: foreignFields, ListHints: map[reflect.Type]string{reflect.TypeFor[[]cleanupv1.Condition](): conditionsHint}}
	for _, name := range slices.Sorted(maps.Keys(document)) {
		switch name {
		case "apiVersion", "kind", "metadata", "status":
		case "spec":
			s.Check(field.NewPath(name), document[name], reflect.TypeFor[cleanupv1.CleanupPolicySpec]())
		default:
			s.Refuse(field.NewPath(name), "unknown field: a policy's settings go under spec")
		}
	}
	return s.Faults
}
