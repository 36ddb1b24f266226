package admit_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/tenure-operator/tenure/internal/admit"
)

func TestACheckThatCouldNotBeMadeDoesNotCallTheObjectInvalid(t *testing.T) {
	spec := field.NewPath("spec")
	for reason, fault := range map[metav1.StatusReason]*field.Error{
		metav1.StatusReasonInvalid:       field.Required(spec, "give one"),
		metav1.StatusReasonInternalError: field.InternalError(spec, errors.New("connection refused")),
	} {
		check := admit.Validator[*corev1.Pod](func(context.Context, *corev1.Pod, *corev1.Pod) (admission.Warnings, field.ErrorList) {
			return nil, field.ErrorList{fault}
		})
		_, err := check.ValidateCreate(t.Context(), &corev1.Pod{})
		assert.Equal(t, reason, apierrors.ReasonForError(err))
		assert.ErrorContains(t, err, fault.Detail)
	}
}
