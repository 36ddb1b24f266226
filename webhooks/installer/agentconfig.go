package installer

import (
	"context"
	"maps"
	"slices"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/internal/admit"
)

func validateAgentConfig(_ context.Context, obj, _ *installer.AgentConfig) (admission.Warnings, field.ErrorList) {
	spec, config := field.NewPath("spec"), obj.Spec
	faults := slices.Concat(
		checkImage(spec, config.Image),
		admit.Name(spec.Child("serviceAccount"), config.ServiceAccount, validation.IsDNS1123Subdomain),
		metavalidation.ValidateLabels(config.NodeSelector, spec.Child("nodeSelector")),
		metavalidation.ValidateLabels(config.PodLabels, spec.Child("podLabels")),
		apivalidation.ValidateAnnotations(config.PodAnnotations, spec.Child("podAnnotations")),
	)
	if size := config.VolumeSize; size != nil && size.Sign() <= 0 {
		faults = append(faults, field.Invalid(spec.Child("volumeSize"), size.String(), "give a size such as 1Gi, or remove it to get an emptyDir"))
	}
	if class := config.StorageClassName; class != nil {
		faults = append(faults, admit.Name(spec.Child("storageClassName"), *class, validation.IsDNS1123Subdomain)...)
		if *class != "" && config.VolumeSize == nil {
			faults = append(faults, field.Required(spec.Child("volumeSize"), "storageClassName is set, and there is no claim without a size: give one, such as 1Gi"))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(config.Resources.Requests)) {
		request := config.Resources.Requests[name]
		if limit, limited := config.Resources.Limits[name]; limited && request.Cmp(limit) > 0 {
			faults = append(faults, field.Invalid(spec.Child("resources", "requests").Key(string(name)), request.String(),
				"it is more than the limit of "+limit.String()+": lower it, or raise the limit"))
		}
	}
	return nil, faults
}
