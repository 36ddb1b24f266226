package chart

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/tenure-operator/tenure/apis/shared"
)

func TestLintPasses(t *testing.T) {
	t.Parallel()
	_, err := run(t, "helm", "lint", "--strict", chart)
	assert.NoError(t, err)
}

func TestRenderingTwiceGivesTheSameBytes(t *testing.T) {
	t.Parallel()
	for _, values := range []string{"--set=replicas=2", "--set=groups.cleanup=false,groups.gittrack=false,certManager.enabled=true"} {
		first, err := template(t, values)
		require.NoError(t, err)
		second, err := template(t, values)
		require.NoError(t, err)
		assert.True(t, first == second, values) //nolint:testifylint // A failure would print megabytes.
	}
}

func TestTheChartAgreesWithConfig(t *testing.T) {
	t.Parallel()
	config := objects{}
	for _, base := range []string{"default", "uninstall"} {
		text, err := run(t, "kubectl", "kustomize", root+"/config/"+base)
		require.NoError(t, err)
		maps.Copy(config, parse(t, text))
	}
	delete(config, "Namespace/tenure-system")
	rendered := render(t)
	require.ElementsMatch(t, slices.Collect(maps.Keys(config)), slices.Collect(maps.Keys(rendered)))

	// The chart adds Helm's labels, and spells out flags that config/ leaves at their defaults.
	alike := func(want corev1.PodTemplateSpec, got *corev1.PodTemplateSpec) {
		assert.Subset(t, got.Labels, want.Labels)
		assert.Subset(t, got.Spec.Containers[0].Args, want.Spec.Containers[0].Args)
		got.Labels, got.Spec.Containers[0].Args = want.Labels, want.Spec.Containers[0].Args
	}
	for key, want := range config {
		switch got := rendered[key]; want.GetKind() {
		case "Deployment":
			want, got := config.deployment(t).Spec, rendered.deployment(t).Spec
			alike(want.Template, &got.Template)
			assert.Equal(t, want, got)
		case "Job":
			want, got := decode[batchv1.Job](t, want).Spec, decode[batchv1.Job](t, got).Spec
			alike(want.Template, &got.Template)
			assert.Equal(t, want, got)
		case "PodDisruptionBudget":
			assert.Equal(t, decode[policyv1.PodDisruptionBudget](t, want).Spec, decode[policyv1.PodDisruptionBudget](t, got).Spec)
		default:
			assert.JSONEq(t, body(t, want), body(t, got), key)
		}
	}
}

func body(t *testing.T, object *yaml.RNode) string {
	require.NoError(t, object.PipeE(yaml.Clear("metadata")))
	encoded, err := object.MarshalJSON()
	require.NoError(t, err)
	return string(encoded)
}

func TestOnlyCRDsAndPoliciesOutliveTheRelease(t *testing.T) {
	t.Parallel()
	for key, object := range render(t) {
		kept := strings.HasPrefix(key, "CustomResourceDefinition/") || strings.HasPrefix(key, "ValidatingAdmissionPolicy")
		assert.Equal(t, kept, object.GetAnnotations()["helm.sh/resource-policy"] == "keep", key)
	}
}

func TestEveryObjectIsSparedByTheDeletionGate(t *testing.T) {
	t.Parallel()
	rendered := render(t, "--set=certManager.enabled=true,groups.cleanup=false", `--set-string=podLabels.tenure\.dev/installation=false`)
	for key, object := range rendered {
		assert.Equal(t, "true", object.GetLabels()[shared.InstallationLabel], key)
	}
	assert.Equal(t, "true", rendered.deployment(t).Spec.Template.Labels[shared.InstallationLabel])
}

func TestNoFieldThatTheOperatorWritesIsRendered(t *testing.T) {
	t.Parallel()
	for key, object := range render(t) {
		assert.NotEqual(t, "Secret", object.GetKind())
		if strings.Contains(key, "WebhookConfiguration/") {
			assert.NotContains(t, object.MustString(), "caBundle")
		}
	}
}

func TestItWorksAsASubchart(t *testing.T) {
	t.Parallel()
	parent := t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(parent, "charts/tenure"), os.DirFS(chart)))
	require.NoError(t, os.WriteFile(filepath.Join(parent, "Chart.yaml"), []byte(`
{apiVersion: v2, name: platform, version: 1.0.0, dependencies: [{name: tenure, alias: ops, version: "*", condition: ops.enabled}]}`), 0o600))
	withValues := func(values string) (string, error) {
		return run(t, "helm", "template", "platform", parent, "--set=global.site=north,"+values)
	}

	text, err := withValues("ops.enabled=true,ops.replicas=3")
	require.NoError(t, err)
	assert.EqualValues(t, 3, *parse(t, text).deployment(t).Spec.Replicas)
	assert.Contains(t, parse(t, text), "CustomResourceDefinition/gittracks.gittrack.tenure.dev")

	text, err = withValues("ops.enabled=false")
	require.NoError(t, err)
	assert.Empty(t, strings.TrimSpace(text))

	_, err = withValues("ops.replicaCount=3")
	assert.ErrorContains(t, err, "replicaCount")
}
