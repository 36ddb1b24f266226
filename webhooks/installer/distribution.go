package installer

import (
	"context"
	"reflect"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/admit"
)

// +kubebuilder:webhook:path=/validate-installer-tenure-dev-v1alpha1-distribution,mutating=false,failurePolicy=fail,sideEffects=None,groups=installer.tenure.dev,resources=distributions,verbs=create;update,versions=v1alpha1,name=distributions.installer.tenure.dev,admissionReviewVersions=v1

// RegisterDistributions adds the webhook for Distributions to mgr. They have no defaults.
func RegisterDistributions(mgr manager.Manager) {
	hook := admission.WithValidator(mgr.GetScheme(), admit.Validator[*installer.Distribution](validateDistribution))
	hook.Handler = admit.RefuseMisshapen(hook.Handler, checkSelectorShape)
	mgr.GetWebhookServer().Register("/validate-installer-tenure-dev-v1alpha1-distribution", hook)
}

// checkSelectorShape refuses a selector with a misspelt or blank part, which would send Secrets everywhere.
func checkSelectorShape(document map[string]any) field.ErrorList {
	var shape admit.Shape
	spec, _ := document["spec"].(map[string]any)
	if selector, given := spec["namespaceSelector"]; given {
		shape.Check(field.NewPath("spec", "namespaceSelector"), selector, reflect.TypeFor[metav1.LabelSelector]())
	}
	return shape.Faults
}

func validateDistribution(_ context.Context, d, _ *installer.Distribution) (admission.Warnings, field.ErrorList) {
	spec := field.NewPath("spec")
	faults := slices.Concat(
		admit.Account(spec, d.Spec.Account, d.Namespace),
		admit.MaxDeletions(spec.Child("maxDeletions"), d.Spec.MaxDeletions),
		metavalidation.ValidateLabelSelector(d.Spec.NamespaceSelector, metavalidation.LabelSelectorValidationOptions{}, spec.Child("namespaceSelector")),
		checkSources(spec.Child("secrets"), d.Spec.Secrets),
		checkSources(spec.Child("configMaps"), d.Spec.ConfigMaps),
		checkCopiedKeys(spec.Child("copyLabels"), d.Spec.CopyLabels),
		checkCopiedKeys(spec.Child("copyAnnotations"), d.Spec.CopyAnnotations),
	)
	for i, name := range d.Spec.TargetNamespaces {
		if len(validation.IsDNS1123Label(name)) > 0 {
			faults = append(faults, field.Invalid(spec.Child("targetNamespaces").Index(i), name,
				"no namespace can have this name: give exact names, one an item, or use namespaceSelector"))
		}
	}
	for i, binding := range d.Spec.RoleBindings {
		faults = append(faults, checkBinding(spec.Child("roleBindings").Index(i), binding)...)
	}
	if len(d.Spec.Secrets)+len(d.Spec.ConfigMaps)+len(d.Spec.RoleBindings) == 0 {
		faults = append(faults, field.Required(spec, "there is nothing to distribute: give secrets, configMaps or roleBindings"))
	}

	// A chart may well render an empty list of targets, so that is no fault.
	switch selector := d.Spec.NamespaceSelector; {
	case selector == nil && len(d.Spec.TargetNamespaces) == 0:
		return admission.Warnings{"there are no targets: give spec.targetNamespaces or spec.namespaceSelector"}, faults
	case selector != nil && len(selector.MatchLabels)+len(selector.MatchExpressions) == 0:
		return admission.Warnings{"spec.namespaceSelector is empty, so every namespace gets copies, kube-system too"}, faults
	}
	return nil, faults
}

func checkSources(path *field.Path, sources []installer.Source) field.ErrorList {
	var faults field.ErrorList
	for i, source := range sources {
		if len(validation.IsDNS1123Subdomain(source.Name)) > 0 {
			faults = append(faults, field.Invalid(path.Index(i).Child("name"), source.Name,
				"no object can have this name: give the exact name of one in the distribution's own namespace"))
		}
	}
	return faults
}

func checkCopiedKeys(path *field.Path, keys []string) field.ErrorList {
	var faults field.ErrorList
	for i, key := range keys {
		switch {
		case key == installer.AllKeys:
		case strings.HasPrefix(key, shared.MarkPrefix) && key != shared.KeepLabel:
			faults = append(faults, field.Invalid(path.Index(i), key, "of Tenure's own marks only "+shared.KeepLabel+" can be copied: remove it"))
		case len(content.IsLabelKey(strings.ToLower(key))) > 0:
			faults = append(faults, field.Invalid(path.Index(i), key, `give a whole key with no value, such as app.kubernetes.io/name, or "*"`))
		}
	}
	return faults
}

func checkBinding(path *field.Path, binding installer.RoleBinding) field.ErrorList {
	role := path.Child("roleRef")
	faults := slices.Concat(
		admit.Name(path.Child("name"), binding.Name, content.IsPathSegmentName),
		admit.Name(role.Child("name"), binding.RoleRef.Name, content.IsPathSegmentName),
		oneOf(role.Child("kind"), binding.RoleRef.Kind, "ClusterRole", "Role"),
		oneOf(role.Child("apiGroup"), binding.RoleRef.APIGroup, rbacv1.GroupName, ""),
	)
	if binding.RoleRef.Name == "" {
		faults = append(faults, field.Required(role.Child("name"), "name the role to bind"))
	}
	for i, subject := range binding.Subjects {
		at := path.Child("subjects").Index(i)
		faults = append(faults, oneOf(at.Child("kind"), subject.Kind, rbacv1.ServiceAccountKind, rbacv1.UserKind, rbacv1.GroupKind)...)
		if subject.Name == "" {
			faults = append(faults, field.Required(at.Child("name"), "name who gets the role"))
		}
		if subject.Kind != rbacv1.ServiceAccountKind {
			faults = append(faults, oneOf(at.Child("apiGroup"), subject.APIGroup, rbacv1.GroupName, "")...)
			continue
		}
		faults = slices.Concat(faults,
			oneOf(at.Child("apiGroup"), subject.APIGroup, ""),
			admit.Name(at.Child("name"), subject.Name, validation.IsDNS1123Subdomain),
			admit.Name(at.Child("namespace"), subject.Namespace, validation.IsDNS1123Label))
	}
	return faults
}

func oneOf(path *field.Path, value string, supported ...string) field.ErrorList {
	if slices.Contains(supported, value) {
		return nil
	}
	return field.ErrorList{field.NotSupported(path, value, supported)}
}
