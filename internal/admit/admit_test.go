package admit_test

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/admit"
)

func TestAccountFaultsNameTheirField(t *testing.T) {
	for _, c := range []struct{ own, name, namespace, fault string }{
		{"shop", "", "", ""},
		{"shop", "deployer", "", ""},
		{"shop", "deployer", "shop", ""},
		{"", "deployer", "shop", ""},
		{"shop", "deployer", "kube-system", "spec.serviceAccountNamespace"},
		{"", "deployer", "", "spec.serviceAccountNamespace"},
		{"", "", "shop", "spec.serviceAccountName"},
		{"shop", "kube-system:admin", "", "spec.serviceAccountName"},
	} {
		fault := ""
		for _, err := range admit.Account(field.NewPath("spec"), shared.Account{ServiceAccountName: c.name, ServiceAccountNamespace: c.namespace}, c.own) {
			fault += err.Field
		}
		assert.Equal(t, c.fault, fault, c)
	}
}

func TestMaxDeletionsIsACountOrAPercentage(t *testing.T) {
	for _, good := range []intstr.IntOrString{intstr.FromInt32(0), intstr.FromInt32(500), intstr.FromString("100%")} {
		assert.Empty(t, admit.MaxDeletions(field.NewPath("max"), &good), good)
	}
	for _, bad := range []intstr.IntOrString{intstr.FromInt32(-1), intstr.FromString("20"), intstr.FromString("101%"), intstr.FromString("-5%")} {
		assert.NotEmpty(t, admit.MaxDeletions(field.NewPath("max"), &bad), bad)
	}
}

func TestShapeLeavesATypeThatDecodesItselfToItsDecoder(t *testing.T) {
	var shape admit.Shape
	shape.Check(field.NewPath("maxDeletions"), "20%", reflect.TypeFor[*intstr.IntOrString]())
	assert.Empty(t, shape.Faults)
}
