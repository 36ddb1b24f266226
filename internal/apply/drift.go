package apply

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	k8sjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/objects"
)

// inSync reports whether the owner's object is as its manifest declares, by the cheapest evidence there is.
func (j *job) inSync(ctx context.Context, ignored []Path) (bool, error) {
	if !digestMatches(j.live, j.manifest, ignored) {
		return false, nil
	}
	fields := appliedFields(j.live)
	known := j.ledger.get(j.manifest.Ref())
	remembered := known.applied(j.manifest) && known.uid == j.live.UID
	switch {
	case len(fields) == 0:
		// Its managed fields were wiped, or its API server keeps none.
		return remembered && known.version == j.live.ResourceVersion, nil
	case remembered && bytes.Equal(fields, known.fields) && known.digest == digestIgnoring(j.manifest, ignored):
		return true, nil
	}
	if j.covered(fields, ignored) {
		return true, nil
	}
	if remembered && len(ignored) == 0 {
		return false, nil
	}

	// Only the API server knows which fields it would record for this manifest.
	body, err := j.bodyLeavingAlone(ctx, ignored)
	if err != nil {
		return false, err
	}
	tried, err := j.send(ctx, body, j.live.Annotations[shared.DigestAnnotation], true)
	if refusedAsImmutable(err) {
		return false, nil
	}
	return err == nil && bytes.Equal(fields, appliedFields(tried)), err
}

// digestMatches reports whether this manifest is the one last applied, with no field left out that now counts.
func digestMatches(live *objects.Metadata, m *Manifest, ignored []Path) bool {
	stored := live.Annotations[shared.DigestAnnotation]
	return stored == m.digest || stored == digestIgnoring(m, ignored)
}

// digestIgnoring is the digest to store after an apply that left some fields alone.
func digestIgnoring(m *Manifest, ignored []Path) string {
	if len(ignored) == 0 {
		return m.digest
	}
	return m.digest + "-" + digestOf(fmt.Appendf(nil, "%q", ignored))[:8]
}

// fieldTree is a set of managed fields in its stored form.
type fieldTree map[string]fieldTree

// covered reports whether Tenure certainly still holds every field of the manifest.
func (j *job) covered(stored []byte, ignored []Path) bool {
	var tree fieldTree
	if json.Unmarshal(stored, &tree) != nil {
		return false
	}
	body := j.manifest.Body().Object
	for _, path := range slices.Concat(ignored, unrecorded) {
		path.remove(body)
	}
	// Labels and annotations are recorded key by key, and an empty map of them not at all.
	for _, field := range []string{"labels", "annotations"} {
		if marks, _, _ := unstructured.NestedMap(body, "metadata", field); len(marks) == 0 {
			Path{"metadata", field}.remove(body)
		}
	}
	return tree.covers(body, isBuiltIn(j.manifest.GVK))
}

// isBuiltIn reports whether Kubernetes itself defines a kind. The plugin adds Tenure's kinds to client-go's scheme.
func isBuiltIn(kind schema.GroupVersionKind) bool {
	return scheme.Scheme.Recognizes(kind) && !strings.HasSuffix(kind.Group, ".tenure.dev")
}

// unrecorded lists the parts of a manifest that are never among managed fields.
var unrecorded = []Path{{"apiVersion"}, {"kind"}, {"status"}, {"metadata", "name"}, {"metadata", "namespace"}}

// covers reports whether the tree holds all of value. A leaf that stands for a whole map means an atomic map,
// but in a kind with no fixed schema it can also mean one that has lost all of its keys.
func (t fieldTree) covers(value any, builtIn bool) bool {
	switch value := value.(type) {
	case map[string]any:
		if len(t) == 0 {
			return builtIn || len(value) == 0
		}
		for key, child := range value {
			if subtree, held := t["f:"+key]; !held || !subtree.covers(child, builtIn) {
				return false
			}
		}
	case []any:
		return len(t) == 0 || t.coversItems(value, builtIn)
	}
	return true
}

func (t fieldTree) coversItems(items []any, builtIn bool) bool {
	type member struct {
		identity any
		fields   fieldTree
	}
	var members []member
	for key, fields := range t {
		if prefix, encoded, _ := strings.Cut(key, ":"); prefix == "k" || prefix == "v" {
			found := member{fields: fields}
			if k8sjson.Unmarshal([]byte(encoded), &found.identity) != nil {
				return false
			}
			members = append(members, found)
		}
	}
	for _, item := range items {
		at := slices.IndexFunc(members, func(m member) bool { return m.fields.identifies(m.identity, item) && m.fields.covers(item, builtIn) })
		if at < 0 {
			return false
		}
		members = slices.Delete(members, at, at+1)
	}
	return true
}

// identifies reports whether a list member's key is item's. A key field that item lacks was defaulted,
// and so is not among the member's fields.
func (t fieldTree) identifies(identity, item any) bool {
	key, keyed := identity.(map[string]any)
	fields, isMap := item.(map[string]any)
	if !keyed || !isMap {
		return reflect.DeepEqual(identity, item)
	}
	for name, value := range key {
		_, held := t["f:"+name]
		if declared, present := fields[name]; present != held || present && !reflect.DeepEqual(declared, value) {
			return false
		}
	}
	return true
}
