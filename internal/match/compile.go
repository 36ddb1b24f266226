package match

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	cleanupv1 "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/lifetime"
)

const maxAnnotationGlob = 1024

// Compile prepares the selection of a policy, or says why it must be refused. Admission and execution both use
// it. Kinds that cannot be resolved do not fail it: they are left in Matcher.Unresolved.
func Compile(policy cleanupv1.Policy, served *kinds.Snapshot) (*Matcher, field.ErrorList) {
	spec, path := policy.PolicySpec(), field.NewPath("spec")
	c := &compiler{served: served, scope: policy.GetNamespace()}
	m := &Matcher{scope: c.scope}

	m.include = c.clauses(path.Child("match"), &spec.Match)
	if spec.Exclude != nil {
		m.exclude = c.clauses(path.Child("exclude"), spec.Exclude)
	}
	if spec.OlderThan != "" {
		var err error
		if m.olderThan, err = lifetime.ParseDuration(spec.OlderThan); err != nil {
			c.refuse(field.Invalid(path.Child("olderThan"), spec.OlderThan, err.Error()))
		}
	}
	m.conditions = c.conditions(path.Child("conditions"), spec.Conditions)

	narrowed := spec.OlderThan != "" || len(spec.Conditions) > 0
	for _, included := range m.include {
		c.checkIncluded(included, narrowed || included.narrows() || included.narrowedBy(m.exclude, c.scope))
	}
	if len(c.refused) > 0 {
		return nil, c.refused
	}
	m.Unresolved = c.unresolved
	return m, nil
}

type compiler struct {
	served *kinds.Snapshot
	scope  string

	refused, unresolved field.ErrorList
}

func (c *compiler) refuse(errs ...*field.Error) { c.refused = append(c.refused, errs...) }

// clauses gives "any" and "all" one form: alternatives, each of which is filters that must all pass.
func (c *compiler) clauses(path *field.Path, spec *cleanupv1.Match) []clause {
	switch {
	case len(spec.Any) > 0 && len(spec.All) > 0:
		c.refuse(field.Forbidden(path, "give either any or all, not both"))
	case len(spec.Any)+len(spec.All) == 0:
		c.refuse(field.Required(path, "it is empty: give a list of filters under any or all"))
	}

	var clauses []clause
	for i, entry := range spec.Any {
		clauses = append(clauses, clause{c.filter(path.Child("any").Index(i).Child("resources"), entry.Resources)})
	}
	var all clause
	for i, entry := range spec.All {
		all = append(all, c.filter(path.Child("all").Index(i).Child("resources"), entry.Resources))
	}
	if all != nil {
		clauses = append(clauses, all)
	}
	return clauses
}

func (c *compiler) checkIncluded(included clause, narrowed bool) {
	path := included[0].path
	switch {
	case !slices.ContainsFunc(included, func(f *filter) bool { return f.limitsKinds }):
		c.refuse(field.Required(path.Child("kinds"), "say which kinds to delete, such as [Pod]"))
	case !narrowed:
		c.refuse(field.Forbidden(path, "this would delete every object of these kinds: add names, namespaces, "+
			`annotations, a selector, olderThan or conditions, or say it on purpose with names: ["*"]`))
	}
	for _, f := range included {
		if c.scope != "" && !f.namespaces.admit(c.scope) {
			c.refuse(field.Invalid(f.path.Child("namespaces"), f.namespaces, fmt.Sprintf(
				"a CleanupPolicy reaches only its own namespace, %s: use a ClusterCleanupPolicy for others", c.scope)))
		}
	}
}

func (c *compiler) filter(path *field.Path, spec cleanupv1.Resources) *filter {
	f := &filter{
		path:              path,
		names:             c.globs(path.Child("names"), spec.Names, isName),
		namespaces:        c.globs(path.Child("namespaces"), spec.Namespaces, isNamespace),
		annotations:       c.annotations(path.Child("annotations"), spec.Annotations),
		selector:          c.selector(path.Child("selector"), spec.Selector),
		namespaceSelector: c.selector(path.Child("namespaceSelector"), spec.NamespaceSelector),
		limitsKinds:       len(spec.Kinds) > 0,
	}
	for i, text := range spec.Kinds {
		if kind, ok := c.kind(path.Child("kinds").Index(i), text); ok {
			f.kinds = append(f.kinds, kind)
		} else {
			f.kindsInDoubt = true
		}
	}
	if !f.limitsKinds && !f.narrows() {
		c.refuse(field.Required(path, "an empty filter takes in everything: say what it is for, or remove it"))
	}
	return f
}

func (c *compiler) kind(path *field.Path, text string) (kinds.Kind, bool) {
	spelt, ok := parseKind(text)
	if !ok {
		c.refuse(field.Invalid(path, text, "name one kind, with no glob, as in Pod, apps/v1/Deployment or jobs.batch"))
		return kinds.Kind{}, false
	}
	kind, err := spelt.resolve(path, text, c.served)
	if err == nil && c.scope != "" && !kind.Namespaced {
		err = field.Invalid(path, text, "this kind is cluster-scoped, and a CleanupPolicy reaches only its own namespace: use a ClusterCleanupPolicy")
	}
	if err != nil {
		c.unresolved = append(c.unresolved, err)
	}
	return kind, err == nil
}

// globs refuses what can match nothing. Under exclude, that would protect nothing.
func (c *compiler) globs(path *field.Path, texts []string, possible func(string) bool) globs {
	var list globs
	for i, text := range texts {
		if !possible(glob(text).example()) {
			c.refuse(field.Invalid(path.Index(i), text, "no name looks like this: give one name, or a glob with * and ?, in each entry"))
		}
		list = append(list, glob(text))
	}
	return list
}

// isName allows for the loose names of RBAC objects, but not for a regular expression or a joined list.
func isName(text string) bool {
	return text != "" && !strings.ContainsAny(text, "/%[]{}()^$|\\,! \t\r\n")
}

func isNamespace(text string) bool { return len(validation.IsDNS1123Label(text)) == 0 }

func (c *compiler) annotations(path *field.Path, spec map[string]string) pairs {
	wanted := pairs{}
	for _, key := range slices.Sorted(maps.Keys(spec)) {
		c.refuse(metavalidation.ValidateLabelName(strings.ToLower(glob(key).example()), path.Key(key))...)
		if len(spec[key]) > maxAnnotationGlob {
			c.refuse(field.TooLong(path.Key(key), "", maxAnnotationGlob))
		}
		wanted[glob(key)] = glob(spec[key])
	}
	return wanted
}
