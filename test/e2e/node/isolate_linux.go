//go:build e2e

package node

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

const (
	nodeIP       = "10.88.0.1"
	serviceRange = "10.96.0.0/24"
	apiServiceIP = "10.96.0.1"
)

// isolate furnishes the new namespaces, so that nothing the node does reaches the host.
func isolate(dir string) error {
	cgroups, err := hierarchies()
	if err != nil {
		return err
	}
	// No other mount may come before this one has succeeded: it would spread to the host.
	if err := syscall.Mount("", "/", "", syscall.MS_REC|syscall.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("making mounts private: %w", err)
	}
	state := filepath.Join(dir, "lib")
	err = errors.Join(
		mount("proc", "/proc", ""),
		mount("tmpfs", "/run", ""),
		mount("tmpfs", "/var/log", ""),
		os.Mkdir(state, 0o755), bind(state, "/var/lib"),
		syscall.Unmount(cgroupRoot, syscall.MNT_DETACH),
		mount("sysfs", "/sys", ""),
	)
	if err != nil {
		return err
	}
	return errors.Join(
		mountCgroups(cgroups),
		shieldSysctls(),
		syscall.Mount("", "/", "", syscall.MS_REC|syscall.MS_SHARED, ""), // The kubelet shares its volumes with containers.
		syscall.Sethostname([]byte("node")),
		makeNetwork(),
	)
}

// shieldSysctls keeps the kubelet from the host-wide settings that it insists on, by showing it the values it wants.
func shieldSysctls() error {
	var err error
	for _, tree := range []string{"/proc/sys/vm", "/proc/sys/kernel"} {
		err = errors.Join(err, bind(tree, tree), syscall.Mount("", tree, "", syscall.MS_REMOUNT|syscall.MS_BIND|syscall.MS_RDONLY, ""))
	}
	wanted := map[string]string{"vm/overcommit_memory": "1", "vm/panic_on_oom": "0", "kernel/panic": "10", "kernel/panic_on_oops": "1"}
	for name, value := range wanted {
		standIn := filepath.Join("/run", filepath.Base(name))
		err = errors.Join(err, write(standIn, value), bind(standIn, "/proc/sys/"+name))
	}
	return err
}

// makeNetwork makes the pods' bridge. There is no route to anywhere else.
func makeNetwork() error {
	ip := exec.CommandContext(context.Background(), "ip", "-batch", "-")
	ip.Stdin = strings.NewReader(`link set lo up
link add cni0 address 02:00:00:00:00:01 type bridge
address add ` + nodeIP + `/24 dev cni0
link set cni0 up
route add ` + serviceRange + ` dev cni0
`)
	if out, err := ip.CombinedOutput(); err != nil {
		return fmt.Errorf("making the network: %w: %s", err, out)
	}
	return write("/proc/sys/net/ipv4/ip_forward", "1")
}

func mount(filesystem, target, options string) error {
	return os.NewSyscallError("mount "+target, syscall.Mount("none", target, filesystem, 0, options))
}

func bind(source, target string) error {
	return os.NewSyscallError("bind "+target, syscall.Mount(source, target, "", syscall.MS_BIND, ""))
}

func write(path, content string) error {
	return os.WriteFile(path, []byte(content), 0o600)
}
