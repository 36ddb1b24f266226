//go:build e2e && linux

package hostscripts

import (
	"net/http"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tenure-operator/tenure/apis/installer/v1alpha1"
)

var fromMirror = v1alpha1.K8sInstallerConfigSpec{Mirror: mirrorURL}

func TestInstallTwiceUninstallAndInstallAgain(t *testing.T) {
	t.Parallel()
	for name, from := range map[string]*image{"Debian 12": debian12, "Debian 13": debian13} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := boot(t, from)
			scripts, before := h.scripts(fromMirror), h.state()

			h.run(scripts.Install)
			h.assertInstalled()
			h.run(scripts.Install)
			h.assertInstalled()

			h.run(scripts.Uninstall)
			h.assertState(before)
			assert.Contains(t, h.run(scripts.Uninstall), "nothing is installed")

			h.run(scripts.Install)
			h.assertInstalled()
		})
	}
}

func TestUninstallRestoresSwapAndTheHostsOwnContainerd(t *testing.T) {
	t.Parallel()
	h := boot(t, debian12)
	h.run(`
		apt-get update && apt-get install --yes --no-install-recommends containerd nftables
		printf 'version = 2\ndisabled_plugins = ["io.containerd.grpc.v1.cri"]\n' >/etc/containerd/config.toml
		chmod 600 /etc/containerd/config.toml
		systemctl restart containerd
		ctr namespaces create precious
		ln -s /bin/true /usr/local/bin/kubectl
		printf '/swap.img none swap sw,nofail 0 0\n#/old.img none swap sw 0 0\ntmpfs /mnt/swap tmpfs noauto 0 0' >/etc/fstab
		swapon /swap.img && swapon --priority 5 '/my swap'
		rmmod overlay
		echo 0 | tee /proc/sys/net/ipv4/ip_forward /proc/sys/net/bridge/bridge-nf-call-iptables`)
	scripts, before := h.scripts(fromMirror), h.state()

	h.run(scripts.Install)
	h.run(scripts.Install)
	h.assertInstalled()
	assert.Equal(t, "tmpfs /mnt/swap tmpfs noauto 0 0", h.run("grep -v '^#' /etc/fstab"))
	assert.Empty(t, h.run("nft list ruleset"), "the firewall stays off")

	h.run(scripts.Uninstall)
	h.assertState(before, "/var/lib/containerd/")
	assert.Contains(t, h.run("ctr namespaces list"), "precious")
	assert.Equal(t, "/usr/bin/containerd", h.run(`readlink "/proc/$(systemctl show -P MainPID containerd)/exe"`))
}

func TestUninstallLeavesTheFirewallOnAndWhatOthersAddedSince(t *testing.T) {
	t.Parallel()
	h := boot(t, debian12)
	h.run(`
		apt-get update && apt-get install --yes --no-install-recommends nftables
		echo 'table inet host { chain input { type filter hook input priority 0; tcp dport 23 drop; }; }' >/etc/nftables.conf
		systemctl enable --now nftables`)
	scripts, before := h.scripts(fromMirror), h.state()

	h.run(scripts.Install)
	assert.Contains(t, h.run("nft list ruleset"), "tcp dport 23 drop")
	h.run(`
		touch /opt/cni/bin/calico
		mkdir -p /var/lib/kubelet/volume /var/lib/containerd/volume /srv/data/empty /etc/kubernetes /tmp/own/DEBIAN
		touch /srv/data/precious /etc/kubernetes/kubelet.conf
		mount --bind /srv/data /var/lib/kubelet/volume && mount --bind /srv/data /var/lib/containerd/volume
		printf 'Package: own\nVersion: 1\nArchitecture: all\nMaintainer: x\nDepends: iproute2\nDescription: x\n' >/tmp/own/DEBIAN/control
		dpkg-deb --build /tmp/own && dpkg --install /tmp/own.deb`)

	assert.Contains(t, h.failsAt("check the host", scripts.Uninstall), "run kubeadm reset first")
	h.assertInstalled()

	h.run("rm /etc/kubernetes/kubelet.conf")
	assert.Contains(t, h.run(scripts.Uninstall), "keeping the package iproute2, which own needs")
	h.run("ip -V; test -e /srv/data/precious; test -d /srv/data/empty; test -e /opt/cni/bin/calico")
	h.run("! command -v iptables kubelet containerd && ! test -e /opt/cni/bin/bridge")
	after := h.state()
	assert.Equal(t, before["firewall"], after["firewall"])
	assert.Equal(t, before["services"], after["services"])
}

