package cleanup

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	cleanupv1 "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
	"github.com/tenure-operator/tenure/internal/spelling"
)

// maxFaults keeps the answer to a hopeless document short.
const maxFaults = 20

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

// refuseMisshapen refuses a policy with a field that is unknown, left blank or of the wrong type, since to
// drop any of those would widen the match. A client need not ask for strict validation, and Helm 3 does not.
func refuseMisshapen(next admission.Handler) admission.Handler {
	return admission.HandlerFunc(func(ctx context.Context, request admission.Request) admission.Response {
		var document map[string]any
		if err := json.Unmarshal(request.Object.Raw, &document); err != nil {
			return admission.Errored(http.StatusBadRequest, err)
		}
		faults := checkShape(document)
		if len(faults) == 0 {
			return next.Handle(ctx, request)
		}
		refusal := apierrors.NewInvalid(schema.GroupKind{Group: request.Kind.Group, Kind: request.Kind.Kind}, request.Name, faults)
		return admission.Response{AdmissionResponse: admissionv1.AdmissionResponse{Result: &refusal.ErrStatus}}
	})
}

func checkShape(document map[string]any) field.ErrorList {
	var s shape
	for _, name := range slices.Sorted(maps.Keys(document)) {
		switch name {
		case "apiVersion", "kind", "metadata", "status":
		case "spec":
			s.check(field.NewPath(name), document[name], reflect.TypeFor[cleanupv1.CleanupPolicySpec]())
		default:
			s.refuse(field.NewPath(name), "unknown field: a policy's settings go under spec")
		}
	}
	return s.faults
}

// shape compares decoded JSON with a Go type.
type shape struct{ faults field.ErrorList }

func (s *shape) refuse(path *field.Path, detail string) {
	if len(s.faults) < maxFaults {
		s.faults = append(s.faults, field.Forbidden(path, detail))
	}
}

func (s *shape) check(path *field.Path, value any, want reflect.Type) {
	if want.Kind() == reflect.Pointer {
		want = want.Elem()
	}
	object, isObject := value.(map[string]any)
	list, isList := value.([]any)
	_, isText := value.(string)
	isConditions := want == reflect.TypeFor[[]cleanupv1.Condition]()

	switch kind := want.Kind(); {
	case value == nil, isList && len(list) == 0 && !isConditions, isObject && len(object) == 0 && kind == reflect.Map:
		s.refuse(path, "it is empty, as when a template's value is missing: give it a value, or remove it")
	case kind == reflect.Struct && isObject:
		s.checkFields(path, object, want)
	case kind == reflect.Map && isObject:
		for _, key := range slices.Sorted(maps.Keys(object)) {
			s.check(path.Key(key), object[key], want.Elem())
		}
	case kind == reflect.Slice && isList:
		for i, item := range list {
			s.check(path.Index(i), item, want.Elem())
		}
	case isConditions:
		s.refuse(path, conditionsHint)
	case kind == reflect.Slice:
		s.refuse(path, "it must be a list: put it in square brackets")
	case kind == reflect.Struct, kind == reflect.Map:
		s.refuse(path, "it must be a mapping of names to values")
	case kind == reflect.String && !isText:
		s.refuse(path, "it must be text: put it in quotes")
	}
}

func (s *shape) checkFields(path *field.Path, object map[string]any, want reflect.Type) {
	known := map[string]reflect.Type{}
	for _, f := range reflect.VisibleFields(want) {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" {
			known[name] = f.Type
		}
	}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if fieldType, ok := known[name]; ok {
			s.check(path.Child(name), object[name], fieldType)
		} else if len(s.faults) < maxFaults {
			s.refuse(path.Child(name), "unknown field: "+hint(name, slices.Sorted(maps.Keys(known))))
		}
	}
}

func hint(name string, known []string) string {
	if advice, ok := foreignFields[name]; ok {
		return advice
	}
	if nearest, ok := spelling.Nearest(name, known); ok {
		return fmt.Sprintf("did you mean %s?", nearest)
	}
	return "the fields here are " + strings.Join(known, ", ")
}
