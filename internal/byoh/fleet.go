package byoh

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/tenure-operator/tenure/internal/kinds"
)

// Fleet watches BYOH's machines and hosts, and their Clusters, from the moment that their CRDs arrive.
type Fleet struct {
	api     dynamic.Interface
	catalog *kinds.Catalog
	started chan struct{}

	machines table[Machine]
	hosts    table[Host]
	clusters table[Cluster]

	mu     sync.Mutex
	served *kinds.Snapshot
}

// Listeners are told what to look at again. Each must be quick.
type Listeners struct {
	// Machine gets each machine whose Owner may have changed.
	Machine func(types.NamespacedName)
	// Secret gets each Secret for which HostNeeds may have changed.
	Secret func(types.NamespacedName)
}

// NewFleet returns a Fleet, which answers once it is started.
func NewFleet(api dynamic.Interface, catalog *kinds.Catalog, tell Listeners) *Fleet {
	f := &Fleet{api: api, catalog: catalog, started: make(chan struct{})}
	f.machines = table[Machine]{
		kind: MachineKind, read: readMachine,
		links:   func(m Machine) []string { return []string{m.Cluster} },
		changed: func(namespace, name string, _ Machine) { tell.Machine(key(namespace, name)) },
	}
	f.hosts = table[Host]{
		kind: HostKind, read: readHost,
		links: func(h Host) []string { return []string{h.Machine, h.UninstallationSecret} },
		changed: func(namespace, _ string, h Host) {
			if h.Machine != "" {
				tell.Machine(key(namespace, h.Machine))
				tell.Secret(key(namespace, UninstallationSecretName(h.Machine)))
			}
			if h.UninstallationSecret != "" {
				tell.Secret(key(namespace, h.UninstallationSecret))
			}
		},
	}
	f.clusters = table[Cluster]{
		kind: ClusterKind, read: readCluster,
		links: func(Cluster) []string { return nil },
		changed: func(namespace, name string, _ Cluster) {
			for machine := range f.machines.linkedTo(namespace, name) {
				tell.Machine(key(namespace, machine))
			}
		},
	}
	return f
}

// Start follows the cluster's kinds until ctx ends.
func (f *Fleet) Start(ctx context.Context) error {
	f.catalog.OnChange(func(served *kinds.Snapshot) { f.follow(ctx, served, true) })
	served, err := f.catalog.Snapshot(ctx)
	if err != nil {
		return err
	}
	f.follow(ctx, served, false)
	close(f.started)
	<-ctx.Done()
	return nil
}

func (f *Fleet) follow(ctx context.Context, served *kinds.Snapshot, newest bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.served != nil && !newest {
		return
	}
	f.served = served
	// Cluster API without BYOH is none of Tenure's business.
	machine, present := served.Preferred(MachineKind)
	along := func(gk schema.GroupKind) (kind kinds.Kind) {
		if present {
			kind, _ = served.Preferred(gk)
		}
		return kind
	}
	f.machines.follow(ctx, f.api, machine)
	f.hosts.follow(ctx, f.api, along(HostKind))
	f.clusters.follow(ctx, f.api, along(ClusterKind))
}

// await returns once what the Fleet lacks is known not to exist.
func (f *Fleet) await(ctx context.Context) error {
	select {
	case <-f.started:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	f.mu.Lock()
	silent := slices.Contains(f.served.Unavailable, MachineKind.Group)
	f.mu.Unlock()
	if silent {
		return fmt.Errorf("API group %s does not answer", MachineKind.Group)
	}
	return errors.Join(f.machines.await(ctx), f.hosts.await(ctx), f.clusters.await(ctx))
}

// Owner returns a machine with what surrounds it.
func (f *Fleet) Owner(ctx context.Context, namespace, machine string) (Owner, error) {
	if err := f.await(ctx); err != nil {
		return Owner{}, err
	}
	owner := Owner{Name: machine, Machine: f.machines.get(namespace, machine)}
	if owner.Machine != nil {
		owner.Cluster = f.clusters.get(namespace, owner.Machine.Cluster)
	}
	for _, host := range f.hosts.linkedTo(namespace, machine) {
		owner.Installed = owner.Installed || host.Machine == machine && host.Installed
	}
	return owner, nil
}

// HostNeeds reports whether a ByoHost may yet read a config's uninstallation Secret. A host that is still attached
// to the machine counts, because BYOH may have just named the Secret on it.
func (f *Fleet) HostNeeds(ctx context.Context, namespace, config string) (bool, error) {
	if err := f.await(ctx); err != nil {
		return false, err
	}
	return len(f.hosts.linkedTo(namespace, config)) > 0 || len(f.hosts.linkedTo(namespace, UninstallationSecretName(config))) > 0, nil
}

func key(namespace, name string) types.NamespacedName {
	return types.NamespacedName{Namespace: namespace, Name: name}
}
