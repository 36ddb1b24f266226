package hostscript

import (
	"cmp"
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/utils/ptr"

	"github.com/tenure-operator/tenure/apis/installer/v1alpha1"
)

// The releases that are installed unless spec.versions names others. crictl follows Kubernetes' minor version.
const (
	defaultContainerd = "v2.3.5"
	defaultRunc       = "v1.5.2"
	defaultCNIPlugins = "v1.9.1"
)

// tag gives a valid version as release files spell it: with a v, and with no build metadata.
func tag(text string) string {
	return "v" + version.MustParseSemantic(text).WithBuildMetadata("").String()
}

// releaseSettings says where the upstream release files are.
func releaseSettings(s *settings, spec *v1alpha1.K8sInstallerConfigSpec, sys system, arch architecture) {
	base := "https://"
	if spec.Mirror != "" {
		base = strings.TrimRight(spec.Mirror, "/") + "/"
	}
	github := func(project, release, file string) string {
		return base + "github.com/" + project + "/releases/download/" + release + "/" + file
	}
	chosen := ptr.Deref(spec.Versions, v1alpha1.ComponentVersions{})
	kubernetes := version.MustParseSemantic(spec.KubernetesVersion)
	containerd := tag(cmp.Or(chosen.Containerd, defaultContainerd))
	cni := tag(cmp.Or(chosen.CNIPlugins, defaultCNIPlugins))
	crictl := tag(cmp.Or(chosen.Crictl, fmt.Sprintf("v1.%d.0", kubernetes.Minor())))
	build := "containerd-"
	if sys.staticContainerd {
		build = "containerd-static-"
	}

	s.set("PROTOCOLS", protocols(base))
	s.set("KUBERNETES_URL", base+"dl.k8s.io/release/"+tag(spec.KubernetesVersion)+"/bin/linux/"+arch.name)
	s.set("CONTAINERD_URL", github("containerd/containerd", containerd, build+containerd[1:]+"-linux-"+arch.name+".tar.gz"))
	s.set("RUNC_URL", github("opencontainers/runc", tag(cmp.Or(chosen.Runc, defaultRunc)), "runc."+arch.name))
	s.set("CNI_URL", github("containernetworking/plugins", cni, "cni-plugins-linux-"+arch.name+"-"+cni+".tgz"))
	s.set("CRICTL_URL", github("kubernetes-sigs/cri-tools", crictl, "crictl-"+crictl+"-linux-"+arch.name+".tar.gz"))
	s.set("KUBELET_DEFAULTS", sys.family.kubeletDefaults)
}

// bundleSettings says where the BYOH bundle is. It reads bundleRepo as the start of an image's name.
func bundleSettings(s *settings, repo string, sys system, arch architecture) {
	host, name, _ := strings.Cut(strings.TrimRight(repo, "/")+"/byoh-bundle-"+sys.bundle+"_"+arch.bundle+"_k8s", "/")
	const dockerHub = "registry-1.docker.io"
	switch {
	case host == "docker.io" || host == "index.docker.io":
		host = dockerHub
	case !strings.ContainsAny(host, ".:") && host != "localhost":
		host, name = dockerHub, host+"/"+name
	}
	registry := &url.URL{Scheme: "https", Host: host}
	if isLoopback(registry) {
		registry.Scheme = "http"
	}
	s.set("PROTOCOLS", protocols(registry.String()))
	s.set("BUNDLE_REGISTRY", registry.String())
	s.set("BUNDLE_NAME", name)
}

// protocols lists what curl may speak, also after a redirect.
func protocols(address string) string {
	if strings.HasPrefix(strings.ToLower(address), "http://") {
		return "http,https"
	}
	return "https"
}

func isLoopback(address *url.URL) bool {
	ip, err := netip.ParseAddr(address.Hostname())
	return address.Hostname() == "localhost" || err == nil && ip.IsLoopback()
}

// proxyVariables gives each setting in both cases, since curl and apt read only the lower and others the upper.
func proxyVariables(proxy *v1alpha1.Proxy) []string {
	if proxy == nil || proxy.HTTPProxy == "" && proxy.HTTPSProxy == "" {
		return nil
	}
	var variables []string
	add := func(name, value string) {
		if value != "" {
			variables = append(variables, name+"="+value, strings.ToUpper(name)+"="+value)
		}
	}
	add("http_proxy", proxy.HTTPProxy)
	add("https_proxy", proxy.HTTPSProxy)
	add("no_proxy", strings.Join(append([]string{"localhost", "127.0.0.1", "::1"}, proxy.NoProxy...), ","))
	return variables
}

// hostsFile gives containerd's hosts.toml for one registry.
func hostsFile(endpoints []string) string {
	var lines []string
	for _, endpoint := range endpoints {
		lines = append(lines, fmt.Sprintf("[host.%q]", endpoint), `capabilities = ["pull", "resolve"]`)
		// containerd adds /v2 to an address, which is wrong for one that reaches below it, as Harbor's do.
		if strings.Contains(strings.TrimRight(endpoint, "/"), "/v2/") {
			lines = append(lines, "override_path = true")
		}
	}
	return strings.Join(lines, "\n")
}