func TestABadDownloadNamesItsStepAndInstallsNothing(t *testing.T) {
	t.Parallel()
	h := boot(t, debian12)
	scripts, before := h.scripts(fromMirror), h.state()

	h.network.answer(endsWith("/kubelet"), forged)
	assert.Contains(t, h.failsAt("download kubelet", scripts.Install), "does not match its checksum")
	h.run("! command -v kubeadm")
	h.run(scripts.Uninstall)
	h.assertState(before)

	h.network.answer(endsWith("/kubeadm.sha256"), func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "http://"+r.Host+r.URL.Path, http.StatusFound)
	})
	assert.Contains(t, h.failsAt("download kubeadm", scripts.Install), `Protocol "http"`)
	h.network.answer(endsWith("/runc.sha256sum"), forged)
	assert.Contains(t, h.failsAt("download runc", scripts.Install), "has no checksum for")
	h.network.answer(endsWith(".tgz"), http.NotFound)
	assert.Contains(t, h.failsAt("download cni-plugins", scripts.Install), "404")

	h.network.repair()
	h.run(scripts.Install)
	h.assertInstalled()
}

func TestAScriptForAnotherSystemChangesNothing(t *testing.T) {
	t.Parallel()
	h := boot(t, debian12)
	before := h.state()
	scripts := h.scripts(v1alpha1.K8sInstallerConfigSpec{Host: &v1alpha1.Host{OSImage: "Rocky Linux 9.1", Architecture: runtime.GOARCH}})
	assert.Contains(t, h.failsAt("check the host", scripts.Install), "this script is for rocky/")
	h.assertState(before)
}

func TestProxyAndRegistryMirrorsReachContainerdAndLeaveWithTheSpec(t *testing.T) {
	t.Parallel()
	h := boot(t, debian12)
	h.run(h.scripts(v1alpha1.K8sInstallerConfigSpec{
		Proxy: &v1alpha1.Proxy{HTTPSProxy: proxyURL, NoProxy: []string{".test", "10.0.0.0/8"}},
		RegistryMirrors: []v1alpha1.RegistryMirror{
			{Registry: "images.test", Endpoints: []string{"https://mirror.test/v2/cache", "http://mirror.test"}},
		},
	}).Install)
	h.assertInstalled()
	assert.Positive(t, h.network.tunnels.Load(), "the upstream addresses are reached only through the proxy")
	const environment = `tr '\0' '\n' <"/proc/$(systemctl show -P MainPID containerd)/environ"`
	assert.Contains(t, h.run(environment), "HTTPS_PROXY="+proxyURL)
	assert.Contains(t, h.run(environment), "NO_PROXY=localhost,127.0.0.1,::1,.test,10.0.0.0/8")

	h.run("! ctr images pull --hosts-dir /etc/containerd/certs.d images.test/app:1")
	for _, address := range []string{"mirror.test/v2/cache/app/manifests/1", "mirror.test/v2/app/manifests/1"} {
		_, asked := h.network.requests.Load(address)
		assert.True(t, asked, address)
	}

	h.run(h.scripts(fromMirror).Install)
	assert.NotContains(t, h.run(environment), "PROXY")
	h.run("! test -e /etc/containerd/certs.d/images.test/hosts.toml")
}
