//go:build e2e && linux

package hostscripts

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tenure-operator/tenure/apis/installer/v1alpha1"
)

func TestABundleInstallsTwiceAndUninstalls(t *testing.T) {
	t.Parallel()
	h := boot(t, debian12)
	h.run("cp /bin/true /usr/bin/kubectl")
	scripts, before := h.scripts(v1alpha1.K8sInstallerConfigSpec{BundleRepo: plainRepo}), h.state()

	h.run(scripts.Install)
	h.run(scripts.Install)
	h.assertInstalled()
	assert.Equal(t, "cri-tools kubeadm kubectl kubelet kubernetes-cni", h.run("apt-mark showhold | xargs"))
	assert.Equal(t, "777", h.run("cat /proc/sys/net/core/somaxconn"), "the bundle's own settings apply")
	assert.Equal(t, "755", h.run("stat --format=%a /etc"))
	h.run("! test -e /etc/cni/net.d/10-containerd-net.conflist")

	h.run(scripts.Uninstall)
	h.assertState(before)
}

func TestABadBundleOrPackageNamesItsStepAndCanBeTriedAgainOrUndone(t *testing.T) {
	t.Parallel()
	h := boot(t, debian12)
	scripts, before := h.scripts(v1alpha1.K8sInstallerConfigSpec{BundleRepo: indexedRepo}), h.state()

	for _, part := range []string{"/blobs/", "/manifests/sha256:", "/manifests/v"} {
		h.network.answer(func(path string) bool { return strings.Contains(path, part) }, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Docker-Content-Digest", digestOf("the real one"))
			forged(w, r)
		})
		assert.Contains(t, h.failsAt("download the bundle", scripts.Install), "does not match its checksum")
	}
	h.network.repair()

	h.run("touch /run/break-the-kubelet-package")
	h.failsAt("install the bundle's packages", scripts.Install)
	h.run(scripts.Uninstall)
	h.assertState(before)

	h.failsAt("install the bundle's packages", scripts.Install)
	h.run("rm /run/break-the-kubelet-package")
	h.run(scripts.Install)
	h.assertInstalled()
	assert.Len(t, strings.Fields(h.run("apt-mark showhold")), 5)
}

func TestABundleNeverReplacesAPackageThatItCouldNotBringBack(t *testing.T) {
	t.Parallel()
	h := boot(t, debian12)
	h.run(`
		mkdir -p /tmp/old/DEBIAN
		printf 'Package: kubectl\nVersion: 1.20.0\nArchitecture: all\nMaintainer: x\nDescription: x\n' >/tmp/old/DEBIAN/control
		dpkg-deb --build /tmp/old && dpkg --install /tmp/old.deb`)
	scripts, before := h.scripts(v1alpha1.K8sInstallerConfigSpec{BundleRepo: plainRepo}), h.state()

	assert.Contains(t, h.failsAt("check the bundle", scripts.Install), "another version of the package kubectl")
	h.run(scripts.Uninstall)
	h.assertState(before)
}
