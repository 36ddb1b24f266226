package identity

import (
	"context"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/status"
)

// Policies lists the objects in config/policy, which keep authors from borrowing the operator's rights.
var Policies = []shared.ObjectRef{
	policy("tenure-accounts"), binding("tenure-accounts"),
	policy("tenure-installers"), binding("tenure-installers"),
	policy("tenure-marks"), binding("tenure-marks-keep"), binding("tenure-marks-owner"), binding("tenure-marks-ttl"),
}

func policy(name string) shared.ObjectRef {
	return shared.ObjectRef{Group: admissionv1.GroupName, Kind: "ValidatingAdmissionPolicy", Name: name}
}

func binding(name string) shared.ObjectRef {
	return shared.ObjectRef{Group: admissionv1.GroupName, Kind: "ValidatingAdmissionPolicyBinding", Name: name}
}

// RequirePolicies returns a problem while any of Policies is missing. No work may be done then, because
// nothing vouches for its author.
func RequirePolicies(ctx context.Context, directory Directory) error {
	for _, ref := range Policies {
		if err := directory.Ensure(ctx, ref.GroupKind()); err != nil {
			return err
		}
		if directory.Get(ref) == nil {
			return status.Stalled(shared.ReasonAdmissionPolicyMissing,
				"%s %s is missing, so authors' rights are not checked and Tenure does nothing: install or upgrade Tenure again to restore it",
				ref.Kind, ref.Name)
		}
	}
	return nil
}

// TakesAccount reports whether kind is one of Tenure's that has spec.serviceAccountName and acts as it.
func TakesAccount(kind schema.GroupKind) bool {
	return kind.Group == "gittrack.tenure.dev" || kind.Group == "cleanup.tenure.dev" ||
		kind == schema.GroupKind{Group: "installer.tenure.dev", Kind: "Distribution"}
}
