package byoh

import (
	"context"
	"fmt"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/tools/cache"

	"github.com/tenure-operator/tenure/internal/kinds"
)

const (
	fillTimeout = 20 * time.Second
	linkIndex   = "links"
)

// row is all that is kept of an object, so that a large fleet takes little memory and a heartbeat wakes nothing.
type row[Facts comparable] struct {
	metav1.ObjectMeta

	facts Facts
}

// table follows one kind for as long as the cluster serves it.
type table[Facts comparable] struct {
	kind schema.GroupKind
	read func(*unstructured.Unstructured) Facts
	// links gives the names, in the object's namespace, by which linkedTo finds it.
	links func(Facts) []string
	// changed is told of an object's old facts and of its new ones.
	changed func(namespace, name string, facts Facts)

	mu       sync.RWMutex
	resource schema.GroupVersionResource
	informer cache.SharedIndexInformer
	stop     context.CancelFunc
}

// follow starts, moves or ends the watch. served is empty if the kind is not to be watched.
func (t *table[Facts]) follow(ctx context.Context, api dynamic.Interface, served kinds.Kind) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if served.Resource() == t.resource {
		return
	}
	if t.informer != nil {
		t.stop()
	}
	if t.resource, t.informer = served.Resource(), nil; t.resource.Empty() {
		return
	}
	informer := dynamicinformer.NewFilteredDynamicInformer(api, t.resource, metav1.NamespaceAll, 0, cache.Indexers{linkIndex: t.index}, nil).Informer()
	// Neither call can fail before the informer runs.
	_ = informer.SetTransform(t.trim)
	_, _ = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: t.tell, DeleteFunc: t.tell, UpdateFunc: t.tellIfChanged})
	ctx, t.stop = context.WithCancel(ctx)
	t.informer = informer
	go informer.RunWithContext(ctx)
}

func (t *table[Facts]) trim(item any) (any, error) {
	obj, whole := item.(*unstructured.Unstructured)
	if !whole {
		return item, nil
	}
	return &row[Facts]{metav1.ObjectMeta{Namespace: obj.GetNamespace(), Name: obj.GetName(), ResourceVersion: obj.GetResourceVersion()}, t.read(obj)}, nil
}

func (t *table[Facts]) index(item any) ([]string, error) {
	r := asRow[Facts](item)
	var keys []string
	for _, name := range t.links(r.facts) {
		keys = append(keys, r.Namespace+"/"+name)
	}
	return keys, nil
}

func (t *table[Facts]) tell(item any) {
	r := asRow[Facts](item)
	t.changed(r.Namespace, r.Name, r.facts)
}

func (t *table[Facts]) tellIfChanged(before, after any) {
	if asRow[Facts](before).facts != asRow[Facts](after).facts {
		t.tell(before)
		t.tell(after)
	}
}

// await returns once every object is known, so that absence can be trusted.
func (t *table[Facts]) await(ctx context.Context) error {
	informer := t.current()
	if informer == nil || informer.HasSynced() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, fillTimeout)
	defer cancel()
	if !cache.WaitForCacheSync(ctx.Done(), informer.HasSynced) {
		return fmt.Errorf("listing %s: %w", t.kind, context.Cause(ctx))
	}
	return nil
}

func (t *table[Facts]) get(namespace, name string) *Facts {
	if informer := t.current(); informer != nil {
		if item, found, _ := informer.GetStore().GetByKey(namespace + "/" + name); found {
			return new(asRow[Facts](item).facts)
		}
	}
	return nil
}

// linkedTo returns the objects, by name, whose links include this one.
func (t *table[Facts]) linkedTo(namespace, name string) map[string]Facts {
	found := map[string]Facts{}
	if informer := t.current(); informer != nil {
		items, _ := informer.GetIndexer().ByIndex(linkIndex, namespace+"/"+name) // The index exists.
		for _, item := range items {
			r := asRow[Facts](item)
			found[r.Name] = r.facts
		}
	}
	return found
}

func (t *table[Facts]) current() cache.SharedIndexInformer {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.informer
}

func asRow[Facts comparable](item any) *row[Facts] {
	if missed, ok := item.(cache.DeletedFinalStateUnknown); ok {
		item = missed.Obj
	}
	return item.(*row[Facts]) //nolint:forcetypeassert // Everything passes through trim.
}
