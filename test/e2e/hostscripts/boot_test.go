//go:build e2e && linux

package hostscripts

import (
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// firstID is the machine's user and group id for a host's root. Since it is not the machine's root, the kernel
// itself refuses a host any change to swap, modules, and sysctls outside its own network.
const firstID = 1 << 30

// boot starts a fresh host, and checks at the test's end that the machine is as it was.
func boot(t *testing.T, from *image) *host {
	t.Helper()
	machine := machineState()
	t.Cleanup(func() { assert.Equal(t, machine, machineState(), "the machine's own kernel settings") })

	h := &host{t: t, root: copyRoot(t, from)}
	ids := []syscall.SysProcIDMap{{ContainerID: 0, HostID: firstID, Size: 1 << 16}}
	cmd := exec.Command("bash", "-c", string(must(os.ReadFile(testdata("boot.sh")))), "boot.sh", h.root)
	cmd.Dir, cmd.Env, cmd.Stderr = h.root, []string{"PATH=/usr/sbin:/usr/bin:/sbin:/bin"}, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWUSER | syscall.CLONE_NEWPID | syscall.CLONE_NEWNS | syscall.CLONE_NEWNET |
			syscall.CLONE_NEWCGROUP | syscall.CLONE_NEWUTS | syscall.CLONE_NEWIPC,
		UidMappings: ids, GidMappings: ids, GidMappingsEnableSetgroups: true, Credential: &syscall.Credential{},
		UseCgroupFD: true, CgroupFD: newCgroup(t, filepath.Base(h.root)),
	}
	t.Cleanup(background(cmd)) // The end of process 1 is the end of all in its namespace.
	h.pid = strconv.Itoa(cmd.Process.Pid)

	require.Eventually(t, func() bool {
		_, err := os.Stat("/proc/" + h.pid + "/root/.throw-away")
		return err == nil
	}, time.Minute, 50*time.Millisecond, "the host's root was never entered")
	require.Eventually(t, func() bool {
		_, err := h.try("systemctl is-active multi-user.target")
		return err == nil
	}, time.Minute, 100*time.Millisecond, "systemd did not start")
	h.run(`! test -w /proc/sys/vm/swappiness && ! test -w /proc/sys/kernel/modprobe`)
	h.network = serve(t, h.pid, from)
	h.osImage = h.run(`. /etc/os-release && echo "$PRETTY_NAME"`)
	return h
}

func machineState() string {
	return shell("/proc/sys", `cat /proc/swaps; ls /sys/module; grep -rs . net/ipv4/ip_forward net/bridge net/core/somaxconn vm/swappiness || true`)
}

func copyRoot(t *testing.T, from *image) string {
	root := must(os.MkdirTemp(work, "tenure-host-")) //nolint:usetesting // The host's user could not reach a t.TempDir.
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(root)) })
	shell(root, `
		cp --archive "$1/root/." .
		touch .throw-away
		for name in swapon swapoff modprobe rmmod; do cp "$2" "usr/local/sbin/$name"; done
		echo "127.0.0.1 localhost $(hostname) apt.test mirror.test registry.test proxy.test" >etc/hosts
		echo "deb [trusted=yes] http://apt.test/ ./" >etc/apt/sources.list
		echo force-unsafe-io >etc/dpkg/dpkg.cfg.d/fast
		echo "$3" >>etc/ssl/certs/ca-certificates.crt
		: >etc/resolv.conf`,
		from.cache(), testdata("kernel.sh"), string(identity().authority))
	require.NoError(t, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		owner := info.Sys().(*syscall.Stat_t)
		return os.Lchown(path, int(owner.Uid|firstID), int(owner.Gid|firstID))
	}))
	return root
}

// newCgroup makes a cgroup v2 for systemd to manage. A machine on cgroup v1 has such a tree too, with no controllers.
func newCgroup(t *testing.T, name string) int {
	path := filepath.Join(shell("", "findmnt --first-only --noheadings --types cgroup2 --output TARGET"), name)
	shell("", `mkdir "$1" && chown "$2:$2" "$1" "$1"/cgroup.{procs,threads,subtree_control}`, path, strconv.Itoa(firstID))
	group := must(os.Open(path))
	t.Cleanup(func() {
		assert.NoError(t, group.Close())
		shell("", `find "$1" -depth -type d -delete`, path)
	})
	return int(group.Fd())
}

// listenInside listens on the loopback of that process's network.
func listenInside(pid string, port int) net.Listener {
	result := make(chan net.Listener)
	go func() {
		runtime.LockOSThread() // Never unlocked, so the thread ends with this goroutine.
		network := must(os.Open("/proc/" + pid + "/ns/net"))
		defer network.Close()
		check(unix.Setns(int(network.Fd()), unix.CLONE_NEWNET))
		result <- must(net.Listen("tcp4", "127.0.0.1:"+strconv.Itoa(port)))
	}()
	return <-result
}
