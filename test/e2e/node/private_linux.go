//go:build e2e

package node

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"
)

// The test program runs three times: outside, where it cleans up afterwards; in the new namespaces, to join
// the node's cgroups; and once more in a cgroup namespace that is rooted there.
const (
	stageVariable = "TENURE_E2E_STAGE"
	dirVariable   = "TENURE_E2E_DIR"
)

var programs = []string{
	"etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet", "kube-proxy", "kubectl",
	"containerd", "ctr", "runc", "busybox", "iptables", "ip",
}

func runPrivately(run func(*Cluster) int) (int, error) {
	dir := os.Getenv(dirVariable)
	switch stage := os.Getenv(stageVariable); {
	case stage == "" || os.Getpid() != 1: // An inherited variable must not make it mount over the host's folders.
		return runOutside()
	case stage == "join":
		return 0, enterCgroupNamespace(filepath.Base(dir))
	default:
		return runInside(dir, run)
	}
}

func runOutside() (int, error) {
	if os.Geteuid() != 0 {
		return 0, errors.New("a private node needs root: use sudo, or name a cluster in TENURE_E2E_KUBECONFIG")
	}
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			return 0, fmt.Errorf("%w (test/e2e/README.md lists what a node needs)", err)
		}
	}
	dir, err := os.MkdirTemp("", "tenure-node-")
	if err != nil {
		return 0, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	defer removeCgroups(filepath.Base(dir))

	cmd := exec.CommandContext(context.Background(), "/proc/self/exe", os.Args[1:]...)
	cmd.Env = append(os.Environ(), stageVariable+"=join", dirVariable+"="+dir, "NO_PROXY=*", "no_proxy=*")
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWPID | syscall.CLONE_NEWNET | syscall.CLONE_NEWNS | syscall.CLONE_NEWUTS | syscall.CLONE_NEWIPC,
		Pdeathsig:  syscall.SIGKILL,
	}
	runtime.LockOSThread() // Pdeathsig fires when the starting thread ends.
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, os.Interrupt, syscall.SIGTERM)
	if err := cmd.Start(); err != nil {
		return 0, fmt.Errorf("making the node's namespaces: %w", err)
	}
	go func() {
		<-stop
		_ = cmd.Process.Kill()
	}()
	if cmd.Wait() != nil {
		return 1, nil // It has said why.
	}
	return 0, nil
}

func enterCgroupNamespace(name string) error {
	if err := joinCgroups(name); err != nil {
		return fmt.Errorf("making the node's cgroups: %w", err)
	}
	// A namespace is unshared by one thread, and exec hands that thread's to the whole program.
	runtime.LockOSThread()
	if err := errors.Join(syscall.Unshare(syscall.CLONE_NEWCGROUP), os.Setenv(stageVariable, "inside")); err != nil {
		return err
	}
	return syscall.Exec("/proc/self/exe", os.Args, os.Environ())
}

func runInside(dir string, run func(*Cluster) int) (int, error) {
	if err := isolate(dir); err != nil {
		return 0, err
	}
	node := machine{dir}
	cluster, err := node.boot()
	if err != nil {
		node.printLogs()
		return 0, err
	}
	return run(cluster), nil
}
