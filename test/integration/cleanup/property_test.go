package cleanup

import (
	"flag"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"pgregory.net/rapid"

	cleanupv1 "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/match"
	"github.com/tenure-operator/tenure/internal/objects"
)

// The reference below follows the manual, one object at a time, and shares no code with the matcher.

type world struct {
	prefix     string
	namespaces map[string]map[string]string
	objects    []*objects.Metadata
}

func (w world) protected(namespace string) bool { return namespace == w.prefix+"-0" }

func globbed(pattern, text string) bool {
	matched, err := path.Match(pattern, text)
	return err == nil && matched
}

func anyGlobbed(patterns []string, text string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return globbed(pattern, text) })
}

func hasAll(wanted, marks map[string]string) bool {
	for key, value := range wanted {
		if !slices.ContainsFunc(slices.Collect(maps.Keys(marks)), func(k string) bool { return globbed(key, k) && globbed(value, marks[k]) }) {
			return false
		}
	}
	return true
}

func selects(selector *cleanupv1.Selector, labels map[string]string) bool {
	if selector == nil {
		return true
	}
	for _, test := range selector.MatchExpressions {
		value, exists := labels[test.Key]
		in := exists && slices.Contains(test.Values, value)
		if !map[metav1.LabelSelectorOperator]bool{"In": in, "NotIn": !in, "Exists": exists, "DoesNotExist": !exists}[test.Operator] {
			return false
		}
	}
	return hasAll(selector.MatchLabels, labels)
}

func home(object *objects.Metadata) string {
	if object.Kind == "Namespace" {
		return object.Name
	}
	return object.Namespace
}

func (w world) passes(r cleanupv1.Resources, object *objects.Metadata) bool {
	namespace := home(object)
	return (r.Kinds == nil || slices.Contains(r.Kinds, object.Kind)) &&
		(r.Names == nil || anyGlobbed(r.Names, object.Name)) &&
		(r.Namespaces == nil || namespace != "" && anyGlobbed(r.Namespaces, namespace)) &&
		(r.NamespaceSelector == nil || namespace != "" && selects(r.NamespaceSelector, w.namespaces[namespace])) &&
		hasAll(r.Annotations, object.Annotations) && selects(r.Selector, object.Labels)
}

func (w world) matches(m cleanupv1.Match, object *objects.Metadata, mustName bool) bool {
	passes := func(f cleanupv1.Filter) bool { return w.passes(f.Resources, object) }
	names := func(f cleanupv1.Filter) bool {
		return !mustName || slices.Contains(f.Resources.Namespaces, home(object))
	}
	if m.Any != nil {
		return slices.ContainsFunc(m.Any, func(f cleanupv1.Filter) bool { return passes(f) && names(f) })
	}
	return !slices.ContainsFunc(m.All, func(f cleanupv1.Filter) bool { return !passes(f) }) && slices.ContainsFunc(m.All, names)
}

func (w world) reference(policy *cleanupv1.CleanupPolicy) []string {
	var selected []string
	for _, object := range w.objects {
		if (policy.Namespace == "" || object.Namespace == policy.Namespace) &&
			w.matches(policy.Spec.Match, object, policy.Namespace == "" && w.protected(home(object))) &&
			(policy.Spec.Exclude == nil || !w.matches(*policy.Spec.Exclude, object, false)) {
			selected = append(selected, shared.RefTo(object).String())
		}
	}
	return selected
}

// populate makes more namespaces than the matcher would list one by one.
func populate(t *testing.T) world {
	t.Helper()
	w := world{prefix: sb.Namespace(t), namespaces: map[string]map[string]string{}}
	marks := []map[string]string{nil, {"tier": "web"}, {"tier": "db"}, {"tier": "web", "team": "a"}, {"team": "ab"}}
	create := func(kind, namespace, name string) *objects.Metadata {
		object := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": kind}}
		if kind == "ClusterRole" {
			object.SetAPIVersion("rbac.authorization.k8s.io/v1")
		}
		object.SetNamespace(namespace)
		object.SetName(name)
		object.SetLabels(marks[len(w.objects)%5])
		object.SetAnnotations(marks[len(w.objects)/3%5])
		sb.Create(t, object)
		w.objects = append(w.objects, objects.Slim(object))
		return w.objects[len(w.objects)-1]
	}
	for i := range 20 {
		name := fmt.Sprint(w.prefix, "-", i)
		w.namespaces[name] = create("Namespace", "", name).Labels
		create("ClusterRole", "", name)
		create("ConfigMap", name, "a")
		create("ConfigMap", name, "ab")
		create("Secret", name, "a")
		create("Secret", name, "b")
	}
	return w
}

