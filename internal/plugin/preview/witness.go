package preview

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/apis/shared"
)

// witness keeps the API server's whole answer to each dry-run apply, of which the applier asks only for metadata.
type witness struct {
	client.Client

	answers sync.Map
}

func (w *witness) Patch(ctx context.Context, obj client.Object, patch client.Patch, options ...client.PatchOption) error {
	answer := &unstructured.Unstructured{}
	answer.SetGroupVersionKind(obj.GetObjectKind().GroupVersionKind())
	answer.SetNamespace(obj.GetNamespace())
	answer.SetName(obj.GetName())
	data, err := patch.Data(obj)
	if err != nil {
		return err
	}
	if err := w.Client.Patch(ctx, answer, client.RawPatch(patch.Type(), data), options...); err != nil {
		return err
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(answer.Object, obj); err != nil {
		return err
	}
	answer.SetManagedFields(nil)
	w.answers.Store(shared.RefTo(answer), answer)
	return nil
}

// take returns an object as its last apply would leave it, or nil if there was none.
func (w *witness) take(ref shared.ObjectRef) *unstructured.Unstructured {
	stored, _ := w.answers.LoadAndDelete(ref)
	answer, _ := stored.(*unstructured.Unstructured)
	return answer
}
