// Package objects reads objects of any kind, as metadata alone wherever that is enough.
package objects

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"maps"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Each page costs the API server's cache a walk over all that is left, so the pages of a long list grow.
const firstPage, largestPage = 500, 5000

// Metadata is an object without its body. Those from this package always know their kind.
type Metadata = metav1.PartialObjectMetadata

// Named returns the metadata that addresses one object.
func Named(gvk schema.GroupVersionKind, namespace, name string) *Metadata {
	obj := &Metadata{Namespace: namespace, Name: name}
	obj.SetGroupVersionKind(gvk)
	return obj
}

// GetMetadata reads the present metadata of the object that obj addresses.
func GetMetadata(ctx context.Context, reader client.Reader, obj *Metadata) (*Metadata, error) {
	live := Named(obj.GroupVersionKind(), obj.Namespace, obj.Name)
	return live, reader.Get(ctx, client.ObjectKeyFromObject(obj), live)
}

// Get reads the whole of the object that obj addresses.
func Get(ctx context.Context, reader client.Reader, obj *Metadata) (*unstructured.Unstructured, error) {
	live := &unstructured.Unstructured{}
	live.SetGroupVersionKind(obj.GroupVersionKind())
	return live, reader.Get(ctx, client.ObjectKeyFromObject(obj), live)
}

// Slim returns obj's metadata without its bulky parts: managed fields and kubectl's copy of the manifest.
// The result keeps neither obj's body nor the page that it came in alive.
func Slim(obj client.Object) *Metadata {
	slim := Named(obj.GetObjectKind().GroupVersionKind(), obj.GetNamespace(), obj.GetName())
	slim.UID = obj.GetUID()
	slim.ResourceVersion = obj.GetResourceVersion()
	slim.Generation = obj.GetGeneration()
	slim.CreationTimestamp = obj.GetCreationTimestamp()
	slim.DeletionTimestamp = obj.GetDeletionTimestamp()
	slim.OwnerReferences = obj.GetOwnerReferences()
	slim.Finalizers = obj.GetFinalizers()
	slim.Labels = obj.GetLabels()
	slim.Annotations = obj.GetAnnotations()
	if _, bulky := slim.Annotations[corev1.LastAppliedConfigAnnotation]; bulky {
		slim.Annotations = maps.Clone(slim.Annotations)
		delete(slim.Annotations, corev1.LastAppliedConfigAnnotation)
	}
	return slim
}

// ListMetadata yields the metadata of a kind's objects, holding one page at a time. An error ends the list.
func ListMetadata(ctx context.Context, reader client.Reader, gvk schema.GroupVersionKind, opts ...client.ListOption) iter.Seq2[*Metadata, error] {
	return paged[Metadata](ctx, reader, gvk, opts, func() (client.ObjectList, *[]Metadata) {
		page := &metav1.PartialObjectMetadataList{}
		return page, &page.Items
	})
}

// List yields a kind's whole objects, holding one page at a time: give a client.Limit. An error ends the list.
func List(ctx context.Context, reader client.Reader, gvk schema.GroupVersionKind, opts ...client.ListOption) iter.Seq2[*unstructured.Unstructured, error] {
	return paged[unstructured.Unstructured](ctx, reader, gvk, opts, func() (client.ObjectList, *[]unstructured.Unstructured) {
		page := &unstructured.UnstructuredList{}
		return page, &page.Items
	})
}

// Probe asks for one item of a list, which is enough to learn that reader may list the kind in the namespace. It
// returns the version of the list.
func Probe(ctx context.Context, reader client.Reader, gvk schema.GroupVersionKind, namespace string) (string, error) {
	page := &metav1.PartialObjectMetadataList{}
	page.SetGroupVersionKind(gvk.GroupVersion().WithKind(gvk.Kind + "List"))
	err := reader.List(ctx, page, client.InNamespace(namespace), client.Limit(1))
	return page.ResourceVersion, err
}

type pointerTo[T any] interface {
	*T
	client.Object
}

func paged[T any, P pointerTo[T]](ctx context.Context, reader client.Reader, gvk schema.GroupVersionKind,
	opts []client.ListOption, newPage func() (client.ObjectList, *[]T),
) iter.Seq2[P, error] {
	return func(yield func(P, error) bool) {
		options := new(client.ListOptions).ApplyOptions(opts)
		fixed, seen := options.Limit, 0
		for {
			options.Limit = cmp.Or(fixed, int64(min(max(seen/2, firstPage), largestPage)))
			page, items := newPage()
			page.GetObjectKind().SetGroupVersionKind(gvk.GroupVersion().WithKind(gvk.Kind + "List"))
			err := reader.List(ctx, page, options)
			if token := resumeToken(err); token != "" && token != options.Continue {
				options.Continue = token
				continue
			}
			if err != nil {
				yield(nil, err)
				return
			}
			seen += len(*items)
			for i := range *items {
				item := P(&(*items)[i])
				item.GetObjectKind().SetGroupVersionKind(gvk)
				if !yield(item, nil) {
					return
				}
			}
			if options.Continue = page.GetContinue(); options.Continue == "" {
				return
			}
		}
	}
}

// resumeToken returns the token with which the server offers to go on after a list's snapshot has expired.
// The rest then comes from a newer snapshot, which is sound because every object is judged by its own version.
func resumeToken(err error) string {
	if failure, ok := errors.AsType[*apierrors.StatusError](err); ok && apierrors.IsResourceExpired(err) {
		return failure.ErrStatus.Continue
	}
	return ""
}
