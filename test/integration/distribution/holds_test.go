package distribution_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/objects"
)

func TestAHoldIsStoredBeforeNewCopiesCanMakeTheWithdrawalLookSmall(t *testing.T) {
	t.Parallel()
	s := newScene(t, "old", "new")
	d := s.ready("{targetNamespaces: [@-old], secrets: [{name: token}]}")
	watcher, err := sb.Client.Watch(t.Context(), &installer.DistributionList{}, client.InNamespace(s.home))
	require.NoError(t, err)
	defer watcher.Stop()

	s.edit(d, "spec: {targetNamespaces: [@-new]}")

	copied := s.awaitValue("new", "one")
	awaitProblem(t, d, shared.ReasonHeld)
	for event := range watcher.ResultChan() {
		if seen, ok := event.Object.(*installer.Distribution); ok && seen.Status.Held != nil {
			assert.True(t, objects.Newer(copied.ResourceVersion, seen.ResourceVersion), "an interrupted pass would leave no hold")
			return
		}
	}
	t.Fatal("no hold was stored")
}

func TestNewCopiesDoNotBringAHeldWithdrawalUnderAPercentage(t *testing.T) {
	t.Parallel()
	s := newScene(t, "old", "a", "b")
	d := s.ready("{targetNamespaces: [@-old], secrets: [{name: token}], maxDeletions: 50%}")
	old := s.awaitValue("old", "one")

	s.edit(d, "spec: {targetNamespaces: [@-a, @-b]}")
	s.awaitValue("b", "one")
	sb.Run(t, d)

	assert.NotNil(t, d.Status.Held)
	assertUntouched(t, old)
}

func TestAHoldOutlastsATimeWhenItsCopiesCannotBeRead(t *testing.T) {
	t.Parallel()
	s := newScene(t, "old", "new")
	s.account("new")
	d := s.ready("{targetNamespaces: [@-old], secrets: [{name: token}]}")
	old := s.awaitValue("old", "one")
	s.edit(d, "spec: {targetNamespaces: [@-new]}")
	awaitProblem(t, d, shared.ReasonHeld)

	s.edit(d, "spec: {serviceAccountName: distributor}")
	sb.Await(t, d, func() bool { return len(d.Status.Failures) > 0 && d.Status.Failures[0].Object.Name == "*" })
	s.edit(d, "spec: {serviceAccountName: null}")
	sb.Run(t, d)

	assert.NotNil(t, d.Status.Held)
	assertUntouched(t, old)
}

func TestCopiesMadeDuringADoubtDoNotMakeTheWithdrawalLookSmall(t *testing.T) {
	t.Parallel()
	s := newScene(t, "old", "new")
	account := s.account("old", "new")
	d := s.distribute("{serviceAccountName: distributor, targetNamespaces: [@-old], secrets: [{name: token}]}")
	sb.AwaitReady(t, d)

	// The account cannot tell what a selector matches.
	s.edit(d, "spec: {targetNamespaces: [@-new], namespaceSelector: {matchLabels: {scene: none}}}")
	s.awaitValue("new", "one")
	account.Grant(t, "", listNamespaces)

	awaitProblem(t, d, shared.ReasonHeld)
	assert.Nil(t, d.Status.WithdrawalBase)
	s.awaitValue("old", "one")
}

// It is not parallel, because only a restart makes the operator read the copies again.
func TestTheBaseOutlastsAnApprovalOfTheCopiesThatCanBeRead(t *testing.T) {
	s := newScene(t, "old", "hidden", "new")
	account := s.account("old", "new")
	revoke := account.Grant(t, s.name("hidden"), writeSecrets)
	d := s.ready("{serviceAccountName: distributor, targetNamespaces: [@-old, @-hidden], secrets: [{name: token}]}")
	revoke()
	sb.Manager.Stop(t)
	sb.Manager.Start(t)
	awaitProblem(t, d, shared.ReasonForbidden)

	s.edit(d, "spec: {targetNamespaces: [@-new]}")
	awaitProblem(t, d, shared.ReasonHeld)
	require.EqualValues(t, 1, d.Status.Held.Count)
	approve(t, d)
	sb.AwaitGone(t, s.secret("old"))

	sb.Await(t, d, func() bool { return d.Status.Held == nil })
	assert.Equal(t, new(int32(2)), d.Status.WithdrawalBase, "the copy that cannot be read is still to be judged")
}
