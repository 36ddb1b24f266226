package match

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/once"
)

// Cluster is what one account can see. It reads each namespace once, so it must not outlast a run.
type Cluster struct {
	// Reader has the account's rights.
	Reader client.Reader
	// Protected reports whether a namespace is only entered by a policy that spells out its name.
	Protected func(namespace string) bool
	// Guide, if set, lists the namespaces to try when the account can list neither them nor a kind across them.
	Guide client.Reader

	mu     sync.Mutex
	listed bool
	// labels has an entry for every namespace, if they were listed and that was allowed.
	labels map[string]map[string]string

	read once.Map[string, *unstructured.Unstructured]
}

// listNamespaces returns the labels of all namespaces by name, or nil if they cannot be listed. Whatever then
// needs a namespace asks for that one, and reports the failure.
func (c *Cluster) listNamespaces(ctx context.Context) map[string]map[string]string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.listed {
		return c.labels
	}
	c.listed = true
	labels := map[string]map[string]string{}
	for namespace, err := range objects.ListMetadata(ctx, c.Reader, kinds.Namespace) {
		if err != nil {
			return nil
		}
		labels[namespace.Name] = namespace.Labels
	}
	c.labels = labels
	return labels
}

func (c *Cluster) namespaceLabels(ctx context.Context, obj client.Object) (map[string]string, error) {
	if obj.GetNamespace() == "" {
		return obj.GetLabels(), nil // Only a Namespace gets this far.
	}
	c.mu.Lock()
	labels, known := c.labels[obj.GetNamespace()]
	c.mu.Unlock()
	if known {
		return labels, nil
	}
	namespace, err := c.namespace(ctx, obj.GetNamespace())
	if err != nil {
		return nil, err
	}
	return namespace.GetLabels(), nil
}

func (c *Cluster) namespace(ctx context.Context, name string) (*unstructured.Unstructured, error) {
	return c.read.Get(name, func() (*unstructured.Unstructured, error) {
		namespace, err := objects.Get(ctx, c.Reader, objects.Named(kinds.Namespace, "", name))
		if err != nil {
			return nil, fmt.Errorf("reading its namespace: %w", err)
		}
		namespace.SetManagedFields(nil)
		return namespace, nil
	})
}

// candidates returns the namespaces that the guide knows. With none, the list across the cluster is reported as
// forbidden.
func (c *Cluster) candidates(ctx context.Context) []string {
	if c.Guide == nil {
		return nil
	}
	return slices.Collect(maps.Keys((&Cluster{Reader: c.Guide}).listNamespaces(ctx)))
}
