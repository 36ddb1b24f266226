// Package metrics defines Tenure's Prometheus metrics. No label holds a name that users choose, so the
// number of series is bounded.
package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

var (
	factory = promauto.With(metrics.Registry)
	seconds = []float64{0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300}
)

var (
	// Deletions counts the objects that passed the deletion gate.
	Deletions = factory.NewCounterVec(prometheus.CounterOpts{
		Name: "tenure_deletions_total",
		Help: "Objects deleted, by cause.",
	}, []string{"cause"})

	// DeletionFailures counts the deletions that the API server refused or did not answer.
	DeletionFailures = factory.NewCounterVec(prometheus.CounterOpts{
		Name: "tenure_deletion_failures_total",
		Help: "Deletions that failed, by cause.",
	}, []string{"cause"})

	// DriftRepairs counts the objects that were put back after an edit or a deletion.
	DriftRepairs = factory.NewCounterVec(prometheus.CounterOpts{
		Name: "tenure_drift_repairs_total",
		Help: "Objects restored after someone edited or deleted them, by the kind of their owner.",
	}, []string{"kind"})

	// SyncDuration times the passes of tracks and distributions that wrote something.
	SyncDuration = factory.NewHistogramVec(prometheus.HistogramOpts{
		Name:    "tenure_sync_duration_seconds",
		Help:    "Time taken by a sync that changed the cluster, by the kind of its owner.",
		Buckets: seconds,
	}, []string{"kind"})

	// Lateness measures how long after their due time scheduled runs and TTL deletions start.
	Lateness = factory.NewHistogramVec(prometheus.HistogramOpts{
		Name:    "tenure_lateness_seconds",
		Help:    "Time from when a cleanup run or a TTL was due until it was acted on, by cause.",
		Buckets: seconds,
	}, []string{"cause"})
)
