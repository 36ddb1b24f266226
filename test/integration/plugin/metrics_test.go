package plugin

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/tenure-operator/tenure/test/sandbox"
)

var (
	metricName = regexp.MustCompile(`\b(?:tenure|controller_runtime|workqueue|rest_client|process|leader_election)_[a-z_]+`)
	// A dashboard's JSON escapes the quotes.
	exactLabel = regexp.MustCompile(`\b(?:state|cause|kind)=\\?"\w+`)
)

// It is not parallel, so it comes first and sees a manager that has done no work.
func TestEveryMetricInTheRulesAndTheDashboardIsServed(t *testing.T) {
	sandbox.Eventually(t, func(c *assert.CollectT) {
		served := sb.Manager.Metrics(t)
		for _, file := range []string{"rules.yaml", "dashboard.json"} {
			text, err := os.ReadFile(filepath.Join(sb.Root, "charts/tenure/monitoring", file))
			require.NoError(c, err)
			require.NotEmpty(c, metricName.FindAll(text, -1))
			for _, name := range metricName.FindAllString(string(text), -1) {
				assert.True(c, strings.Contains(served, "\n"+name+"{") || strings.Contains(served, "\n"+name+" "), "%s uses %s", file, name)
			}
			for _, label := range exactLabel.FindAllString(string(text), -1) {
				assert.Contains(c, served, strings.ReplaceAll(label, `\`, "")+`"`, "%s uses %s", file, label)
			}
		}
	})
}

func TestMetricsFollowTheWork(t *testing.T) {
	s := newShop(t)
	becomes := func(least float64, name string, labels ...string) {
		t.Helper()
		sandbox.Eventually(t, func(c *assert.CollectT) { assert.GreaterOrEqual(c, sb.Manager.Metric(t, name, labels...), least, name) })
	}
	s.heldTrack(6)
	becomes(1, "tenure_resources", `kind="GitTrack"`, `state="Held"`)
	becomes(5, "tenure_held_objects", `kind="GitTrack"`)
	becomes(1, "tenure_sync_duration_seconds_count", `kind="GitTrack"`)
	assert.NotContains(t, sb.Manager.Metrics(t), s.namespace)

	standby := sb.Replica(t).Metrics(t)
	assert.NotContains(t, standby, "tenure_resources")
	assert.Contains(t, standby, `tenure_deletions_total{cause="prune"} 0`)

	s.tenure(0, "approve", "gittrack/shop", "--yes")
	becomes(5, "tenure_deletions_total", `cause="prune"`)
	becomes(1, "tenure_resources", `kind="GitTrack"`, `state="Ready"`)
	assert.Zero(t, sb.Manager.Metric(t, "tenure_held_objects"))

	s.Delete(t, &corev1.ConfigMap{Namespace: s.namespace, Name: "item-00"})
	becomes(1, "tenure_drift_repairs_total", `kind="GitTrack"`)

	sb.ServiceAccount(t, s.namespace, "reader", sandbox.Rule("list", "", "configmaps"))
	s.apply(configMap("brief", "tenure.dev/ttl: 1s", "1"), configMap("old", "role: scratch", "1"),
		strings.Replace(policy("powerless", "serviceAccountName: reader"), "240h", "1s", 1))
	becomes(1, "tenure_lateness_seconds_count", `cause="ttl"`)
	becomes(1, "tenure_lateness_seconds_count", `cause="cleanup"`)
	becomes(1, "tenure_deletion_failures_total", `cause="cleanup"`)
	becomes(1, "tenure_resources", `kind="CleanupPolicy"`, `state="Failed"`)
}
