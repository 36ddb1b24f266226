//go:build bench

package bench

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// inFlight is the bare client's bound, and the operator's default.
const inFlight = 64

// payload gives an object a body of 2 KiB.
var payload = strings.Repeat("0123456789abcdef", 128)

// times makes count objects.
func times(count int, object func(i int) client.Object) []client.Object {
	objects := make([]client.Object, count)
	for i := range objects {
		objects[i] = object(i)
	}
	return objects
}

func numbered(namespace string, i int, labels map[string]string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: fmt.Sprintf("item-%06d", i), Labels: labels}
}

func configMap(namespace string, i int, labels map[string]string) *corev1.ConfigMap {
	return &corev1.ConfigMap{
		APIVersion: "v1", Kind: "ConfigMap",
		ObjectMeta: numbered(namespace, i, labels),
		Data:       map[string]string{"payload": payload},
	}
}

func secret(namespace string, i int, labels map[string]string) *corev1.Secret {
	return &corev1.Secret{
		APIVersion: "v1", Kind: "Secret",
		ObjectMeta: numbered(namespace, i, labels),
		Data:       map[string][]byte{"payload": []byte(payload)},
	}
}

// Seed creates many objects, as the admin.
func (r *run) Seed(objects ...client.Object) {
	r.T.Helper()
	require.NoError(r.T, inParallel(objects, func(object client.Object) error {
		return r.Client.Create(r.T.Context(), object)
	}))
}

// inParallel works through the items, inFlight at a time. Each worker stops at its first error.
func inParallel[T any](items []T, do func(T) error) error {
	var taken atomic.Int64
	var workers sync.WaitGroup
	errs := make([]error, inFlight)
	for worker := range errs {
		workers.Go(func() {
			for errs[worker] == nil {
				i := int(taken.Add(1)) - 1
				if i >= len(items) {
					return
				}
				errs[worker] = do(items[i])
			}
		})
	}
	workers.Wait()
	return errors.Join(errs...)
}
