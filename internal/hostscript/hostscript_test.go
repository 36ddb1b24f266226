package hostscript

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tenure-operator/tenure/apis/installer/v1alpha1"
)

type spec = v1alpha1.K8sInstallerConfigSpec

func on(osImage, architecture string, s spec) *spec {
	s.Host = &v1alpha1.Host{OSImage: osImage, Architecture: architecture}
	if s.KubernetesVersion == "" {
		s.KubernetesVersion = "v1.34.3"
	}
	return &s
}

func render(t *testing.T, s *spec) Scripts {
	t.Helper()
	scripts, err := Render(s)
	require.NoError(t, err)
	return scripts
}

// evaluate asks bash what an expression is worth once a script's definitions are read. The script is not started.
func evaluate(t require.TestingT, script, expression string) string {
	definitions, found := strings.CutSuffix(script, "{ main; } </dev/null\n")
	require.True(t, found)
	out, err := exec.Command("bash", "-c", definitions+`printf %s "`+expression+`"`).CombinedOutput()
	require.NoError(t, err, string(out))
	return string(out)
}

func TestSystemsAreKnownByTheirPrettyNames(t *testing.T) {
	for prettyName, want := range map[string]string{
		"Ubuntu 20.04.6 LTS":                                 "Ubuntu 20.04",
		"Ubuntu 22.04 LTS":                                   "Ubuntu 22.04",
		" ubuntu 24.04.1 lts\r\n":                            "Ubuntu 24.04",
		`"Debian GNU/Linux 12 (bookworm)"`:                   "Debian 12",
		"Debian 13":                                          "Debian 13",
		"Red Hat Enterprise Linux 9.4 (Plow)":                "RHEL 9",
		"Rocky Linux 9.1 (Blue Onyx)":                        "Rocky Linux 9",
		"AlmaLinux 9.4 (Seafoam Ocelot)":                     "AlmaLinux 9",
		"Flatcar Container Linux by Kinvolk 3975.2.0 (Oklo)": "Flatcar",
	} {
		assert.Contains(t, render(t, on(prettyName, "amd64", spec{})).Install, "Installs Kubernetes on "+want+".")
	}
}

func TestAnUnsupportedHostIsNamedWithTheSupportedOnes(t *testing.T) {
	for want, s := range map[string]*spec{
		`"Plan 9"; the supported ones are Ubuntu 20.04, Ubuntu 22.04,`: on("Plan 9", "amd64", spec{}),
		`"Debian GNU/Linux 120"`:                          on("Debian GNU/Linux 120", "amd64", spec{}),
		`"Rocky Linux 8.9"`:                               on("Rocky Linux 8.9", "amd64", spec{}),
		`"s390x"; the supported ones are amd64 and arm64`: on("Debian 12", "s390x", spec{}),
		`"Flatcar" cannot install; remove bundleRepo`:     on("Flatcar", "amd64", spec{BundleRepo: "example.com/byoh"}),
	} {
		_, err := Render(s)
		require.ErrorAs(t, err, new(*UnsupportedError))
		assert.ErrorContains(t, err, want)
	}
}

func TestReleaseFilesComeFromUpstreamOrTheMirror(t *testing.T) {
	const addresses = "$PROTOCOLS $KUBERNETES_URL $CONTAINERD_URL $RUNC_URL $CNI_URL $CRICTL_URL"
	upstream := render(t, on("Ubuntu 24.04", "x86_64", spec{KubernetesVersion: "1.33.2+vendor.1"}))
	assert.Equal(t, []string{
		"https",
		"https://dl.k8s.io/release/v1.33.2/bin/linux/amd64",
		"https://github.com/containerd/containerd/releases/download/v2.3.5/containerd-2.3.5-linux-amd64.tar.gz",
		"https://github.com/opencontainers/runc/releases/download/v1.5.2/runc.amd64",
		"https://github.com/containernetworking/plugins/releases/download/v1.9.1/cni-plugins-linux-amd64-v1.9.1.tgz",
		"https://github.com/kubernetes-sigs/cri-tools/releases/download/v1.33.0/crictl-v1.33.0-linux-amd64.tar.gz",
	}, strings.Fields(evaluate(t, upstream.Install, addresses)))

	mirrored := render(t, on("Rocky Linux 9.1", "AArch64", spec{
		Mirror: "https://files.example.com/k8s/", Versions: &v1alpha1.ComponentVersions{Containerd: "1.7.28"},
	}))
	assert.Equal(t,
		"https://files.example.com/k8s/github.com/containerd/containerd/releases/download/v1.7.28/containerd-static-1.7.28-linux-arm64.tar.gz",
		evaluate(t, mirrored.Install, "$CONTAINERD_URL"))
}

