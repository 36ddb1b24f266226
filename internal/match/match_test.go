package match

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/yaml"

	cleanupv1 "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
	"github.com/tenure-operator/tenure/internal/kinds"
)

var created = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)

func served() *kinds.Snapshot {
	var groups []*metav1.APIGroup
	var lists []*metav1.APIResourceList
	add := func(group, version string, resources ...metav1.APIResource) {
		groupVersion := strings.TrimPrefix(group+"/"+version, "/")
		groups = append(groups, &metav1.APIGroup{Name: group, Versions: []metav1.GroupVersionForDiscovery{{GroupVersion: groupVersion, Version: version}}})
		lists = append(lists, &metav1.APIResourceList{GroupVersion: groupVersion, APIResources: resources})
	}
	kind := func(name string, short ...string) metav1.APIResource {
		return metav1.APIResource{Kind: name, Name: strings.ToLower(name) + "s", ShortNames: short, Namespaced: name != "Namespace" && name != "Node", Verbs: []string{"list", "delete"}}
	}
	add("", "v1", kind("Pod", "po"), kind("Secret"), kind("Service"), kind("Namespace"), kind("Node"), kind("Event"))
	add("apps", "v1", kind("Deployment", "deploy"))
	add("events.k8s.io", "v1", kind("Event"))
	add("serving.knative.dev", "v1", kind("Service"))
	add("metrics.k8s.io", "v1beta1", metav1.APIResource{Kind: "PodMetrics", Name: "pods", Verbs: []string{"list"}})
	return kinds.NewSnapshot(groups, lists, nil)
}

// compile reads a spec. With no namespace, the policy is a cluster one.
func compile(t *testing.T, namespace, spec string) (*Matcher, field.ErrorList) {
	t.Helper()
	policy := &cleanupv1.CleanupPolicy{Namespace: namespace}
	require.NoError(t, yaml.UnmarshalStrict([]byte(spec), &policy.Spec))
	return Compile(policy, served())
}

func only(resources string) string { return "match: {any: [{resources: {" + resources + "}}]}\n" }

func podsWhere(expressions ...string) string {
	spec := only("kinds: [Pod]") + "conditions:\n"
	for i, expression := range expressions {
		spec += fmt.Sprintf("- {name: c%d, expression: %q}\n", i, expression)
	}
	return spec
}

func judge(t *testing.T, m *Matcher, namespace string, times ...time.Time) (Verdict, error) {
	t.Helper()
	pod := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Pod", "status": map[string]any{"phase": "Failed"}}}
	pod.SetNamespace(namespace)
	pod.SetName("web")
	pod.SetCreationTimestamp(metav1.NewTime(created))
	return m.Judge(t.Context(), &Cluster{Protected: func(name string) bool { return name == "kube-system" }}, pod, times...)
}

func TestKindsAreSpeltAsForKyvernoOrKubectl(t *testing.T) {
	for want, spellings := range map[string][]string{
		"Pod":                         {"Pod", "pod", "pods", "po", "v1/Pod", "*/Pod", "*/*/Pod", "pods.v1.", "PODS"},
		"Deployment.apps":             {"Deployment", "deploy", "apps/v1/Deployment", "apps/*/Deployment", "apps/Deployment", "v1/Deployment", "deployments.apps", "deployments.v1.apps", "Deployment.apps"},
		"Service":                     {"v1/Service"},
		"Service.serving.knative.dev": {"serving.knative.dev/v1/Service", "services.serving.knative.dev"},
		"Event":                       {"Event"},
	} {
		for _, text := range spellings {
			m, faults := compile(t, "", only(fmt.Sprintf("kinds: [%q], names: [x]", text)))
			require.Empty(t, faults, text)
			require.Empty(t, m.Unresolved, text)
			assert.Equal(t, want, m.include[0].kinds()[0].GroupKind().String(), text)
		}
	}
}

func TestAKindThatMeansNoOneKindIsNamedAndSelectsNothing(t *testing.T) {
	for text, message := range map[string]string{
		"Pdo":                "did you mean v1/Pod?",
		"apps/v2/Deployment": "did you mean apps/v1/Deployment?",
		"PodMetrics":         "listed and deleted",
		"Pod/status":         "no such kind",
		"Service":            "write v1/Service or serving.knative.dev/v1/Service",
		"Namespace":          "use a ClusterCleanupPolicy",
	} {
		m, faults := compile(t, "shop", only("kinds: ["+text+"], names: ['*']"))
		require.Empty(t, faults, text)
		assert.ErrorContains(t, m.Unresolved.ToAggregate(), text)
		assert.ErrorContains(t, m.Unresolved.ToAggregate(), message)
		assert.Empty(t, m.include[0].kinds(), text)
	}
}

