package installer

import (
	"cmp"
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/internal/admit"
	"github.com/tenure-operator/tenure/internal/hostscript"
)

// +kubebuilder:webhook:path=/mutate-installer-tenure-dev-v1alpha1-k8sinstallerconfig,mutating=true,failurePolicy=fail,sideEffects=None,groups=installer.tenure.dev,resources=k8sinstallerconfigs,verbs=create;update,versions=v1alpha1,name=k8sinstallerconfigs.installer.tenure.dev,admissionReviewVersions=v1
// +kubebuilder:webhook:path=/validate-installer-tenure-dev-v1alpha1-k8sinstallerconfig,mutating=false,failurePolicy=fail,sideEffects=None,groups=installer.tenure.dev,resources=k8sinstallerconfigs,verbs=create;update,versions=v1alpha1,name=k8sinstallerconfigs.installer.tenure.dev,admissionReviewVersions=v1
// +kubebuilder:webhook:path=/mutate-installer-tenure-dev-v1alpha1-k8sinstallerconfigtemplate,mutating=true,failurePolicy=fail,sideEffects=None,groups=installer.tenure.dev,resources=k8sinstallerconfigtemplates,verbs=create;update,versions=v1alpha1,name=k8sinstallerconfigtemplates.installer.tenure.dev,admissionReviewVersions=v1
// +kubebuilder:webhook:path=/validate-installer-tenure-dev-v1alpha1-k8sinstallerconfigtemplate,mutating=false,failurePolicy=fail,sideEffects=None,groups=installer.tenure.dev,resources=k8sinstallerconfigtemplates,verbs=create;update,versions=v1alpha1,name=k8sinstallerconfigtemplates.installer.tenure.dev,admissionReviewVersions=v1

type (
	hostConfig   = v1alpha1.K8sInstallerConfig
	hostTemplate = v1alpha1.K8sInstallerConfigTemplate
	hostSpec     = v1alpha1.K8sInstallerConfigSpec
)

// RegisterHostConfigs adds the webhooks of K8sInstallerConfigs and their templates to mgr.
func RegisterHostConfigs(mgr manager.Manager) error {
	return errors.Join(
		builder.WebhookManagedBy(mgr, &hostConfig{}).
			WithDefaulter(hostDefaults[*hostConfig](func(c *hostConfig) *hostSpec { return &c.Spec })).
			WithValidator(admit.Validator[*hostConfig](validateHostConfig)).
			Complete(),
		builder.WebhookManagedBy(mgr, &hostTemplate{}).
			WithDefaulter(hostDefaults[*hostTemplate](func(t *hostTemplate) *hostSpec { return &t.Spec.Template.Spec })).
			WithValidator(admit.Validator[*hostTemplate](validateHostTemplate)).
			Complete(),
	)
}

// hostDefaults defaults the spec that it finds in a T.
type hostDefaults[T any] func(T) *hostSpec

// Default implements admission.Defaulter. There is one bundle type, so the stored value is always the default.
func (specOf hostDefaults[T]) Default(_ context.Context, obj T) error {
	spec := specOf(obj)
	spec.BundleType = cmp.Or(spec.BundleType, v1alpha1.BundleTypeK8s)
	return nil
}

func validateHostConfig(_ context.Context, config, stored *hostConfig) (admission.Warnings, field.ErrorList) {
	path := field.NewPath("spec")
	if stored != nil && stored.Status.Scripts != nil && stored.Status.Scripts.Used && !equality.Semantic.DeepEqual(config.Spec, stored.Spec) {
		return nil, field.ErrorList{field.Forbidden(path,
			"the machine has installed from these scripts, so they stay as they are; change the template and replace the machine")}
	}
	if faults := hostscript.Validate(&config.Spec, path); len(faults) > 0 || config.Spec.Host == nil {
		return nil, faults
	}
	// An unsupported host is admitted and reported in the status, as one that comes from a machine has to be.
	if err := hostscript.Supports(*config.Spec.Host, config.Spec.BundleRepo != ""); err != nil {
		return admission.Warnings{"spec.host: " + err.Error()}, nil
	}
	return nil, nil
}

func validateHostTemplate(_ context.Context, template, _ *hostTemplate) (admission.Warnings, field.ErrorList) {
	path, spec := field.NewPath("spec", "template", "spec"), &template.Spec.Template.Spec
	var warnings admission.Warnings
	if spec.Host != nil || spec.KubernetesVersion != "" {
		warnings = append(warnings, path.String()+": host and kubernetesVersion are taken from each machine, not from the template")
	}
	return warnings, hostscript.Validate(spec, path)
}
