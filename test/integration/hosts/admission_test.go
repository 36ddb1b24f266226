package hosts

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/test/sandbox"
)

func templateYAML(spec string) string {
	return "{apiVersion: installer.tenure.dev/v1alpha1, kind: K8sInstallerConfigTemplate, metadata: {name: workers}, spec: {template: {spec: " + spec + "}}}"
}

func TestBadSpecsAreRefusedWithPathCauseAndHint(t *testing.T) {
	t.Parallel()
	namespace := sb.Namespace(t)
	for spec, want := range map[string]string{
		`{host: {osImage: Debian 12, architecture: amd64}}`: "spec.kubernetesVersion: Required value: a host needs the release to install, such as v1.34.3",
		`{bundleRepo: "quay.io/$(id)"}`:                     `spec.bundleRepo: Invalid value: "quay.io/$(id)": is not the start of an image's name; give it`,
		`{mirror: "https://a/{{.X}}"}`:                      "spec.mirror: Invalid value",
		`{proxy: {httpProxy: "http://me:pass@proxy"}}`:      "spec.proxy.httpProxy: Forbidden: may hold no credential",
	} {
		_, err := sb.TryApply(t, namespace, configYAML(spec))
		require.ErrorContains(t, err, want)
		_, err = sb.TryApply(t, namespace, templateYAML(spec))
		require.ErrorContains(t, err, "spec.template."+want)
	}
}

func TestAnUnknownSystemGetsAWarning(t *testing.T) {
	t.Parallel()
	out, err := sb.TryKubectl(t, configYAML("{kubernetesVersion: v1.34.3, host: {osImage: Plan 9, architecture: amd64}}")+"\n",
		"create", "--dry-run=server", "--namespace", sb.Namespace(t), "--filename", "-")
	require.NoError(t, err, out)
	assert.Contains(t, out, `Warning: spec.host: there are no scripts for the system "Plan 9"`)
}

func TestATemplateIsDefaultedAndClusterctlFindsBothKinds(t *testing.T) {
	t.Parallel()
	stored := sb.Apply(t, sb.Namespace(t), templateYAML("{bundleRepo: quay.io/platform9}"))[0]
	assert.Equal(t, "k8s", sandbox.As[v1alpha1.K8sInstallerConfigTemplate](t, stored).Spec.Template.Spec.BundleType)

	found := sb.Kubectl(t, "get", "crds", "--selector", "clusterctl.cluster.x-k8s.io", "--output", "name")
	assert.Contains(t, found, "/k8sinstallerconfigs.installer.tenure.dev")
	assert.Contains(t, found, "/k8sinstallerconfigtemplates.installer.tenure.dev")
}

func TestAnAuthorMustBeAllowedToCreateSecrets(t *testing.T) {
	t.Parallel()
	namespace := sb.Namespace(t)
	author := sb.User(t, namespace, sandbox.Rule("create,patch,get,delete", "installer.tenure.dev", "k8sinstallerconfigs"))
	_, err := author.TryApply(t, namespace, configYAML("{}"))
	require.ErrorContains(t, err, `"create" on secrets`)

	author.Grant(t, namespace, sandbox.Rule("create", "", "secrets"))
	sandbox.Until(t, "the config is admitted", func() error {
		_, err := author.TryApply(t, namespace, configYAML("{}"))
		return err
	})
}
