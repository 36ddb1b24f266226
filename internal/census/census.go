// Package census serves the metrics that count Tenure's resources by their state.
package census

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/internal/metrics"
	"github.com/tenure-operator/tenure/internal/resources"
)

// listTimeout bounds a scrape's wait for a cache that is still being filled.
const listTimeout = 5 * time.Second

var (
	resourcesDesc = prometheus.NewDesc("tenure_resources",
		"Resources by kind and state. Only the leader reports them.", []string{"kind", "state"}, nil)
	heldDesc = prometheus.NewDesc("tenure_held_objects",
		"Objects whose deletion waits for approval, by the kind of the resource that holds them. Only the leader reports them.", []string{"kind"}, nil)
)

// Register starts every counter at zero, so that its first step shows as an increase, and has the leader count
// the resources of the groups that mgr serves.
func Register(mgr manager.Manager) error {
	served := slices.DeleteFunc(slices.Clone(resources.All), func(kind resources.Kind) bool { return !mgr.GetScheme().Recognizes(kind.GroupVersionKind) })
	startAtZero()
	return mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
		counter := &collector{cache: mgr.GetCache(), kinds: served}
		if err := ctrlmetrics.Registry.Register(counter); err != nil {
			return fmt.Errorf("registering the metrics of resources: %w", err)
		}
		<-ctx.Done()
		ctrlmetrics.Registry.Unregister(counter)
		return nil
	}))
}

func startAtZero() {
	for _, cause := range deletion.Causes {
		metrics.Deletions.WithLabelValues(string(cause))
		metrics.DeletionFailures.WithLabelValues(string(cause))
	}
	for _, cause := range []deletion.Cause{deletion.Cleanup, deletion.TTL} {
		metrics.Lateness.WithLabelValues(string(cause))
	}
	for _, kind := range []resources.Kind{resources.GitTrack, resources.ClusterGitTrack, resources.Distribution} {
		metrics.SyncDuration.WithLabelValues(kind.Kind)
		metrics.DriftRepairs.WithLabelValues(kind.Kind)
	}
	metrics.DriftRepairs.WithLabelValues(resources.InstallerConfig.Kind)
}

// collector counts at each scrape, so no series outlives what it describes.
type collector struct {
	cache client.Reader
	kinds []resources.Kind
}

func (*collector) Describe(descriptions chan<- *prometheus.Desc) {
	descriptions <- resourcesDesc
	descriptions <- heldDesc
}

func (c *collector) Collect(series chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), listTimeout)
	defer cancel()
	for _, kind := range c.kinds {
		all, err := kind.List(ctx, c.cache, client.UnsafeDisableDeepCopy)
		if err != nil {
			// Zero would be a lie, and an invalid metric would fail the whole scrape.
			log.Log.Error(err, "Counting resources failed", "kind", kind.Kind)
			continue
		}
		counts, held := map[resources.State]float64{}, 0.0
		for _, resource := range all {
			state := resources.StateOf(resource)
			if counts[state]++; state == resources.Held {
				held += float64(resources.ControlsOf(resource).Held.Count)
			}
		}
		for _, state := range resources.States {
			series <- prometheus.MustNewConstMetric(resourcesDesc, prometheus.GaugeValue, counts[state], kind.Kind, string(state))
		}
		if _, holds := resources.Find(resources.Holding, kind.GroupKind()); holds {
			series <- prometheus.MustNewConstMetric(heldDesc, prometheus.GaugeValue, held, kind.Kind)
		}
	}
}