func TestSelectionsThatAreLikelyMistakesAreRefused(t *testing.T) {
	pods := only("kinds: [Pod], names: [x]")
	for spec, message := range map[string]string{
		only("kinds: [Pod]"): `names: ["*"]`,
		"match: {any: [{resources: {kinds: [Pod], names: [x]}}, {resources: {kinds: [Pod]}}]}": "spec.match.any[1].resources: Forbidden",
		"match: {any: [{resources: {kinds: [Pod]}}], all: [{resources: {names: [x]}}]}":        "not both",
		"match: {}":                                               "spec.match: Required",
		only("names: [x]"):                                        "kinds: Required",
		only("kinds: ['*'], names: [x]"):                          "with no glob",
		only("kinds: [Pod], selector: {}"):                        "selects everything",
		only("kinds: [Pod], names: ['^ci-.*$']"):                  "no name looks like this",
		only("kinds: [Pod], namespaces: ['a,b']"):                 "no name looks like this",
		only("kinds: [Pod], namespaces: [other]"):                 "reaches only its own namespace",
		only("kinds: [Pod], selector: {matchLabels: {'a b': c}}"): "matchLabels[a b]",
		only("kinds: [Pod], selector: {matchExpressions: [{key: a, operator: In}]}"): "matchExpressions[0].values",
		pods + "exclude: {}":                            "spec.exclude: Required",
		pods + "exclude: {any: [{resources: {}}]}":      "an empty filter",
		pods + "olderThan: 6M":                          "minutes or months",
		podsWhere("object.metadata.name.startsWith(1)"): "no matching overload",
		podsWhere("request.object.kind == 'Pod'"):       "undeclared reference",
		podsWhere("now - duration('2d') > now"):         "invalid duration",
		podsWhere("size(object.metadata.name)"):         "a bool is needed",
	} {
		_, faults := compile(t, "shop", spec)
		assert.ErrorContains(t, faults.ToAggregate(), message, spec)
	}
}

func TestAnExclusionNarrowsOnlyWhatItCanCover(t *testing.T) {
	for _, test := range []struct {
		scope, kinds, exclude string
		narrows               bool
	}{
		{kinds: "Pod", exclude: "{kinds: [Pod], names: [x]}", narrows: true},
		{kinds: "Pod", exclude: "{kinds: [Secret]}"},
		{kinds: "Pod", exclude: "{kinds: [Secret], names: [x]}"},
		{kinds: "Pod, Secret", exclude: "{kinds: [Secret], names: [x]}"},
		{kinds: "Pod, Secret", exclude: "{kinds: [Secret]}}, {resources: {kinds: [Pod], names: [x]}", narrows: true},
		{kinds: "Pod, Namespace", exclude: "{namespaces: [shop]}", narrows: true},
		{kinds: "Pod, Node", exclude: "{namespaces: [shop]}"},
		{kinds: "Node", exclude: "{namespaceSelector: {matchLabels: {a: b}}}"},
		{kinds: "Node", exclude: "{names: [x]}", narrows: true},
		{scope: "shop", kinds: "Pod", exclude: "{namespaces: [other]}"},
		{scope: "shop", kinds: "Pod", exclude: "{namespaces: ['s*'], names: [x]}", narrows: true},
	} {
		_, faults := compile(t, test.scope, only("kinds: ["+test.kinds+"]")+"exclude: {any: [{resources: "+test.exclude+"}]}")
		if test.narrows {
			assert.Empty(t, faults, "%+v", test)
		} else {
			assert.ErrorContains(t, faults.ToAggregate(), "every object of these kinds", "%+v", test)
		}
	}
}