func TestBundlesHaveTheNamesThatBYOHGivesThem(t *testing.T) {
	for want, s := range map[string]*spec{
		"https https://quay.io a/b/byoh-bundle-ubuntu_20.04.1_x86-64_k8s":          on("Ubuntu 20.04.6 LTS", "amd64", spec{BundleRepo: "quay.io/a/b"}),
		"https https://example.com:5000 byoh-bundle-ubuntu_24.04_arm64_k8s":        on("Ubuntu 24.04", "arm64", spec{BundleRepo: "example.com:5000/"}),
		"https https://registry-1.docker.io a/byoh-bundle-ubuntu_22.04_x86-64_k8s": on("Ubuntu 22.04", "amd64", spec{BundleRepo: "a"}),
		"https https://registry-1.docker.io a/byoh-bundle-debian_13_x86-64_k8s":    on("Debian 13", "amd64", spec{BundleRepo: "docker.io/a"}),
		"http,https http://127.0.0.1:5000 byoh-bundle-debian_12_x86-64_k8s":        on("Debian 12", "amd64", spec{BundleRepo: "127.0.0.1:5000"}),
	} {
		assert.Equal(t, want, evaluate(t, render(t, s).Install, "$PROTOCOLS $BUNDLE_REGISTRY $BUNDLE_NAME"))
	}
}

func TestTheKubernetesVersionDecidesWhatTheHostNeeds(t *testing.T) {
	for version, want := range map[string]string{
		"v1.31.9": "false conntrack=conntrack", "v1.34.3": "false modprobe=kmod", "v1.35.0-rc.1": "true modprobe=kmod",
	} {
		scripts := render(t, on("Debian 12", "amd64", spec{KubernetesVersion: version}))
		assert.Equal(t, want, evaluate(t, scripts.Install, "$NEEDS_CGROUP_V2 ${TOOLS[-1]}"))
	}
}

func TestTheDownloadPathIsLeftForTheAgentAndStaysText(t *testing.T) {
	scripts := render(t, on("Debian 12", "amd64", spec{}))
	for _, script := range []string{scripts.Install, scripts.Uninstall} {
		assert.Contains(t, script, "{{.BundleDownloadPath}}")
		assert.Equal(t, 1, strings.Count(script, "{{"))
		assert.Equal(t, "/var/cache/tenure-downloads", evaluate(t, script, "$DOWNLOADS"), "with no agent")

		const path = `/my "files"/it's $(false) {{.X}}`
		expanded, err := Expand(script, path)
		require.NoError(t, err)
		assert.Equal(t, path+"/tenure-downloads", evaluate(t, expanded, "$DOWNLOADS"))
	}
	for _, path := range []string{"", "downloads", "/a\nEND_OF_PATH"} {
		_, err := Expand(scripts.Install, path)
		assert.ErrorContains(t, err, "must be absolute")
	}
}

func TestUninstallDoesNotDependOnWhatWasInstalled(t *testing.T) {
	assert.Equal(t,
		render(t, on("Debian 12", "amd64", spec{})).Uninstall,
		render(t, on("Debian 12", "amd64", spec{KubernetesVersion: "v1.30.1", BundleRepo: "example.com"})).Uninstall)
}

func TestAScriptTooLongForTheAgentIsAnError(t *testing.T) {
	var s spec
	for i := range 32 {
		mirror := v1alpha1.RegistryMirror{Registry: fmt.Sprint("registry", i)}
		for j := range 8 {
			mirror.Endpoints = append(mirror.Endpoints, fmt.Sprintf("https://a/%0245d", j))
		}
		s.RegistryMirrors = append(s.RegistryMirrors, mirror)
	}
	render(t, on("Debian 12", "amd64", s))

	s.Proxy = &v1alpha1.Proxy{HTTPProxy: "http://a", NoProxy: strings.Fields(strings.Repeat(strings.Repeat("a", 255)+" ", 128))}
	_, err := Render(on("Debian 12", "amd64", s))
	assert.ErrorContains(t, err, "shorten proxy.noProxy")
}
