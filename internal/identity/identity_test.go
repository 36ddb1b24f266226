package identity_test

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/identity"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/status"
)

func TestNamespacedOwnerCannotNameAnAccountFromElsewhere(t *testing.T) {
	admin := identity.Account{Namespace: "tenure-system", Name: "tenure-admin"}
	spec := shared.Account{ServiceAccountName: "deployer", ServiceAccountNamespace: "kube-system"}

	assert.Equal(t, "system:serviceaccount:shop:deployer", identity.Resolve("shop", spec, admin).Username())
	assert.Equal(t, "system:serviceaccount:kube-system:deployer", identity.Resolve("", spec, admin).Username())
	assert.Equal(t, admin, identity.Resolve("shop", shared.Account{}, admin))
}

type directory []shared.ObjectRef

func (directory) Ensure(context.Context, schema.GroupKind) error { return nil }

func (d directory) Get(ref shared.ObjectRef) *objects.Metadata {
	if slices.Contains(d, ref) {
		return &objects.Metadata{}
	}
	return nil
}

func TestEveryShippedPolicyIsRequired(t *testing.T) {
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), "../../config/policy")
	require.NoError(t, err)
	shipped := make(directory, built.Size())
	for i, obj := range built.Resources() {
		shipped[i] = shared.ObjectRef{Group: obj.GetGvk().Group, Kind: obj.GetKind(), Name: obj.GetName()}
	}
	require.NoError(t, identity.RequirePolicies(t.Context(), shipped))

	for i, missing := range shipped {
		err := identity.RequirePolicies(t.Context(), slices.Delete(slices.Clone(shipped), i, i+1))
		require.ErrorContains(t, err, missing.Kind+" "+missing.Name)
		outlook, _ := status.Classify(err)
		assert.Equal(t, status.Incurable, outlook)
	}
}
