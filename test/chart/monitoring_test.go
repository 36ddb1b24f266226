package chart

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

func TestMonitoringIsOptional(t *testing.T) {
	for key := range render(t) {
		assert.NotRegexp(t, "ServiceMonitor|PrometheusRule|tenure-metrics|tenure-dashboard", key)
	}
}

func TestMonitoringObjectsFitTogether(t *testing.T) {
	rendered := render(t, "--set=metrics.serviceMonitor.enabled=true,metrics.rules.enabled=true,metrics.dashboard.enabled=true",
		"--set=metrics.serviceMonitor.labels.release=prom,metrics.rules.labels.release=prom,namespaceOverride=ops")
	pod, service := rendered.deployment(t).Spec.Template, decode[corev1.Service](t, rendered["Service/tenure-metrics"])
	assert.Subset(t, pod.Labels, service.Spec.Selector)
	assert.Contains(t, pod.Spec.Containers[0].Ports, corev1.ContainerPort{Name: service.Spec.Ports[0].TargetPort.StrVal, ContainerPort: service.Spec.Ports[0].Port})

	var monitor struct {
		Spec struct{ Selector metav1.LabelSelector }
	}
	require.NoError(t, yaml.Unmarshal([]byte(rendered["ServiceMonitor/tenure"].MustString()), &monitor))
	require.NotEmpty(t, monitor.Spec.Selector.MatchLabels)
	assert.Subset(t, service.Labels, monitor.Spec.Selector.MatchLabels)
	assert.Equal(t, "ops", decode[rbacv1.ClusterRoleBinding](t, rendered["ClusterRoleBinding/tenure-metrics"]).Subjects[0].Namespace)
	assert.Empty(t, decode[corev1.Secret](t, rendered["Secret/tenure-metrics"]).Data)
	for _, key := range []string{"ServiceMonitor/tenure", "PrometheusRule/tenure"} {
		assert.Subset(t, rendered[key].GetLabels(), map[string]string{"release": "prom", "tenure.dev/installation": "true"})
		assert.Equal(t, "ops", rendered[key].GetNamespace())
	}

	rules, err := os.ReadFile(chart + "/monitoring/rules.yaml")
	require.NoError(t, err)
	assert.YAMLEq(t, string(rules), rendered["PrometheusRule/tenure"].Field("spec").Value.MustString())
	dashboard, err := os.ReadFile(chart + "/monitoring/dashboard.json")
	require.NoError(t, err)
	shipped := decode[corev1.ConfigMap](t, rendered["ConfigMap/tenure-dashboard"])
	assert.JSONEq(t, string(dashboard), shipped.Data["tenure.json"])
	assert.Equal(t, "1", shipped.Labels["grafana_dashboard"])
}
