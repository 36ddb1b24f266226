package distribution_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
)

func TestNamespacesGainAndLoseCopiesWithTheirLabels(t *testing.T) {
	t.Parallel()
	s := newScene(t, "a")
	sb.Create(t, s.namespace("relabelled"))
	d := s.ready("{namespaceSelector: {matchLabels: {scene: @}}, secrets: [{name: token}], roleBindings: [" + viewers + "]}")

	s.addTarget("new")
	s.awaitValue("new", "one")
	s.edit(s.namespace("relabelled"), "metadata: {labels: {scene: @}}")
	s.awaitValue("relabelled", "one")

	s.edit(s.namespace("a"), "metadata: {labels: {scene: null}}")
	sb.AwaitGone(t, s.secret("a"), s.binding("a"))
	sb.Await(t, d, func() bool { return d.Status.Targets == 2 })
	sb.Get(t, s.secret("new"))
}

func TestAListedNamespaceThatIsDeletedShowsAsMissingAndComesBack(t *testing.T) {
	t.Parallel()
	s := newScene(t, "a", "b")
	d := s.ready("{targetNamespaces: [@-a, @-b], secrets: [{name: token}]}")

	sb.Delete(t, s.namespace("b"))
	assert.Contains(t, awaitProblem(t, d, installer.ReasonNamespaceNotFound), s.name("b"))
	assert.Equal(t, []string{s.name("b")}, d.Status.MissingNamespaces)
	assert.Empty(t, d.Status.Failures)
	s.edit(s.secret(""), "stringData: {key: two}")
	s.awaitValue("a", "two")

	s.addTarget("b")
	s.awaitValue("b", "two")
	sb.AwaitReady(t, d)
	assert.Empty(t, d.Status.MissingNamespaces)
}

func TestAMissingNamespaceIsForgottenWhenItLeavesTheSpec(t *testing.T) {
	t.Parallel()
	s := newScene(t, "a")
	d := s.distribute("{targetNamespaces: [@-a, @-never], secrets: [{name: token}]}")
	awaitProblem(t, d, installer.ReasonNamespaceNotFound)
	s.edit(d, "spec: {targetNamespaces: [@-a]}")
	sb.AwaitReady(t, d)
}

func TestATerminatingNamespaceIsNoFailure(t *testing.T) {
	t.Parallel()
	s := newScene(t, "a", "b")
	sb.Apply(t, s.name("b"), "{apiVersion: v1, kind: ConfigMap, metadata: {name: anchor, finalizers: [example.com/hold]}}")
	d := s.ready("{targetNamespaces: [@-b], namespaceSelector: {matchLabels: {scene: @}}, secrets: [{name: token}]}")

	sb.Delete(t, s.namespace("b"))
	sb.AwaitGone(t, s.secret("b"))
	sb.Run(t, d)
	sb.AwaitReady(t, d)
	assert.EqualValues(t, 1, d.Status.Targets)
}

func TestASelectorEditThatWouldWithdrawMostCopiesIsHeld(t *testing.T) {
	t.Parallel()
	targets := []string{"a", "b", "c", "d", "e", "f"}
	s := newScene(t, targets...)
	d := s.ready("{namespaceSelector: {matchLabels: {scene: @}}, secrets: [{name: token}]}")

	s.edit(d, "spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: @-a}}}")
	assert.Contains(t, awaitProblem(t, d, shared.ReasonHeld), "more than half")
	assert.EqualValues(t, 5, d.Status.Held.Count)
	s.edit(s.secret(""), "stringData: {key: two}")
	s.awaitValue("a", "two")
	s.awaitValue("f", "one")

	approve(t, d)
	sb.AwaitReady(t, d)
	assert.Nil(t, d.Status.Held)
	for _, target := range targets[1:] {
		assertAbsent(t, s.secret(target))
	}

	s.edit(d, "spec: {namespaceSelector: {matchLabels: {scene: typo}}}")
	assert.Contains(t, awaitProblem(t, d, shared.ReasonHeld), "everything", "an approval is good once")
	s.edit(d, "spec: {namespaceSelector: {matchLabels: {scene: @}}}")
	sb.AwaitReady(t, d)
	assert.Nil(t, d.Status.Held)
}

func TestMaxDeletionsReplacesTheRules(t *testing.T) {
	t.Parallel()
	s := newScene(t, "a", "b", "c")
	d := s.ready("{targetNamespaces: [@-a, @-b, @-c], secrets: [{name: token}], maxDeletions: 0}")
	s.edit(d, "spec: {targetNamespaces: [@-a, @-b]}")
	assert.Contains(t, awaitProblem(t, d, shared.ReasonHeld), "maxDeletions")

	s.edit(d, "spec: {targetNamespaces: [], maxDeletions: 100%}")
	sb.AwaitReady(t, d)
	assertAbsent(t, s.secret("a"), s.secret("b"), s.secret("c"))
}

func TestWhatLeavesTheSpecIsWithdrawnUnlessItIsKept(t *testing.T) {
	t.Parallel()
	s := newScene(t, "a", "b")
	d := s.ready("{targetNamespaces: [@-a, @-b], secrets: [{name: token}], configMaps: [{name: settings}]}")
	kept := s.secret("b")
	s.edit(kept, fmt.Sprintf(`metadata: {labels: {%s: "true"}}`, shared.KeepLabel))

	s.edit(d, "spec: {secrets: null}")
	sb.AwaitReady(t, d)
	assertAbsent(t, s.secret("a"))
	sb.Await(t, d, func() bool { return len(d.Status.Spared) == 1 })
	require.Equal(t, s.name("b"), d.Status.Spared[0].Object.Namespace)

	sb.Delete(t, d)
	sb.AwaitGone(t, d, s.configMap("b"))
	assertUntouched(t, kept)
}