func sometimes[T any](t *rapid.T, generator *rapid.Generator[T]) (value T) {
	if rapid.IntRange(0, 3).Draw(t, "given") == 3 {
		value = generator.Draw(t, "value")
	}
	return value
}

func (w world) match(kindNames []string) *rapid.Generator[*cleanupv1.Match] {
	some := func(values ...string) *rapid.Generator[[]string] {
		return rapid.SliceOfN(rapid.SampledFrom(values), 1, 3)
	}
	pairs := rapid.MapOfN(rapid.SampledFrom([]string{"tier", "team", "t*"}), rapid.SampledFrom([]string{"web", "a", "a*", "*", "??"}), 1, 2)
	selector := rapid.Custom(func(t *rapid.T) *cleanupv1.Selector {
		if rapid.Bool().Draw(t, "labels") {
			return &cleanupv1.Selector{MatchLabels: pairs.Draw(t, "matchLabels")}
		}
		return &cleanupv1.Selector{MatchLabels: sometimes(t, pairs), MatchExpressions: rapid.SliceOfN(rapid.SampledFrom([]cleanupv1.Requirement{
			{Key: "tier", Operator: "In", Values: []string{"web", "db"}}, {Key: "tier", Operator: "NotIn", Values: []string{"web"}},
			{Key: "team", Operator: "Exists"}, {Key: "team", Operator: "DoesNotExist"},
		}), 1, 2).Draw(t, "matchExpressions")}
	})
	filters := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) cleanupv1.Filter {
		r := cleanupv1.Resources{
			Names:             sometimes(t, some("a", "b", "a*", "?", "*1", w.prefix+"-2")),
			Namespaces:        sometimes(t, some("*", "*-1?", "*0", w.prefix+"-*", w.prefix+"-0", w.prefix+"-1")),
			Annotations:       sometimes(t, pairs),
			Selector:          sometimes(t, selector),
			NamespaceSelector: sometimes(t, selector),
		}
		if rapid.IntRange(0, 9).Draw(t, "kindless") < 9 {
			r.Kinds = some(kindNames...).Draw(t, "kinds")
		}
		return cleanupv1.Filter{Resources: r}
	}), 1, 3)
	return rapid.Custom(func(t *rapid.T) *cleanupv1.Match {
		if rapid.Bool().Draw(t, "all") {
			return &cleanupv1.Match{All: filters.Draw(t, "filters")}
		}
		return &cleanupv1.Match{Any: filters.Draw(t, "filters")}
	})
}

func TestTheMatcherAgreesWithANaiveReference(t *testing.T) {
	t.Parallel()
	w := populate(t)
	served, err := kinds.NewCatalog(memory.NewMemCacheClient(discovery.NewDiscoveryClientForConfigOrDie(sb.Config))).Snapshot(t.Context())
	require.NoError(t, err)
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		require.NoError(t, seed.Set("1"))
	}

	selectedSome := 0
	rapid.Check(t, func(rt *rapid.T) {
		policy := &cleanupv1.CleanupPolicy{Spec: cleanupv1.CleanupPolicySpec{OlderThan: "1s"}}
		kindNames := []string{"ConfigMap", "Secret", "Namespace", "ClusterRole"}
		if policy.Namespace = sometimes(rt, rapid.SampledFrom([]string{w.prefix + "-0", w.prefix + "-1"})); policy.Namespace != "" {
			kindNames = kindNames[:2]
		}
		policy.Spec.Match, policy.Spec.Exclude = *w.match(kindNames).Draw(rt, "match"), sometimes(rt, w.match(kindNames))
		policy.Spec.Conditions = sometimes(rt, rapid.Just([]cleanupv1.Condition{{Name: "whole", Expression: "!has(object.absent)"}}))
		matcher, faults := match.Compile(policy, served)
		if len(faults) > 0 {
			rt.Skip("admission would refuse it")
		}

		found, err := matcher.Scan(t.Context(), &match.Cluster{Reader: sb.Client, Protected: w.protected}, time.Now().Add(time.Hour))
		require.NoError(rt, err)
		require.Empty(rt, found.Unread)
		var selected []string
		for _, s := range found.Selected {
			if ref := shared.RefTo(s.Object).String(); strings.Contains(ref, w.prefix+"-") {
				selected = append(selected, ref)
			}
		}
		require.ElementsMatch(rt, w.reference(policy), selected)
		selectedSome += min(len(selected), 1)
	})
	assert.Greater(t, selectedSome, 25, "most policies must not be empty")
}
