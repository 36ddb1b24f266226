package apply

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/ownership"
)

// Strategy says how a changed manifest reaches an object that exists.
type Strategy string

const (
	// StrategyUpdate changes the object in place.
	StrategyUpdate Strategy = "update"
	// StrategyNever makes the object, and from then on leaves its body alone.
	StrategyNever Strategy = "never"
	// StrategyRecreate changes the object in place if it can, and otherwise deletes it and makes it again.
	StrategyRecreate Strategy = "recreate"
)

// Manifest is an object as it is declared. Copies are cheap, and share the body.
type Manifest struct {
	GVK schema.GroupVersionKind
	// Namespace may be set after parsing, and is ignored for a cluster-scoped kind.
	Namespace string
	Name      string
	// Strategy comes from the manifest's annotation. If it is empty, StrategyUpdate holds.
	Strategy Strategy
	// Ignore lists the fields that are set when the object is made, and left alone from then on.
	Ignore []Path
	// Autoscaled says that an autoscaler is declared for the object, although it may not exist yet.
	Autoscaled bool

	source      []byte
	digest      string
	collectable bool
	kept        bool
	hasReplicas bool
}

// Parse reads one object from JSON, which it keeps and which must not change afterwards.
func Parse(source []byte) (Manifest, error) {
	body := &unstructured.Unstructured{}
	if err := body.UnmarshalJSON(source); err != nil {
		// The library's message quotes the whole document, which may be a Secret.
		return Manifest{}, errors.New("it is not an object with an apiVersion and a kind")
	}
	m := Manifest{GVK: body.GroupVersionKind(), Namespace: body.GetNamespace(), Name: body.GetName(), source: source}
	declared := body.GetAnnotations()[shared.UpdateStrategyAnnotation]
	switch m.Strategy = Strategy(strings.ToLower(declared)); m.Strategy {
	case "", StrategyUpdate, StrategyNever, StrategyRecreate:
	default:
		return Manifest{}, fmt.Errorf("annotation %s is %q: use update, never or recreate", shared.UpdateStrategyAnnotation, declared)
	}

	Normalize(body)
	canonical, err := json.Marshal(body.Object)
	if err != nil {
		return Manifest{}, fmt.Errorf("encoding the object: %w", err)
	}
	m.digest = digestOf(canonical)
	m.collectable, m.kept = ownership.Collectable(body), ownership.KeptBy(body) != ""
	_, m.hasReplicas = replicasPath.in(body.Object)
	return m, nil
}

// Ref names the object.
func (m *Manifest) Ref() shared.ObjectRef {
	return shared.ObjectRef{Group: m.GVK.Group, Kind: m.GVK.Kind, Namespace: m.Namespace, Name: m.Name}
}

// Digest identifies the manifest's content, whatever its layout and its namespace.
func (m *Manifest) Digest() string { return m.digest }

// Body returns a new copy of the object, as it is applied but for the marks.
func (m *Manifest) Body() *unstructured.Unstructured {
	body := &unstructured.Unstructured{}
	_ = json.Unmarshal(m.source, &body.Object) // Parse has read it before.
	Normalize(body)
	body.SetNamespace(m.Namespace)
	return body
}

func (m *Manifest) address() *objects.Metadata {
	return objects.Named(m.GVK, m.Namespace, m.Name)
}

// Normalize removes what only a server or Tenure writes, so that an exported object is a valid manifest.
func Normalize(body *unstructured.Unstructured) {
	for _, field := range []string{"namespace", "uid", "resourceVersion", "generation", "selfLink", "managedFields",
		"creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds"} {
		unstructured.RemoveNestedField(body.Object, "metadata", field)
	}
	unstructured.RemoveNestedField(body.Object, "metadata", "labels", shared.OwnerLabel)
	for _, record := range []string{shared.OwnerAnnotation, shared.DigestAnnotation, shared.ExpiryAnnotation,
		shared.HandledRunAnnotation, shared.UsedApprovalAnnotation, shared.StartedAnnotation, corev1.LastAppliedConfigAnnotation} {
		unstructured.RemoveNestedField(body.Object, "metadata", "annotations", record)
	}
	// Such a reference names an owner that may be gone, and the garbage collector would then take the object.
	if refs := body.GetOwnerReferences(); slices.ContainsFunc(refs, refersToOwner) {
		if refs = withoutOwnerReferences(refs); len(refs) == 0 {
			refs = nil
		}
		body.SetOwnerReferences(refs)
	}

	switch kind := body.GroupVersionKind(); {
	case kind == kinds.Secret:
		foldStringData(body.Object)
	case kind.Group == rbacv1.GroupName && body.Object["aggregationRule"] != nil:
		delete(body.Object, "rules") // The control plane fills them in, and would be overruled.
	}
}

// foldStringData moves stringData into data. The server does the same, but records the fields under
// stringData, where neither an edit nor a removed key would be noticed.
func foldStringData(secret map[string]any) {
	plain, _ := secret["stringData"].(map[string]any)
	data, isMap := secret["data"].(map[string]any)
	if !isMap {
		if secret["data"] != nil {
			return
		}
		data = map[string]any{}
	}
	for key, value := range plain {
		if text, ok := value.(string); ok {
			data[key], secret["data"] = base64.StdEncoding.EncodeToString([]byte(text)), data
			delete(plain, key)
		}
	}
	if plain != nil && len(plain) == 0 {
		delete(secret, "stringData")
	}
}

func digestOf(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:16])
}