func TestJudge(t *testing.T) {
	everyPod := only("kinds: [Pod], names: ['*']")
	for name, test := range map[string]struct {
		scope, namespace, spec string
		selected               bool
		failure                string
	}{
		"a glob does not reach kube-system": {namespace: "kube-system", spec: only("kinds: [Pod], namespaces: ['kube-*']")},
		"its exact name does":               {namespace: "kube-system", spec: only("kinds: [Pod], namespaces: [kube-system]"), selected: true},
		"so does a policy that lives there": {scope: "kube-system", namespace: "kube-system", spec: everyPod, selected: true},
		"naming it in another filter does not": {namespace: "kube-system",
			spec: "match: {any: [{resources: {kinds: [Secret], namespaces: [kube-system]}}, {resources: {kinds: [Pod], names: ['*']}}]}"},
		"an exclusion for the kind narrows it":    {spec: only("kinds: [Pod]") + "exclude: {any: [{resources: {kinds: [Pod], names: [db]}}]}", selected: true},
		"a namespaced policy stays at home":       {scope: "other", spec: everyPod},
		"a misspelt kind under exclude protects":  {spec: everyPod + "exclude: {any: [{resources: {kinds: [Pdo], names: [web]}}]}"},
		"but only what the rest of it describes":  {spec: everyPod + "exclude: {any: [{resources: {kinds: [Pdo], names: [db]}}]}", selected: true},
		"a condition that fails":                  {spec: podsWhere("object.spec.nodeName == 'a'"), failure: `condition "c0" failed: no such key: spec`},
		"a false condition outweighs one failing": {spec: podsWhere("object.spec.nodeName == 'a'", "false")},
		"a condition that gives text":             {spec: podsWhere("object.status.phase"), failure: "gave a string"},
		"a condition that never ends": {failure: "over the cost limit",
			spec: podsWhere("lists.range(999).all(a, lists.range(999).all(b, lists.range(999).all(c, a + b + c >= 0)))")},
	} {
		t.Run(name, func(t *testing.T) {
			m, faults := compile(t, test.scope, test.spec)
			require.Empty(t, faults)
			verdict, err := judge(t, m, cmp.Or(test.namespace, "shop"), created)
			if assert.Equal(t, test.selected, verdict.Selected); test.failure == "" {
				assert.NoError(t, err)
			} else {
				assert.ErrorContains(t, err, test.failure)
			}
		})
	}
}

func TestAFailedConditionNeverQuotesASecret(t *testing.T) {
	secret := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Secret", "data": map[string]any{"key": "hunter2"}}}
	for _, expression := range []string{"timestamp(object.data.key) < now", "{'a': true}[object.data.key]"} {
		m, faults := compile(t, "", only("kinds: [Secret]")+fmt.Sprintf("conditions: [{name: expired, expression: %q}]", expression))
		require.Empty(t, faults)
		_, err := m.Judge(t.Context(), &Cluster{Protected: func(string) bool { return false }}, secret, created)
		require.ErrorContains(t, err, `condition "expired" failed`)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestJudgeFindsTheFirstRunThatSelects(t *testing.T) {
	var hours []time.Time
	for hour := range 48 {
		hours = append(hours, created.Add(time.Duration(hour)*time.Hour))
	}
	for spec, want := range map[string]Verdict{
		podsWhere("true") + "olderThan: 90m":                 {Selected: true, At: hours[2]},
		podsWhere("true") + "olderThan: 2h":                  {Selected: true, At: hours[2]},
		podsWhere("now.getHours() == 1") + "olderThan: 2h":   {Selected: true, At: hours[25]},
		podsWhere("true") + "olderThan: 1w":                  {Why: "it is not old enough"},
		podsWhere("true", "object.status.phase == 'Active'"): {Why: `condition "c1" is false`},
	} {
		m, faults := compile(t, "", spec)
		require.Empty(t, faults)
		verdict, err := judge(t, m, "shop", hours...)
		require.NoError(t, err)
		assert.Equal(t, want, verdict, spec)
	}
}

func TestBodiesAreNeededOnlyWhereAConditionReadsThem(t *testing.T) {
	for expression, needed := range map[string]bool{
		"!has(object.metadata.ownerReferences) && object.kind == 'Pod'": false,
		"namespaceObject.status.phase == 'Active'":                      false,
		"!has(object.data)":              true,
		"!has(.object.data)":             true,
		"'data' in object":               true,
		"object.?data.hasValue()":        true,
		"[object].all(o, !has(o.data))":  true,
		"[1].all(i, !has(object.data))":  true,
		"{'o': object}.o.metadata != {}": true,
	} {
		m, faults := compile(t, "", podsWhere(expression))
		require.Empty(t, faults, expression)
		assert.Equal(t, needed, m.NeedsBody(), expression)
	}
}

func FuzzGlobAgreesWithARegularExpression(f *testing.F) {
	for _, pattern := range []string{"", "*", "?", "a*b?c", "*a*a*b", "é?*", "*?", "[a]", "a/*"} {
		for _, text := range []string{"", "a", "aabxc", "aaab", "éé", "*", "[a]", "a/b/c"} {
			f.Add(pattern, text)
		}
	}
	f.Fuzz(func(t *testing.T, pattern, text string) {
		reference, err := regexp.Compile("(?s)^" + strings.NewReplacer(`\\`, `\\`, `\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(pattern)) + "$")
		if err == nil && utf8.ValidString(text) {
			require.Equal(t, reference.MatchString(text), glob(pattern).matches(text))
		}
	})
}
