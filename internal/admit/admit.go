// Package admit holds what the webhooks of all groups have in common.
package admit

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tenure-operator/tenure/apis/shared"
)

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
