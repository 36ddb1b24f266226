package packaging

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	authorizationv1 "k8s.io/api/authorization/v1"
	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/test/sandbox"
)

func TestBuiltInRolesCoverEveryKindAndNoStatus(t *testing.T) {
	t.Parallel()
	for _, role := range []string{"view", "edit", "admin"} {
		sb.Kubectl(t, "create", "clusterrolebinding", "has-"+role, "--clusterrole="+role, "--user="+role)
	}
	var crds apiextensionsv1.CustomResourceDefinitionList
	require.NoError(t, sb.Client.List(t.Context(), &crds, client.HasLabels{shared.InstallationLabel}))
	require.NotEmpty(t, crds.Items)

	sandbox.Eventually(t, func(c *assert.CollectT) {
		can := func(user, verb, name, subresource string) bool {
			resource, group, _ := strings.Cut(name, ".")
			review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
				User:               user,
				ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: verb, Group: group, Resource: resource, Subresource: subresource},
			}}
			require.NoError(c, sb.Client.Create(t.Context(), review))
			return review.Status.Allowed
		}
		for _, crd := range crds.Items {
			namespaced := crd.Spec.Scope == apiextensionsv1.NamespaceScoped
			assert.True(c, can("view", "list", crd.Name, ""), crd.Name)
			assert.False(c, can("view", "patch", crd.Name, ""), crd.Name)
			assert.Equal(c, namespaced, can("edit", "create", crd.Name, ""), crd.Name)
			assert.Equal(c, namespaced, can("admin", "delete", crd.Name, ""), crd.Name)
			assert.False(c, can("admin", "patch", crd.Name, "status") || can("admin", "update", crd.Name, "status"), crd.Name)
		}
	})
}
