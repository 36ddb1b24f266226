package sandbox

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Each grant also lets a made-up user get a made-up resource in probeGroup. Asking about that tells exactly when the
// grant is in force, whatever its rules are and whatever other rights the actor has.
const probeGroup = "probe.sandbox.invalid"

// Rule makes an RBAC rule from lists with commas, such as Rule("get,list", "apps", "deployments,statefulsets").
func Rule(verbs, groups, resources string, names ...string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{
		Verbs:         strings.Split(verbs, ","),
		APIGroups:     strings.Split(groups, ","),
		Resources:     strings.Split(resources, ","),
		ResourceNames: names,
	}
}

// Grant gives the actor the rules in a namespace, or everywhere if that is empty. Both it and the function that it
// returns wait until the API server's authorizer knows of the change.
func (a *Actor) Grant(t testing.TB, namespace string, rules ...rbacv1.PolicyRule) (revoke func()) {
	t.Helper()
	if len(rules) == 0 {
		return func() {}
	}
	admin := a.sandbox.Client
	name := unique("grant")
	role := &rbacv1.ClusterRole{
		Name:  name,
		Rules: append([]rbacv1.PolicyRule{Rule("get", probeGroup, name)}, rules...),
	}
	roleRef := rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: name}
	subjects := []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: a.Name}, {Kind: rbacv1.UserKind, Name: name}}
	meta := metav1.ObjectMeta{Namespace: namespace, Name: name}
	var binding client.Object = &rbacv1.RoleBinding{ObjectMeta: meta, RoleRef: roleRef, Subjects: subjects}
	if namespace == "" {
		binding = &rbacv1.ClusterRoleBinding{ObjectMeta: meta, RoleRef: roleRef, Subjects: subjects}
	}

	await := func(allowed bool) {
		t.Helper()
		Until(t, "RBAC has changed", func() error {
			review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
				User:               name,
				ResourceAttributes: &authorizationv1.ResourceAttributes{Namespace: namespace, Verb: "get", Group: probeGroup, Resource: name},
			}}
			if err := admin.Create(t.Context(), review); err != nil || review.Status.Allowed == allowed {
				return err
			}
			return fmt.Errorf("allowed is still %t", review.Status.Allowed)
		})
	}
	require.NoError(t, admin.Create(t.Context(), role))
	require.NoError(t, admin.Create(t.Context(), binding))
	await(true)
	return func() {
		t.Helper()
		require.NoError(t, admin.Delete(t.Context(), binding))
		await(false)
	}
}
