package kinds

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/restmapper"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

const (
	// Discovery lags a change by an unknown time, so it is read at growing intervals after each one.
	firstRecheck = 100 * time.Millisecond
	lastRecheck  = 5 * time.Minute
	// troubledRecheck takes the place of lastRecheck while discovery fails or lacks a group.
	troubledRecheck = 5 * time.Second

	awaitTimeout = 10 * time.Second
)

// Catalog caches discovery.
type Catalog struct {
	// Defined reports whether a group has a CRD. If it is set, it must be before the first read.
	Defined func(group string) bool

	discovery discovery.CachedDiscoveryInterface
	mapper    *restmapper.DeferredDiscoveryRESTMapper
	current   atomic.Pointer[Snapshot]
	nudges    chan struct{}
	troubled  atomic.Bool

	mu          sync.Mutex
	subscribers []func(*Snapshot)
}

// NewCatalog returns a Catalog that reads through the given cache.
func NewCatalog(cached discovery.CachedDiscoveryInterface) *Catalog {
	return &Catalog{
		discovery: cached,
		mapper:    restmapper.NewDeferredDiscoveryRESTMapper(cached),
		nudges:    make(chan struct{}, 1),
	}
}

// Mapper returns a REST mapper that follows the catalog.
func (c *Catalog) Mapper() meta.RESTMapper { return c.mapper }

// Snapshot returns the latest snapshot, with no request once there is one.
func (c *Catalog) Snapshot(ctx context.Context) (*Snapshot, error) {
	if snapshot := c.current.Load(); snapshot != nil {
		return snapshot, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.read(ctx)
}

// Refresh asks the API server again.
func (c *Catalog) Refresh(ctx context.Context) (*Snapshot, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.mapper.ResetWithContext(ctx)
	return c.read(ctx)
}

func (c *Catalog) read(ctx context.Context) (*Snapshot, error) {
	groups, lists, err := discovery.ToDiscoveryInterfaceWithContext(c.discovery).ServerGroupsAndResourcesWithContext(ctx)
	failed, partial := discovery.GroupDiscoveryFailedErrorGroups(err)
	if err != nil && !partial {
		c.noteTrouble(true)
		return nil, fmt.Errorf("reading the kinds that the cluster serves: %w", err)
	}
	unavailable := c.unannounced(groups)
	c.noteTrouble(len(unavailable) > 0)
	for version := range failed {
		unavailable = append(unavailable, version.Group)
	}
	snapshot := NewSnapshot(groups, lists, unavailable)
	if previous := c.current.Load(); reflect.DeepEqual(previous, snapshot) {
		return previous, nil
	}
	c.current.Store(snapshot)
	for _, notify := range c.subscribers {
		notify(snapshot)
	}
	return snapshot, nil
}

// unannounced returns the groups that have left discovery while their CRDs stay. An API server that is starting
// answers without them, and their objects must not be taken for gone.
func (c *Catalog) unannounced(groups []*metav1.APIGroup) []string {
	previous := c.current.Load()
	if previous == nil || c.Defined == nil {
		return nil
	}
	lost := sets.New(previous.Unavailable...)
	for _, kind := range previous.All {
		lost.Insert(kind.Group)
	}
	for _, group := range groups {
		lost.Delete(group.Name)
	}
	return slices.DeleteFunc(sets.List(lost), func(group string) bool { return !c.Defined(group) })
}

// noteTrouble has discovery read again soon, since no watch tells when it is whole again.
func (c *Catalog) noteTrouble(troubled bool) {
	if was := c.troubled.Swap(troubled); troubled && !was {
		c.Nudge()
	}
}

// Await waits a few seconds for kinds whose CRDs were just applied, and returns what is served by then.
func (c *Catalog) Await(ctx context.Context, wanted []schema.GroupVersionKind) (*Snapshot, error) {
	unseen := wanted
	err := wait.PollUntilContextTimeout(ctx, firstRecheck/2, awaitTimeout, true, func(ctx context.Context) (bool, error) {
		for ; len(unseen) > 0; unseen = unseen[1:] {
			if !c.announced(ctx, unseen[0]) {
				return false, nil
			}
		}
		snapshot, err := c.Refresh(ctx)
		return err == nil && !slices.ContainsFunc(wanted, func(gvk schema.GroupVersionKind) bool {
			_, served := snapshot.Lookup(gvk)
			return !served
		}), nil
	})
	if err != nil {
		_, _ = c.Refresh(ctx) // Some of them may have come.
	}
	return c.Snapshot(ctx)
}

// announced asks about one group, which costs an API server that is busy with CRDs far less than all of discovery.
func (c *Catalog) announced(ctx context.Context, gvk schema.GroupVersionKind) bool {
	list, err := discovery.NewDiscoveryClient(c.discovery.RESTClient()).ServerResourcesForGroupVersionWithContext(ctx, gvk.GroupVersion().String())
	return err == nil && slices.ContainsFunc(list.APIResources, func(resource metav1.APIResource) bool { return resource.Kind == gvk.Kind })
}

// OnChange calls notify with every new snapshot. notify must be quick, and must not call the catalog.
func (c *Catalog) OnChange(notify func(*Snapshot)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.subscribers = append(c.subscribers, notify)
}

// Nudge tells a started catalog that a CRD or an APIService has changed.
func (c *Catalog) Nudge() {
	select {
	case c.nudges <- struct{}{}:
	default:
	}
}

// Start keeps the catalog fresh until ctx ends.
func (c *Catalog) Start(ctx context.Context) error {
	delay := lastRecheck
	timer := time.NewTimer(delay)
	defer timer.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-c.nudges:
			if delay == firstRecheck {
				continue
			}
			delay = firstRecheck
		case <-timer.C:
			if _, err := c.Refresh(ctx); err != nil && ctx.Err() == nil {
				log.FromContext(ctx).Error(err, "Discovery failed")
			}
			if delay = min(4*delay, lastRecheck); c.troubled.Load() {
				delay = min(delay, troubledRecheck)
			}
		}
		timer.Reset(delay)
	}
}
