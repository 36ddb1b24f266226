package hostscript

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tenure-operator/tenure/apis/installer/v1alpha1"
)

func mirrors(registry string, endpoints ...string) spec {
	return spec{RegistryMirrors: []v1alpha1.RegistryMirror{{Registry: registry, Endpoints: endpoints}}}
}

func TestBadSpecsAreRefusedWithPathCauseAndHint(t *testing.T) {
	for _, c := range []struct {
		spec       spec
		path, hint string
	}{
		{spec{Host: &v1alpha1.Host{}}, "kubernetesVersion", "such as v1.34.3"},
		{spec{KubernetesVersion: "1.34"}, "kubernetesVersion", "all three numbers"},
		{spec{KubernetesVersion: "v1.23.5"}, "kubernetesVersion", "v1.26.0 or newer"},
		{spec{Versions: &v1alpha1.ComponentVersions{Containerd: "v1.6.9"}}, "versions.containerd", "v1.7.0 or newer"},
		{spec{BundleType: "k3s"}, "bundleType", `"k8s"`},
		{spec{BundleRepo: "https://quay.io/a"}, "bundleRepo", "no scheme"},
		{spec{BundleRepo: "quay.io/a:v1"}, "bundleRepo", "no tag"},
		{spec{BundleRepo: "me:hunter2@quay.io/a"}, "bundleRepo", "no credential"},
		{spec{BundleRepo: "quay.io/a", Mirror: "https://a"}, "mirror", "remove it or bundleRepo"},
		{spec{BundleRepo: "quay.io/a", Versions: &v1alpha1.ComponentVersions{Runc: "1.2.3"}}, "versions", "remove it or bundleRepo"},
		{spec{Mirror: "HTTP://files.example.com"}, "mirror", "use https://"},
		{spec{Mirror: "files.example.com"}, "mirror", "such as https://"},
		{spec{Mirror: "file:///srv"}, "mirror", "such as https://"},
		{spec{Mirror: "https://a/?token=hunter2"}, "mirror", "no credential"},
		{spec{Proxy: &v1alpha1.Proxy{HTTPSProxy: "http://me:hunter2@proxy"}}, "proxy.httpsProxy", "no credential"},
		{spec{Proxy: &v1alpha1.Proxy{NoProxy: []string{"a,b"}}}, "proxy.noProxy[0]", "one an entry"},
		{mirrors("../etc", "https://a"), "registryMirrors[0].registry", "such as docker.io"},
		{mirrors("docker.io", "https://a", "https://a"), "registryMirrors[0].endpoints[1]", "Duplicate"},
	} {
		errs := Validate(&c.spec, field.NewPath("spec"))
		require.Len(t, errs, 1, c.path)
		assert.Equal(t, "spec."+c.path, errs[0].Field)
		assert.ErrorContains(t, errs[0], c.hint)
		assert.NotContains(t, errs[0].Error(), "hunter2")
	}
}

func TestWhatUsersReallyBringIsAccepted(t *testing.T) {
	for _, s := range []spec{
		{},
		{BundleRepo: "projects.registry.vmware.com/cluster_api_provider_bringyourownhost", BundleType: "k8s", KubernetesVersion: "v1.23.5"},
		{Mirror: "http://127.0.0.1:8080"},
		{Mirror: "https://[fd00::1]:8443/artifactory/k8s_files/"},
		{Proxy: &v1alpha1.Proxy{HTTPProxy: "http://proxy:3128/", NoProxy: []string{".svc", "*.corp", "10.0.0.0/8", "fd00::/8"}}},
		mirrors("_default", "http://10.0.0.5:5000"),
		mirrors("registry.example.com:5000", "https://harbor.example.com/v2/cache"),
	} {
		assert.Empty(t, Validate(&s, field.NewPath("spec")))
	}
}

func TestQuotesSubstitutionsNewlinesAndTemplatesAreRefusedOrNeverReachAScript(t *testing.T) {
	clean := render(t, on("Debian 12", "amd64", spec{}))
	for _, text := range []string{`'`, `"`, "$(id)", "`id`", "$HOME", "\nid", "\rid", "{{", " a", ";id", `\`, "%n", "\x00"} {
		for _, s := range []spec{
			{KubernetesVersion: "v1.34.3-a" + text},
			{BundleRepo: "quay.io/a" + text},
			{BundleType: "k8s" + text},
			{Mirror: "https://a/" + text},
			{Versions: &v1alpha1.ComponentVersions{Containerd: "v2.0.0-a" + text}},
			{Versions: &v1alpha1.ComponentVersions{Runc: "v2.0.0-a" + text}},
			{Versions: &v1alpha1.ComponentVersions{CNIPlugins: "v2.0.0-a" + text}},
			{Versions: &v1alpha1.ComponentVersions{Crictl: "v2.0.0-a" + text}},
			{Proxy: &v1alpha1.Proxy{HTTPProxy: "http://a/" + text}},
			{Proxy: &v1alpha1.Proxy{HTTPSProxy: "http://a/" + text}},
			{Proxy: &v1alpha1.Proxy{NoProxy: []string{"a" + text}}},
			mirrors("a"+text, "https://a"),
			mirrors("a", "https://a/"+text),
		} {
			_, err := Render(on("Debian 12", "amd64", s))
			assert.Error(t, err, "%q in %+v", text, s)
		}
		assert.Equal(t, clean, render(t, on("Debian 12 "+text, "amd64", spec{})))
	}
}

func TestSettingsStayTextEvenWithoutValidation(t *testing.T) {
	for _, value := range []string{"", "[::1]:5000", `it's "$(id)"`, "a\nb", "`id` \\ *", "if", "~root", "}}"} {
		var s settings
		s.set("ONE", value)
		s.list("LIST", []string{value})
		s.table("TABLE", []entry{{key: "k" + value, value: value}})
		script, err := assemble("Test", &s)
		require.NoError(t, err)
		assert.Equal(t, value+value+"k"+value+value, evaluate(t, script, "$ONE${LIST[0]}${!TABLE[*]}${TABLE[*]}"))
	}
	var s settings
	s.set("ONE", "{{.Other}}")
	_, err := assemble("Test", &s)
	assert.ErrorContains(t, err, "as a template")
}
