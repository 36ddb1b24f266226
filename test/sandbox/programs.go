package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
)

const (
	etcd              = "etcd"
	apiServer         = "kube-apiserver"
	controllerManager = "kube-controller-manager"
	kubectl           = "kubectl"
	manager           = "manager"
)

// launcher ties a server's life to the sandbox's, which neither envtest nor, outside Linux, the kernel can do.
// It leaves a shell behind that reads the lifeline, a pipe that only the sandbox holds open. When the sandbox
// ends, even by a panic or SIGKILL, the read returns and the shell kills the server's process group.
const launcher = `#!/bin/sh
if [ "$1" != --help ]; then
  (read -r _; kill -s KILL -- -$$) <"${0%/*}/lifeline" >/dev/null 2>&1 &
fi
exec "$0.real" "$@"
`

// programs finds what the sandbox runs.
type programs struct {
	root      string
	assets    string
	launchers string
	lifeline  *os.File

	managerOnce sync.Once
	managerErr  error
}

func findRoot() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		}
	}
	return "", errors.New("run this inside Tenure's source tree")
}

func findPrograms(root, launchers string) (*programs, error) {
	folders := []string{os.Getenv("KUBEBUILDER_ASSETS"), filepath.Join(root, "bin")}
	found := slices.IndexFunc(folders, hasControlPlane)
	if found < 0 {
		return nil, errors.New("etcd and the Kubernetes programs are missing: run `make programs`")
	}
	assets, err := filepath.Abs(folders[found])
	if err != nil {
		return nil, err
	}

	p := &programs{root: root, assets: assets, launchers: launchers}
	lifeline := filepath.Join(launchers, "lifeline")
	if err := errors.Join(os.MkdirAll(launchers, 0o700), syscall.Mkfifo(lifeline, 0o600)); err != nil {
		return nil, err
	}
	if p.lifeline, err = os.OpenFile(lifeline, os.O_RDWR, 0); err != nil {
		return nil, err
	}
	// Linux refuses to run a file that is open for writing, which a fork in another goroutine could keep it.
	// So the one script is written now, and each server gets a link to it.
	err = os.WriteFile(p.path("launcher"), []byte(launcher), 0o700)
	for _, name := range []string{etcd, apiServer, controllerManager} {
		err = errors.Join(err, p.link(name, filepath.Join(assets, name)))
	}
	return p, err
}

func hasControlPlane(folder string) bool {
	return folder != "" && !slices.ContainsFunc([]string{etcd, apiServer, controllerManager, kubectl}, func(name string) bool {
		_, err := os.Stat(filepath.Join(folder, name))
		return err != nil
	})
}

// path is where the launcher of a server is.
func (p *programs) path(name string) string {
	return filepath.Join(p.launchers, name)
}

func (p *programs) link(name, program string) error {
	return errors.Join(os.Symlink("launcher", p.path(name)), os.Symlink(program, p.path(name+".real")))
}

func (p *programs) kubectl() string {
	return filepath.Join(p.assets, kubectl)
}

// linkManager takes the manager from TENURE_MANAGER, or else builds it.
func (p *programs) linkManager(ctx context.Context) error {
	p.managerOnce.Do(func() {
		program := os.Getenv("TENURE_MANAGER")
		if program == "" {
			program, p.managerErr = build(ctx, p.root, manager)
		}
		if p.managerErr == nil {
			p.managerErr = p.link(manager, program)
		}
	})
	return p.managerErr
}

// build compiles cmd/NAME. It always goes to the same file, so that Go links it again only after a change.
func build(ctx context.Context, root, name string) (string, error) {
	folder := filepath.Join(root, "bin", "test")
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return "", err
	}
	// Test packages run side by side, and must not write the file at once.
	lock, err := os.Open(folder)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return "", err
	}

	program := filepath.Join(folder, name)
	if out, err := exec.CommandContext(ctx, "go", "-C", root, "build", "-o", program, "./cmd/"+name).CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", name, err, out)
	}
	return program, nil
}
