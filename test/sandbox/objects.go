package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"
	sigsyaml "sigs.k8s.io/yaml"
)

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// Namespace makes a namespace named after the test. If the test fails, what the manager logged of it is shown.
// The namespace stays, since emptying one costs the API server more than most tests do.
func (s *Sandbox) Namespace(t testing.TB) string {
	t.Helper()
	words := notInName.ReplaceAllString(strings.ToLower(strings.TrimPrefix(t.Name(), "Test")), "")
	name := unique(fmt.Sprintf("t-%.24s", words))
	s.Create(t, &corev1.Namespace{Name: name})
	t.Cleanup(func() {
		if t.Failed() && s.Manager.current.Load() != nil {
			t.Logf("The manager logged of %s:\n%s", name, lastLines(s.Manager.Log(t, name)))
		}
	})
	return name
}

// Create creates the objects. Those of Tenure's kinds are deleted when the test ends, so that they stop working.
func (a *Actor) Create(t testing.TB, objects ...client.Object) {
	t.Helper()
	for _, object := range objects {
		require.NoError(t, a.Client.Create(t.Context(), object))
		a.sandbox.deleteAfter(t, object)
	}
}

// Get reads the object again, by its namespace and name.
func (a *Actor) Get(t testing.TB, object client.Object) {
	t.Helper()
	require.NoError(t, a.Client.Get(t.Context(), client.ObjectKeyFromObject(object), object))
}

// Patch sends a JSON merge patch, which may be written as YAML, and leaves the result in the object.
func (a *Actor) Patch(t testing.TB, object client.Object, patch string) {
	t.Helper()
	require.NoError(t, a.TryPatch(t, object, patch))
}

// TryPatch is Patch for a change that may be refused.
func (a *Actor) TryPatch(t testing.TB, object client.Object, patch string) error {
	t.Helper()
	data, err := sigsyaml.YAMLToJSON([]byte(patch))
	require.NoError(t, err)
	return a.Client.Patch(t.Context(), object, client.RawPatch(types.MergePatchType, data))
}

// Delete asks for the object's deletion. AwaitGone waits for it.
func (a *Actor) Delete(t testing.TB, object client.Object, options ...client.DeleteOption) {
	t.Helper()
	require.NoError(t, a.Client.Delete(t.Context(), object, options...))
}

// Apply applies YAML documents on the server, and returns what was stored. Namespaced objects that name no
// namespace go in the given one. As with Create, those of Tenure's kinds are deleted when the test ends.
func (a *Actor) Apply(t testing.TB, namespace, documents string) []*unstructured.Unstructured {
	t.Helper()
	objects, err := a.TryApply(t, namespace, documents)
	require.NoError(t, err)
	return objects
}

// TryApply is Apply for documents that may be refused. It stops at the first that is.
func (a *Actor) TryApply(t testing.TB, namespace, documents string) ([]*unstructured.Unstructured, error) {
	t.Helper()
	objects, err := decode(documents)
	require.NoError(t, err)
	err = a.applyAll(t.Context(), namespace, objects)
	for _, object := range objects {
		if object.GetUID() != "" {
			a.sandbox.deleteAfter(t, object)
		}
	}
	return objects, err
}

// As converts an object that Apply returned to its Go type.
func As[T any](t testing.TB, object *unstructured.Unstructured) *T {
	t.Helper()
	typed := new(T)
	require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, typed))
	return typed
}

func (a *Actor) applyAll(ctx context.Context, namespace string, objects []*unstructured.Unstructured) error {
	for _, object := range objects {
		namespaced, err := a.Client.IsObjectNamespaced(object)
		if err != nil {
			return err
		}
		if namespaced && object.GetNamespace() == "" {
			object.SetNamespace(namespace)
		}
		err = a.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("sandbox"), client.ForceOwnership)
		if err != nil {
			return fmt.Errorf("applying %s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	return nil
}

func (s *Sandbox) deleteAfter(t testing.TB, object client.Object) {
	t.Helper()
	kind, err := s.Client.GroupVersionKindFor(object)
	require.NoError(t, err)
	if !strings.HasSuffix(kind.Group, ".tenure.dev") {
		return
	}
	stored := &metav1.PartialObjectMetadata{Namespace: object.GetNamespace(), Name: object.GetName()}
	stored.SetGroupVersionKind(kind)
	t.Cleanup(func() {
		require.NoError(t, client.IgnoreNotFound(s.Client.Delete(context.WithoutCancel(t.Context()), stored)))
	})
}

func decode(documents string) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(documents))
	for {
		var object *unstructured.Unstructured
		if err := decoder.Decode(&object); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, err
		}
		if object != nil {
			objects = append(objects, object)
		}
	}
}
