package preview

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/pmezard/go-difflib/difflib"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/tenure-operator/tenure/internal/apply"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/objects"
)

const contextLines = 3

// diff compares an object with what it would become. A new one is shown as declared, without the server's defaults.
func (p *previewer) diff(ctx context.Context, m *apply.Manifest, action apply.Action) (string, error) {
	after := p.witness.take(m.Ref())
	switch {
	case action == apply.Created:
		return Diff(nil, m.Body())
	case action == apply.Recreated:
		after = m.Body()
	case after == nil: // Only its marks would change.
		return "", nil
	}
	before, err := objects.Get(ctx, p.actor, objects.Named(m.GVK, m.Namespace, m.Name))
	if err != nil {
		return "", err
	}
	return Diff(before, after)
}

// Diff returns the hunks of a unified diff, with no value of a Secret in them. before may be nil. It changes both.
func Diff(before, after *unstructured.Unstructured) (string, error) {
	if before == nil {
		before = &unstructured.Unstructured{}
	}
	tidy(before)
	tidy(after)
	if after.GroupVersionKind().GroupKind() == kinds.Secret.GroupKind() {
		mask(before.Object, after.Object)
	}
	from, badFrom := lines(before)
	to, badTo := lines(after)
	if err := cmp.Or(badFrom, badTo); err != nil {
		return "", err
	}
	return difflib.GetUnifiedDiffString(difflib.UnifiedDiff{A: from, B: to, Context: contextLines})
}

// tidy leaves what a manifest can declare. That drops kubectl's copy of a Secret, and the digest of one.
func tidy(obj *unstructured.Unstructured) {
	apply.Normalize(obj)
	delete(obj.Object, "status")
	for _, marks := range []string{"labels", "annotations"} {
		if values, _, _ := unstructured.NestedMap(obj.Object, "metadata", marks); len(values) == 0 {
			unstructured.RemoveNestedField(obj.Object, "metadata", marks)
		}
	}
}

// mask hides all of a Secret but its keys and labels. Annotations are hidden since tools keep whole copies there.
func mask(before, after map[string]any) {
	for field := range sets.KeySet(before).Union(sets.KeySet(after)) {
		switch field {
		case "apiVersion", "kind", "type", "immutable":
		case "metadata":
			from, _ := before[field].(map[string]any)
			to, _ := after[field].(map[string]any)
			maskField(from, to, "annotations")
		default:
			maskField(before, after, field)
		}
	}
}

func maskField(before, after map[string]any, field string) {
	from, wasMap := before[field].(map[string]any)
	to, isMap := after[field].(map[string]any)
	if wasMap != (before[field] != nil) || isMap != (after[field] != nil) {
		maskValue(before, after, field)
		return
	}
	for key := range sets.KeySet(from).Union(sets.KeySet(to)) {
		maskValue(from, to, key)
	}
}

// maskValue shows whether a value changes, and nothing else of it.
func maskValue(before, after map[string]any, key string) {
	from, was := before[key]
	to, is := after[key]
	masks := [2]string{"***", "***"}
	if was && is && !reflect.DeepEqual(from, to) {
		masks = [2]string{"*** (before)", "*** (after)"}
	}
	if was {
		before[key] = masks[0]
	}
	if is {
		after[key] = masks[1]
	}
}

func lines(obj *unstructured.Unstructured) ([]string, error) {
	if len(obj.Object) == 0 {
		return nil, nil
	}
	text, err := objects.ToYAML(obj.Object)
	return slices.Collect(strings.Lines(text)), err
}
