package distribution_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/test/sandbox"
)

func passes(t *testing.T) float64 {
	t.Helper()
	return sb.Manager.Metric(t, "controller_runtime_reconcile_total", `controller="distribution"`)
}

// It counts the passes of all distributions, so it runs alone.
func TestEachWatchWakesOnlyTheDistributionConcerned(t *testing.T) {
	const bystanders = 20
	for range bystanders {
		newScene(t, "a").ready("{namespaceSelector: {matchLabels: {scene: @}}, secrets: [{name: token}]}")
	}
	s := newScene(t, "a", "taken")
	stranger := s.addStranger("taken", nil)
	d := s.distribute("{serviceAccountName: distributor, namespaceSelector: {matchLabels: {scene: @}}, secrets: [{name: token}]}")
	awaitProblem(t, d, shared.ReasonAccountNotFound)

	for _, step := range []struct {
		watch  string
		change func()
	}{
		{"account", func() { s.account().Grant(t, "", writeSecrets, listNamespaces); s.awaitValue("a", "one") }},
		{"stranger", func() { sb.Delete(t, stranger); s.awaitValue("taken", "one") }},
		{"source", func() { s.edit(s.secret(""), "stringData: {key: two}"); s.awaitValue("a", "two") }},
		{"copy", func() { sb.Delete(t, s.secret("a")); s.awaitValue("a", "two") }},
		{"namespace", func() { s.addTarget("new"); s.awaitValue("new", "two") }},
		{"nothing", func() {
			for i := range bystanders {
				s.edit(s.configMap(""), fmt.Sprintf("data: {key: '%d'}", i))
			}
		}},
	} {
		before := passes(t)
		step.change()
		sb.Run(t, d)
		assert.Less(t, passes(t)-before, float64(bystanders), step.watch)
	}
}

func TestASourceIsReadOnceAVersionAndNothingIsReadAtRest(t *testing.T) {
	t.Parallel()
	s := newScene(t, "a", "b")
	recording := sb.Record(t)
	s.ready("{namespaceSelector: {matchLabels: {scene: @}}, secrets: [{name: token}], roleBindings: [" + viewers + "]}")
	sb.Delete(t, s.secret("a"))
	s.awaitValue("a", "one")
	s.addTarget("c")
	s.awaitValue("c", "one")

	requests := recording.Operator(t)
	reads := requests.In(s.home).Resource("secrets")
	require.Len(t, reads, 1)
	assert.Equal(t, "system:serviceaccount:"+sandbox.Namespace+":"+sandbox.AdminAccount, reads[0].As)
	assert.Len(t, requests.In(s.name("b")), 2, "each copy takes one request, once")
}
