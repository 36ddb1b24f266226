// Package match decides which objects a cleanup policy selects. It only reads.
package match

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/internal/kinds"
)

// Matcher is the compiled selection of one policy.
type Matcher struct {
	// Unresolved has an error for each kind that means no one kind today. Under match, such a kind selects
	// nothing. Under exclude, it stands for every kind.
	Unresolved field.ErrorList

	scope            string
	include, exclude []clause
	olderThan        time.Duration
	conditions       conditions
}

// NeedsBody reports whether Judge must be given whole objects, and not only their metadata.
func (m *Matcher) NeedsBody() bool { return m.conditions.readBody }

// Verdict is the judgement of one object.
type Verdict struct {
	// Selected is true if the policy takes the object.
	Selected bool
	// At is the first of the given times at which it does.
	At time.Time
	// Why says what keeps the object, if it passes spec.match and is still not selected.
	Why string
}

// Judge says whether the policy selects obj, as it now is, at any of the given times, which are in order.
// An error means that this cannot be known.
func (m *Matcher) Judge(ctx context.Context, cluster *Cluster, obj client.Object, times ...time.Time) (Verdict, error) {
	if m.scope != "" && obj.GetNamespace() != m.scope {
		return Verdict{}, nil
	}
	kind, namespace := obj.GetObjectKind().GroupVersionKind().GroupKind(), namespaceOf(obj)

	included, includeErr := cluster.passes(ctx, obj, m.include, func(c clause) bool {
		return c.hasKind(kind) && m.reaches(cluster, c, namespace)
	})
	if !included && includeErr == nil {
		return Verdict{}, nil
	}
	excluded, excludeErr := cluster.passes(ctx, obj, m.exclude, func(c clause) bool {
		return c.mayHaveKind(kind) && c.hasNamespace(namespace)
	})
	if excluded {
		return Verdict{Why: "it is excluded"}, nil
	}
	if m.olderThan > 0 {
		created := obj.GetCreationTimestamp()
		if created.IsZero() {
			return Verdict{}, errors.New("it has no creation time")
		}
		first, _ := slices.BinarySearchFunc(times, created.Add(m.olderThan), time.Time.Compare)
		times = times[first:]
	}
	if len(times) == 0 {
		return Verdict{Why: "it is not old enough"}, nil
	}
	if err := cmp.Or(includeErr, excludeErr); err != nil {
		return Verdict{}, err
	}
	return m.judgeConditions(ctx, cluster, obj, times)
}

func (m *Matcher) judgeConditions(ctx context.Context, cluster *Cluster, obj client.Object, times []time.Time) (Verdict, error) {
	if len(m.conditions.list) == 0 {
		return Verdict{Selected: true, At: times[0]}, nil
	}
	object, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj)
	if err != nil {
		return Verdict{}, err
	}
	var namespace map[string]any
	if m.conditions.readNamespace && obj.GetNamespace() != "" {
		read, err := cluster.namespace(ctx, obj.GetNamespace())
		if err != nil {
			return Verdict{}, err
		}
		namespace = read.Object
	}
	if !m.conditions.readNow {
		times = times[:1]
	}

	var unmet string
	for _, now := range times {
		if unmet, err = m.conditions.firstFalse(object, namespace, now); err != nil {
			return Verdict{}, err
		}
		if unmet == "" {
			return Verdict{Selected: true, At: now}, nil
		}
	}
	return Verdict{Why: fmt.Sprintf("condition %q is false", unmet)}, nil
}

// reaches reports whether an included clause looks into a namespace. A protected one must be spelt out, or be
// the policy's own.
func (m *Matcher) reaches(cluster *Cluster, c clause, namespace string) bool {
	return c.hasNamespace(namespace) &&
		(!cluster.Protected(namespace) || namespace == m.scope || c.spellsOutNamespace(namespace))
}

// passes reports whether obj passes any of the clauses that apply. The error is set only if that is in doubt.
func (c *Cluster) passes(ctx context.Context, obj client.Object, clauses []clause, applies func(clause) bool) (bool, error) {
	var doubt error
	for _, tests := range clauses {
		if !applies(tests) || !tests.hasMetadata(obj) {
			continue
		}
		if !tests.selectsNamespaces() {
			return true, nil
		}
		labels, err := c.namespaceLabels(ctx, obj)
		if err != nil {
			doubt = err
		} else if tests.hasNamespaceLabels(labels) {
			return true, nil
		}
	}
	return false, doubt
}

// namespaceOf counts a Namespace as being in itself.
func namespaceOf(obj client.Object) string {
	if obj.GetObjectKind().GroupVersionKind() == kinds.Namespace {
		return obj.GetName()
	}
	return obj.GetNamespace()
}
