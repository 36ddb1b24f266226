package admit

import (
	"context"
	"encoding/json"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

// Register serves a kind's webhooks at /mutate-NAME and /validate-NAME.
func Register[T client.Object](mgr manager.Manager, name string, checkShape ShapeCheck, fill Defaulter[T], check Validator[T]) {
	mutating := admission.WithDefaulter[T](mgr.GetScheme(), fill)
	// This is the first to see a request, and must explain what the typed decoder would drop or choke on.
	mutating.Handler = RefuseMisshapen(mutating.Handler, checkShape)
	mgr.GetWebhookServer().Register("/mutate-"+name, mutating)
	mgr.GetWebhookServer().Register("/validate-"+name, admission.WithValidator[T](mgr.GetScheme(), check))
}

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

// Defaulter fills in what a create or an update leaves out.
type Defaulter[T client.Object] func(ctx context.Context, obj T) error

// Default implements admission.Defaulter.
func (fill Defaulter[T]) Default(ctx context.Context, obj T) error { return fill(ctx, obj) }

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
	return warnings, refuse(ctx, obj, faults)
}

// ValidateDelete implements admission.Validator. Deletion is never refused.
func (Validator[T]) ValidateDelete(context.Context, T) (admission.Warnings, error) { return nil, nil }

// refuse turns faults into the error that kubectl shows field by field. It returns nil if there are none.
func refuse(ctx context.Context, obj client.Object, faults field.ErrorList) error {
	if len(faults) == 0 {
		return nil
	}
	// A check that could not be made says nothing about the object, and a client does not retry what is invalid.
	if slices.ContainsFunc(faults, func(fault *field.Error) bool { return fault.Type == field.ErrorTypeInternal }) {
		return apierrors.NewInternalError(faults.ToAggregate())
	}
	request, _ := admission.RequestFromContext(ctx) // Without one the error only lacks the kind.
	return apierrors.NewInvalid(schema.GroupKind{Group: request.Kind.Group, Kind: request.Kind.Kind}, obj.GetName(), faults)
}
