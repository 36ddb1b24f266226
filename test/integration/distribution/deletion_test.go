package distribution_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/distribution"
	"github.com/tenure-operator/tenure/internal/ownership"
	"github.com/tenure-operator/tenure/test/sandbox"
)

func TestDeletionFindsCopiesByTheirMarksAndIsNotHeld(t *testing.T) {
	t.Parallel()
	s := newScene(t, "a")
	source := s.awaitValue("", "one")
	d := s.ready("{targetNamespaces: [@-a], secrets: [{name: token}], roleBindings: [" + viewers + "], maxDeletions: 0}")
	s.edit(d, "spec: {targetNamespaces: null, secrets: null, roleBindings: null, configMaps: [{name: settings}]}")
	awaitProblem(t, d, shared.ReasonHeld)

	// Someone's copy of a copy has the marks too, and they mean nothing there.
	clone := s.awaitValue("a", "one")
	clone.ObjectMeta = metav1.ObjectMeta{Namespace: clone.Namespace, Name: "clone", Labels: clone.Labels, Annotations: clone.Annotations}
	sb.Create(t, clone)

	sb.Delete(t, d)
	sb.AwaitGone(t, d)
	assertAbsent(t, s.secret("a"), s.binding("a"))
	assertUntouched(t, source, clone)
}

func TestDeletingItsOwnNamespaceTakesTheCopiesAndDoesNotHang(t *testing.T) {
	t.Parallel()
	for name, account := range map[string]string{"admin": "", "tenant": "distributor"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, "a")
			s.account("a")
			s.ready(fmt.Sprintf("{serviceAccountName: %q, targetNamespaces: [@-a], secrets: [{name: token}]}", account))
			sb.Delete(t, s.namespace(""))
			sb.AwaitGone(t, s.namespace(""))
			assertAbsent(t, s.secret("a"))
		})
	}
}

func TestCopiesGoEvenIfTheAccountWentFirst(t *testing.T) {
	t.Parallel()
	s := newScene(t, "a")
	s.account("a")
	d := s.ready("{serviceAccountName: distributor, targetNamespaces: [@-a], secrets: [{name: token}]}")
	sb.Kubectl(t, "delete", "serviceaccount/distributor", "-n", s.home)
	awaitProblem(t, d, shared.ReasonAccountNotFound)

	sb.Delete(t, d)
	sb.AwaitGone(t, d, s.secret("a"))
}

func TestWithItsAccountGoneForGoodItReportsWhatIsLeftAndLetsGo(t *testing.T) {
	t.Parallel()
	s := newScene(t, "a")
	revoke := s.account().Grant(t, s.name("a"), writeSecrets)
	d := s.ready("{serviceAccountName: distributor, targetNamespaces: [@-a], secrets: [{name: token}]}")
	copied := s.awaitValue("a", "one")
	revoke()

	sb.Delete(t, d)
	assert.Contains(t, awaitProblem(t, d, shared.ReasonForbidden), "1 object left")
	sb.Kubectl(t, "delete", "serviceaccount/distributor", "-n", s.home)
	sb.AwaitGone(t, d)
	assertUntouched(t, copied)
	label := ownership.Label(distribution.Owner(d))
	assert.Len(t, sb.Manager.Log(t, "Copies are left behind", label), 1)
	sandbox.Eventually(t, func(c *assert.CollectT) {
		assert.Contains(c, sb.Kubectl(t, "get", "events", "-n", s.home, "--field-selector=reason=CopiesLeft"), label)
	})
}

func TestADeletionInTheMiddleOfAFanOutLeavesNoCopyAcrossACrash(t *testing.T) {
	const namespaces, sources = 40, 100
	s := newScene(t)
	d := &installer.Distribution{Namespace: s.home, Name: "large"}
	for i := range namespaces {
		s.addTarget(fmt.Sprint(i))
		d.Spec.TargetNamespaces = append(d.Spec.TargetNamespaces, s.name(fmt.Sprint(i)))
	}
	for i := range sources {
		source := &corev1.Secret{Namespace: s.home, Name: fmt.Sprint("source-", i)}
		sb.Create(t, source)
		d.Spec.Secrets = append(d.Spec.Secrets, installer.Source{Name: source.Name})
	}
	copies := func() int {
		list := &corev1.SecretList{}
		require.NoError(t, sb.Client.List(t.Context(), list, client.MatchingLabels{shared.OwnerLabel: ownership.Label(distribution.Owner(d))}))
		return len(list.Items)
	}

	recording := sb.Record(t)
	sb.Create(t, d)
	sb.AwaitExists(t, &corev1.Secret{Namespace: s.name("0"), Name: "source-8"})
	sb.Delete(t, d)
	sandbox.Until(t, "the removal has begun", func() error {
		if len(sb.Manager.Log(t, "Deleted", s.home)) == 0 {
			return errors.New("nothing is deleted")
		}
		return nil
	})
	sb.Manager.Kill(t)
	require.Positive(t, copies(), "the crash came too late to test anything")
	sb.Manager.Start(t)

	sb.AwaitGone(t, d)
	assert.Zero(t, copies())
	assert.Less(t, len(recording.Operator(t).Verb("patch").Resource("secrets")), namespaces*sources, "creation did not stop")
}

func TestAfterARestoreItFindsItsCopiesAndWritesToNone(t *testing.T) {
	s := newScene(t, "a", "b")
	const spec = "{namespaceSelector: {matchLabels: {scene: @}}, secrets: [{name: token}], configMaps: [{name: settings}], roleBindings: [" + viewers + "]}"
	d := s.ready(spec)
	sb.Manager.Stop(t)
	s.edit(d, "metadata: {finalizers: null}")
	sb.Delete(t, d)
	s.edit(s.secret("b"), "stringData: {key: edited}")

	recording := sb.Record(t)
	sb.Manager.Start(t)
	s.ready(spec)
	assert.Empty(t, recording.Operator(t).In(s.name("a")))
	s.awaitValue("b", "one")
}
