//go:build e2e && linux

package hostscripts

import (
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/internal/hostscript"
)

// downloadPath is as awkward as the agent's flag can make it.
const downloadPath = `/var/lib/byoh/it's "$(my)" bundles`

type host struct {
	t       *testing.T
	root    string
	pid     string
	osImage string
	network *network
}

// try runs a script as the agent does: by bash -c, as root, with no standard input.
func (h *host) try(script string) (string, error) {
	cmd := exec.Command("nsenter", "--target", h.pid, "--all", "--root", "--wd", "/bin/bash", "-c", script)
	cmd.Env = []string{"PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin"}
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

func (h *host) run(script string) string {
	h.t.Helper()
	out, err := h.try("set -e\n" + script)
	require.NoError(h.t, err, out)
	return out
}

func (h *host) failsAt(step, script string) string {
	h.t.Helper()
	out, err := h.try(script)
	require.Error(h.t, err, out)
	require.Contains(h.t, out, "failed at step: "+step)
	return out
}

// scripts renders spec for this host, ready to run.
func (h *host) scripts(spec v1alpha1.K8sInstallerConfigSpec) hostscript.Scripts {
	h.t.Helper()
	spec.KubernetesVersion = kubernetesVersion()
	if spec.Host == nil {
		spec.Host = &v1alpha1.Host{OSImage: h.osImage, Architecture: runtime.GOARCH}
	}
	scripts, err := hostscript.Render(&spec)
	require.NoError(h.t, err)
	return hostscript.Scripts{
		Install:   must(hostscript.Expand(scripts.Install, downloadPath)),
		Uninstall: must(hostscript.Expand(scripts.Uninstall, downloadPath)),
	}
}

func (h *host) assertInstalled() {
	h.t.Helper()
	assert.Equal(h.t, kubernetesVersion(), h.run("kubeadm version --output=short"))
	assert.Contains(h.t, h.run("kubelet --version"), kubernetesVersion())
	assert.Contains(h.t, h.run("kubectl version --client"), kubernetesVersion())
	assert.Contains(h.t, h.run("ctr version"), "Server:")
	assert.Contains(h.t, h.run("containerd config dump"), "SystemdCgroup = true")
	assert.Equal(h.t, "/usr/local/bin/containerd", h.run(`readlink "/proc/$(systemctl show -P MainPID containerd)/exe"`))
	assert.Equal(h.t, "enabled\nenabled\nmasked", h.run("systemctl is-enabled containerd kubelet swap.target"))
	assert.Equal(h.t, "1\n1", h.run("cat /proc/sys/net/ipv4/ip_forward /proc/sys/net/bridge/bridge-nf-call-iptables"))
	assert.Empty(h.t, h.run("tail -n +2 /proc/swaps"))
	h.run("grep -w overlay /proc/filesystems; runc --version; crictl; iptables --version; test -x /opt/cni/bin/bridge")
}

// bookkeeping matches what apt, dpkg and systemd write whenever they run.
var bookkeeping = regexp.MustCompile(`^/(tmp|var/(tmp|log|cache|lib/apt))/|^/var/lib/dpkg/(.*-old|info/.*\.list|lock.*|triggers/(Lock|Unincorp))$`)

// state describes each file, with its type, mode, owner and content, and what the kernel and systemd hold.
func (h *host) state() map[string]string {
	h.t.Helper()
	state := map[string]string{}
	for name, script := range map[string]string{
		"swap":     "sort /proc/swaps",
		"modules":  "sort /proc/filesystems",
		"sysctls":  "cd /proc/sys/net; grep -r . ipv4/ip_forward bridge core/somaxconn",
		"services": "systemctl show -p Id,LoadState,ActiveState,UnitFileState,FragmentPath containerd kubelet nftables",
		"firewall": "! command -v nft || nft list ruleset",
		"sockets":  "ls -d /run/containerd* 2>&1 || true",
	} {
		state[name] = h.run(script)
	}
	require.NoError(h.t, filepath.Walk(h.root, func(path string, info fs.FileInfo, err error) error {
		name := strings.TrimPrefix(path, h.root)
		if err != nil || bookkeeping.MatchString(name) {
			return err
		}
		var content []byte
		if info.Mode().IsRegular() {
			content, err = os.ReadFile(path)
		}
		target, _ := os.Readlink(path)
		owner := info.Sys().(*syscall.Stat_t)
		state[name] = fmt.Sprint(info.Mode(), owner.Uid, owner.Gid, crc32.ChecksumIEEE(content), target)
		return err
	}))
	return state
}

// assertState reports only what differs from an earlier state, apart from the paths that begin with an exception.
func (h *host) assertState(want map[string]string, except ...string) {
	h.t.Helper()
	got := h.state()
	differences := map[string]string{}
	for _, state := range []map[string]string{want, got} {
		for name := range state {
			if want[name] != got[name] {
				differences[name] = fmt.Sprintf("was %q, is %q", want[name], got[name])
			}
			for _, prefix := range except {
				if strings.HasPrefix(name, prefix) {
					delete(differences, name)
				}
			}
		}
	}
	assert.Empty(h.t, differences)
}
