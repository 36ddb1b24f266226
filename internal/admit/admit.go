// Package admit holds what the webhooks of all groups have in common.
package admit

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/tenure-operator/tenure/apis/shared"
)

// StoredSpec returns the spec that an update replaces, and an empty one on create. A defaulted field that an
// update leaves out takes its value from there: cmp.Or(spec.Field, stored.Field, default).
func StoredSpec[Spec any](ctx context.Context) (Spec, error) {
	var stored struct {
		Spec Spec `json:"spec"`
	}
	request, err := admission.RequestFromContext(ctx)
	if err == nil && len(request.OldObject.Raw) > 0 {
		err = json.Unmarshal(request.OldObject.Raw, &stored)
	}
	return stored.Spec, err
}

// Validator refuses a create or an update for which check finds faults. stored is the zero T on create.
type Validator[T client.Object] func(ctx context.Context, obj, stored T) (admission.Warnings, field.ErrorList)

// ValidateCreate implements admission.Validator.
func (check Validator[T]) ValidateCreate(ctx context.Context, obj T) (admission.Warnings, error) {
	var none T
	return check.ValidateUpdate(ctx, none, obj)
}

// ValidateUpdate implements admission.Validator.
func (check Validator[T]) ValidateUpdate(ctx context.Context, stored, obj T) (admission.Warnings, error) {
	warnings, faults := check(ctx, obj, stored)
	return warnings, Refuse(ctx, obj, faults)
}

// ValidateDelete implements admission.Validator. Deletion is never refused.
func (Validator[T]) ValidateDelete(context.Context, T) (admission.Warnings, error) { return nil, nil }

// Refuse turns faults into the error that kubectl shows field by field. It returns nil if there are none.
func Refuse(ctx context.Context, obj client.Object, faults field.ErrorList) error {
	if len(faults) == 0 {
		return nil
	}
	request, _ := admission.RequestFromContext(ctx) // Without one the error only lacks the kind.
	return apierrors.NewInvalid(schema.GroupKind{Group: request.Kind.Group, Kind: request.Kind.Kind}, obj.GetName(), faults)
}

// Name returns a fault if a name that is given breaks a rule, such as validation.IsDNS1123Label.
func Name(path *field.Path, name string, rule func(string) []string) field.ErrorList {
	if causes := rule(name); name != "" && len(causes) > 0 {
		return field.ErrorList{field.Invalid(path, name, strings.Join(causes, "; "))}
	}
	return nil
}

// Account checks the account fields under spec. The namespace is the resource's, and empty if it has none.
func Account(spec *field.Path, account shared.Account, namespace string) field.ErrorList {
	namePath, namespacePath := spec.Child("serviceAccountName"), spec.Child("serviceAccountNamespace")
	faults := append(Name(namePath, account.ServiceAccountName, validation.IsDNS1123Subdomain),
		Name(namespacePath, account.ServiceAccountNamespace, validation.IsDNS1123Label)...)
	switch given := account.ServiceAccountNamespace; {
	case given != "" && account.ServiceAccountName == "":
		faults = append(faults, field.Required(namePath, "serviceAccountNamespace is set: name the account, or remove both to run as the admin account"))
	case given == "" && account.ServiceAccountName != "" && namespace == "":
		faults = append(faults, field.Required(namespacePath, "a cluster-scoped resource has no namespace of its own: say where the account is"))
	case given != "" && namespace != "" && given != namespace:
		faults = append(faults, field.Invalid(namespacePath, given,
			fmt.Sprintf("a namespaced resource uses accounts of its own namespace, %q: remove this field", namespace)))
	}
	return faults
}

// MaxDeletions checks a limit that is a count or a percentage.
func MaxDeletions(path *field.Path, limit *intstr.IntOrString) field.ErrorList {
	if limit == nil {
		return nil
	}
	if n, err := intstr.GetScaledValueFromIntOrPercent(limit, 100, false); err != nil || n < 0 || limit.Type == intstr.String && n > 100 {
		return field.ErrorList{field.Invalid(path, limit.String(), `not a count or a percentage: write 20 without quotes, or "0%" to "100%"`)}
	}
	return nil
}
