package distribution_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

func TestBadSpecsAreRefusedWithTheirField(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	const token = ", secrets: [{name: token}]}"
	binding := func(role, subject string) string {
		return "{roleBindings: [{name: b, roleRef: " + role + ", subjects: [" + subject + "]}]}"
	}
	for spec, want := range map[string]string{
		"{targetNamespaces: [a]}":                                              "nothing to distribute",
		"{targetNamespaces: ['team-*']" + token:                                "spec.targetNamespaces[0]",
		"{namespaceSelector: {matchLabel: {a: b}}" + token:                     "did you mean matchLabels",
		"{namespaceSelector: {team: a}" + token:                                "spec.namespaceSelector.team",
		"{namespaceSelector: {matchLabels: null}" + token:                      "spec.namespaceSelector.matchLabels: Forbidden: it is empty",
		"{namespaceSelector: {matchLabels: {a: true}}" + token:                 "put it in quotes",
		"{namespaceSelector: {matchExpressions: [{key: a}]}" + token:           "spec.namespaceSelector.matchExpressions[0].operator",
		"{secrets: [{name: kube-system/token}]}":                               "spec.secrets[0].name",
		"{configMaps: [{name: a}, {name: a}]}":                                 "spec.configMaps[1]",
		"{serviceAccountName: a, serviceAccountNamespace: kube-system" + token: "spec.serviceAccountNamespace",
		"{maxDeletions: half" + token:                                          "spec.maxDeletions",
		"{copyLabels: [tenure.dev/ttl]" + token:                                "spec.copyLabels[0]",
		"{copyAnnotations: [a=b]" + token:                                      "spec.copyAnnotations[0]",
		binding("{kind: role, name: a}", "{kind: User, name: a}"):              "spec.roleBindings[0].roleRef.kind",
		binding("{kind: Role, name: a}", "{kind: Team, name: a}"):              "spec.roleBindings[0].subjects[0].kind",
		binding("{kind: Role, name: a}", "{kind: ServiceAccount, name: a/b}"):  "spec.roleBindings[0].subjects[0].name",
	} {
		// Like Helm 3, this client asks for no strict validation.
		d := &unstructured.Unstructured{}
		require.NoError(t, yaml.Unmarshal([]byte(s.document(spec)), d))
		d.SetNamespace(s.home)
		assert.ErrorContains(t, sb.Client.Create(t.Context(), d, client.DryRunAll), want, spec)
	}
}

func TestAnEmptySelectorComesWithAWarning(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	out, err := sb.TryKubectl(t, s.document("{namespaceSelector: {}, secrets: [{name: token}]}"), "create", "--dry-run=server", "-n", s.home, "-f", "-")
	require.NoError(t, err)
	assert.Contains(t, out, "every namespace gets copies")
}
