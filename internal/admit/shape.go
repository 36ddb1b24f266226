package admit

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/tenure-operator/tenure/internal/spelling"
)

// maxFaults keeps the answer to a hopeless document short.
const maxFaults = 20

// ShapeCheck finds faults in an object as it was sent.
type ShapeCheck func(document map[string]any) field.ErrorList

// RefuseMisshapen refuses a document in which check finds faults, before next's typed decoder can drop them.
// A client need not ask for strict validation, and Helm 3 does not.
func RefuseMisshapen(next admission.Handler, check ShapeCheck) admission.Handler {
	return admission.HandlerFunc(func(ctx context.Context, request admission.Request) admission.Response {
		var document map[string]any
		if err := json.Unmarshal(request.Object.Raw, &document); err != nil {
			return admission.Errored(http.StatusBadRequest, err)
		}
		faults := check(document)
		if len(faults) == 0 {
			return next.Handle(ctx, request)
		}
		refusal := apierrors.NewInvalid(schema.GroupKind{Group: request.Kind.Group, Kind: request.Kind.Kind}, request.Name, faults)
		return admission.Response{Result: &refusal.ErrStatus}
	})
}

// Shape compares decoded JSON with a Go type. It is for the fields that select objects, where dropping what is
// unknown, blank or of the wrong type would widen the match. Their schema must preserve unknown fields.
type Shape struct {
	// FieldHints say what to do about unknown fields of these names.
	FieldHints map[string]string
	// ListHints say what to do about a list of one of these types that is given as something else. Such a
	// list may be empty.
	ListHints map[reflect.Type]string

	Faults field.ErrorList
}

// Refuse adds a fault.
func (s *Shape) Refuse(path *field.Path, detail string) {
	if len(s.Faults) < maxFaults {
		s.Faults = append(s.Faults, field.Forbidden(path, detail))
	}
}

// Check adds a fault for each part of value that want cannot hold.
func (s *Shape) Check(path *field.Path, value any, want reflect.Type) {
	if want.Kind() == reflect.Pointer {
		want = want.Elem()
	}
	object, isObject := value.(map[string]any)
	list, isList := value.([]any)
	_, isText := value.(string)
	listHint := s.ListHints[want]

	switch kind := want.Kind(); {
	case value == nil, isList && len(list) == 0 && listHint == "", isObject && len(object) == 0 && kind == reflect.Map:
		s.Refuse(path, "it is empty, as when a template's value is missing: give it a value, or remove it")
	case reflect.PointerTo(want).Implements(reflect.TypeFor[json.Unmarshaler]()): // Such as a count or a percentage.
	case kind == reflect.Struct && isObject:
		s.checkFields(path, object, want)
	case kind == reflect.Map && isObject:
		for _, key := range slices.Sorted(maps.Keys(object)) {
			s.Check(path.Key(key), object[key], want.Elem())
		}
	case kind == reflect.Slice && isList:
		for i, item := range list {
			s.Check(path.Index(i), item, want.Elem())
		}
	case listHint != "":
		s.Refuse(path, listHint)
	case kind == reflect.Slice:
		s.Refuse(path, "it must be a list: put it in square brackets")
	case kind == reflect.Struct, kind == reflect.Map:
		s.Refuse(path, "it must be a mapping of names to values")
	case kind == reflect.String && !isText:
		s.Refuse(path, "it must be text: put it in quotes")
	}
}

func (s *Shape) checkFields(path *field.Path, object map[string]any, want reflect.Type) {
	known := map[string]reflect.Type{}
	for _, f := range reflect.VisibleFields(want) {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" {
			known[name] = f.Type
		}
	}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if fieldType, ok := known[name]; ok {
			s.Check(path.Child(name), object[name], fieldType)
		} else if len(s.Faults) < maxFaults {
			s.Refuse(path.Child(name), "unknown field: "+s.hint(name, slices.Sorted(maps.Keys(known))))
		}
	}
}

func (s *Shape) hint(name string, known []string) string {
	if advice, ok := s.FieldHints[name]; ok {
		return advice
	}
	if nearest, ok := spelling.Nearest(name, known); ok {
		return fmt.Sprintf("did you mean %s?", nearest)
	}
	return "the fields here are " + strings.Join(known, ", ")
}
