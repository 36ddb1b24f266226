package distribution_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
)

func (s *scene) addStranger(target string, annotations map[string]string) *corev1.Secret {
	s.t.Helper()
	stranger := s.secret(target)
	stranger.Annotations, stranger.StringData = annotations, map[string]string{"key": "theirs", "extra": "theirs"}
	sb.Create(s.t, stranger)
	return stranger
}

func TestAStrangersSecretIsNeverChangedOrDeleted(t *testing.T) {
	t.Parallel()
	s := newScene(t, "a", "b", "c")
	staying, leaving := s.addStranger("b", nil), s.addStranger("c", nil)
	d := s.distribute("{targetNamespaces: [@-a, @-b, @-c], secrets: [{name: token}]}")
	assert.Contains(t, awaitProblem(t, d, shared.ReasonConflict), "spec.adopt")
	require.Len(t, d.Status.Failures, 2)
	assert.Equal(t, s.expand("Secret/@-b/token"), d.Status.Failures[0].Object.String())
	s.awaitValue("a", "one")

	sb.Run(t, d) // By now the operator's watch has seen both.
	recording := sb.Record(t)
	sb.Delete(t, leaving)
	s.awaitValue("c", "one")
	assert.Empty(t, recording.Operator(t).In(s.name("b")), "an unchanged object in the way is not asked about again")

	sb.Delete(t, d)
	sb.AwaitGone(t, d, s.secret("a"), s.secret("c"))
	assertUntouched(t, staying)
}

func TestAConflictOverABindingEndsWhenThatGoes(t *testing.T) {
	t.Parallel()
	s := newScene(t, "a")
	sb.Kubectl(t, "create", "rolebinding", "viewers", "--clusterrole=edit", "--user=someone", "-n", s.name("a"))
	d := s.distribute("{targetNamespaces: [@-a], roleBindings: [" + viewers + "]}")
	awaitProblem(t, d, shared.ReasonConflict)
	sb.Delete(t, s.binding("a"))
	sb.AwaitReady(t, d)
}

func TestAdoptTakesOverCopiesInPlace(t *testing.T) {
	t.Parallel()
	const reflects = "reflector.v1.k8s.emberstack.com/reflects"
	s := newScene(t, "manual", "reflected")
	manual, reflected := s.addStranger("manual", nil), s.addStranger("reflected", map[string]string{reflects: s.home + "/token"})
	d := s.distribute("{targetNamespaces: [@-manual, @-reflected], secrets: [{name: token}]}")
	awaitProblem(t, d, shared.ReasonConflict)
	assert.Contains(t, d.Status.Failures[1].Message, "Reflector manages it")

	s.edit(d, "spec: {adopt: true}")
	sb.AwaitReady(t, d)
	assert.Equal(t, manual.UID, s.awaitValue("manual", "one").UID)
	adopted := s.awaitValue("reflected", "one")
	assert.Equal(t, reflected.UID, adopted.UID)
	assert.NotContains(t, adopted.Annotations, reflects)
}

func TestTheFirstOfTwoDistributionsKeepsACopy(t *testing.T) {
	t.Parallel()
	s := newScene(t, "rival", "a")
	first := s.ready("{targetNamespaces: [@-a], secrets: [{name: token}]}")
	copied := s.awaitValue("a", "one")
	s.addStranger("rival", nil)
	second := s.distributeFrom("rival", "{targetNamespaces: [@-a], secrets: [{name: token}], adopt: true}")
	assert.Contains(t, awaitProblem(t, second, shared.ReasonConflict), "belongs to Distribution")
	assertUntouched(t, copied)

	sb.Delete(t, first)
	sb.AwaitReady(t, second)
}

func TestACopyIsNeverASource(t *testing.T) {
	t.Parallel()
	s := newScene(t, "a", "b")
	source := s.awaitValue("", "one")
	first := s.ready("{targetNamespaces: [@-a], secrets: [{name: token}], adopt: true}")
	back := s.distributeFrom("a", "{targetNamespaces: [@, @-b], secrets: [{name: token}], adopt: true}")
	assert.Contains(t, awaitProblem(t, back, installer.ReasonSourceRefused), "it is a copy")
	assertAbsent(t, s.secret("b"))
	assertUntouched(t, source)

	s.edit(s.secret(""), "stringData: {key: two}")
	s.awaitValue("a", "two")
	sb.AwaitReady(t, first)
}

func TestTwoDistributionsNeverAdoptEachOthersSources(t *testing.T) {
	t.Parallel()
	s := newScene(t, "a")
	ours, theirs := s.awaitValue("", "one"), s.addStranger("a", nil)
	back := s.distributeFrom("a", "{targetNamespaces: [@], secrets: [{name: token}]}")
	awaitProblem(t, back, shared.ReasonConflict)
	there := s.distribute("{targetNamespaces: [@-a], secrets: [{name: token}], adopt: true}")
	assert.Contains(t, awaitProblem(t, there, shared.ReasonConflict), "source of another distribution")
	s.edit(back, "spec: {adopt: true}")
	assert.Contains(t, awaitProblem(t, back, shared.ReasonConflict), "source of another distribution")
	assertUntouched(t, ours, theirs)
}
