//go:build e2e && linux

package hostscripts

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

// work holds what the tests share. The hosts' user must be able to pass through it.
var work string

func TestMain(m *testing.M) {
	if os.Geteuid() != 0 {
		log.Fatal("These tests boot throw-away Debian hosts, which needs root.")
	}
	os.Exit(runInWorkFolder(m))
}

func runInWorkFolder(m *testing.M) int {
	work = must(os.MkdirTemp("/var/tmp", "tenure-hosts-"))
	defer func() { check(os.RemoveAll(work)) }()
	check(os.Chmod(work, 0o755))
	stop := startRegistry()
	defer stop()
	return m.Run()
}

// check and must are for set-up that many tests share, where there is no one test to fail.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// background starts a process that ends with stop, or with this one. The kernel ties it to the thread that started
// it, so that thread is kept from listenInside, which would end it.
func background(cmd *exec.Cmd) (stop func()) {
	started, ended := make(chan error), make(chan struct{})
	cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
	go func() {
		runtime.LockOSThread()
		started <- cmd.Start()
		_ = cmd.Wait()
		close(ended)
	}()
	check(<-started)
	return func() {
		_ = cmd.Process.Kill()
		<-ended
	}
}

// shell runs a script on the machine, in dir, and gives its output.
func shell(dir, script string, args ...string) string {
	var stderr bytes.Buffer
	cmd := exec.Command("bash", append([]string{"-euo", "pipefail", "-c", script, "bash"}, args...)...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		panic(fmt.Sprintf("%s: %v\n%s%s", script, err, out, &stderr))
	}
	return strings.TrimSpace(string(out))
}
