package distribution_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/test/sandbox"
)

var (
	writeSecrets   = sandbox.Rule("get,create,patch,delete", "", "secrets")
	writeBindings  = sandbox.Rule("get,create,patch,delete", "rbac.authorization.k8s.io", "rolebindings")
	listNamespaces = sandbox.Rule("list", "", "namespaces")
)

// account makes the service account "distributor", which may read the scene's Secret and copy it to these targets.
func (s *scene) account(targets ...string) *sandbox.Actor {
	s.t.Helper()
	account := sb.ServiceAccount(s.t, s.home, "distributor", sandbox.Rule("get", "", "secrets", "token"))
	for _, target := range targets {
		account.Grant(s.t, s.name(target), writeSecrets)
	}
	return account
}

func statusText(t *testing.T, d *installer.Distribution) string {
	t.Helper()
	text, err := json.Marshal(d.Status)
	require.NoError(t, err)
	return string(text)
}

func TestATenantCopiesAndBindsOnlyWhereItsAccountCould(t *testing.T) {
	t.Parallel()
	s := newScene(t, "mine", "theirs")
	s.account("mine").Grant(t, s.name("mine"), writeBindings, sandbox.Rule("bind", "rbac.authorization.k8s.io", "clusterroles", "view"))
	tenant := sb.User(t, s.home, sandbox.Rule("*", "installer.tenure.dev", "distributions"), sandbox.Rule("impersonate", "", "serviceaccounts", "distributor"))
	const rest = `targetNamespaces: [@-mine, @-theirs], secrets: [{name: token}], configMaps: [{name: settings}], roleBindings: [` + viewers + `,
  {name: admins, roleRef: {kind: ClusterRole, name: cluster-admin}, subjects: [{kind: Group, name: ops}]}]}`

	_, err := tenant.TryApply(t, s.home, s.document("{"+rest))
	require.ErrorContains(t, err, "only a cluster admin")
	_, err = tenant.TryApply(t, s.home, s.document("{serviceAccountName: default, "+rest))
	require.ErrorContains(t, err, "you may not act as")

	d := sandbox.As[installer.Distribution](t, tenant.Apply(t, s.home, s.document("{serviceAccountName: distributor, "+rest))[0])
	awaitProblem(t, d, shared.ReasonForbidden)
	s.awaitValue("mine", "one")
	sb.Get(t, s.binding("mine"))
	admins := s.binding("mine")
	admins.Name = "admins"
	assertAbsent(t, s.secret("theirs"), s.binding("theirs"), s.configMap("mine"), admins)
	assert.EqualValues(t, 2, d.Status.Synced)
	assert.Len(t, d.Status.Failures, 5)
}

func TestASelectorShowsNothingToAnAccountThatCannotListNamespaces(t *testing.T) {
	t.Parallel()
	s := newScene(t, "listed", "hidden")
	account := s.account("listed", "hidden")
	d := s.distribute("{serviceAccountName: distributor, targetNamespaces: [@-listed], namespaceSelector: {matchLabels: {scene: @}}, secrets: [{name: token}], maxDeletions: 100%}")
	assert.Contains(t, awaitProblem(t, d, shared.ReasonForbidden), "namespaces cannot be listed")
	assert.NotContains(t, statusText(t, d), s.name("hidden"))
	assert.EqualValues(t, 1, d.Status.Targets)
	s.awaitValue("listed", "one")

	revoke := account.Grant(t, "", listNamespaces)
	copied := s.awaitValue("hidden", "one")

	revoke()
	s.addTarget("later")
	sb.Await(t, d, func() bool { return d.Status.Targets == 1 })
	assert.Contains(t, awaitProblem(t, d, shared.ReasonForbidden), "nothing is withdrawn")
	assert.NotContains(t, statusText(t, d), s.name("later"))
	assertUntouched(t, copied)
}

func TestAnAccountThatCannotListNamespacesLearnsOfMissingOnesFromItsWrites(t *testing.T) {
	t.Parallel()
	s := newScene(t, "a")
	s.account().Grant(t, "", writeSecrets)
	d := s.distribute("{serviceAccountName: distributor, targetNamespaces: [@-a, @-b], secrets: [{name: token}]}")
	awaitProblem(t, d, installer.ReasonNamespaceNotFound)
	assert.Equal(t, []string{s.name("b")}, d.Status.MissingNamespaces)
	s.addTarget("b")
	sb.AwaitReady(t, d)
}

func TestANewAccountInheritsNothingThatTheOldOneRead(t *testing.T) {
	t.Parallel()
	s := newScene(t, "hidden", "mine")
	d := s.ready("{targetNamespaces: [@-hidden], secrets: [{name: token}], maxDeletions: 100%}")
	copied := s.awaitValue("hidden", "one")

	sb.ServiceAccount(t, s.home, "distributor").Grant(t, s.name("mine"), writeSecrets)
	s.edit(d, "spec: {serviceAccountName: distributor, targetNamespaces: [@-mine]}")
	awaitProblem(t, d, shared.ReasonForbidden)
	assert.Len(t, d.Status.Failures, 2)
	assert.NotContains(t, statusText(t, d), s.name("hidden"))
	assertAbsent(t, s.secret("mine"))
	assertUntouched(t, copied)
}

func TestAnUnreadableSourceWithdrawsNothing(t *testing.T) {
	t.Parallel()
	s := newScene(t, "a")
	account := sb.ServiceAccount(t, s.home, "distributor")
	account.Grant(t, s.name("a"), writeSecrets)
	revoke := account.Grant(t, s.home, sandbox.Rule("get", "", "secrets"))
	d := s.ready("{serviceAccountName: distributor, targetNamespaces: [@-a], secrets: [{name: token}], maxDeletions: 100%}")
	copied := s.awaitValue("a", "one")

	revoke()
	s.edit(s.secret(""), "stringData: {key: two}")
	assert.Contains(t, awaitProblem(t, d, shared.ReasonForbidden), "its copies stay as they are")
	assertUntouched(t, copied)
}
