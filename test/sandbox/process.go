package sandbox

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	// Generous, since a machine may start several sandboxes at once under the race detector.
	startTimeout = 3 * time.Minute
	stopTimeout  = time.Minute
	pollInterval = 50 * time.Millisecond
)

// process is a server that runs in a process group of its own, and appends its output to a file.
type process struct {
	pid     int
	log     string
	done    chan struct{}
	exitErr error // may be read once done is closed
	ended   atomic.Bool
}

func startProcess(program, log string, args ...string) (*process, error) {
	out, err := openLog(log)
	if err != nil {
		return nil, err
	}
	defer out.Close()

	cmd := exec.Command(program, args...) //nolint:noctx // It outlives the test that starts it.
	cmd.Stdout, cmd.Stderr = out, out
	cmd.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &process{pid: cmd.Process.Pid, log: log, done: make(chan struct{})}
	go func() {
		p.exitErr = cmd.Wait()
		close(p.done)
	}()
	return p, nil
}

func openLog(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
}

func (p *process) running() bool {
	select {
	case <-p.done:
		return false
	default:
		return true
	}
}

// await polls until the check passes, and gives up at once if the process ends.
func (p *process) await(ctx context.Context, check func(context.Context) error) error {
	var last error
	err := wait.PollUntilContextTimeout(ctx, pollInterval, startTimeout, true, func(ctx context.Context) (bool, error) {
		if !p.running() {
			return false, fmt.Errorf("it ended (%v)", p.exitErr) //nolint:errorlint // It may be nil.
		}
		last = check(ctx)
		return last == nil, nil
	})
	if err != nil {
		return fmt.Errorf("not ready (%v): %w\n%s", last, err, p.tail()) //nolint:errorlint // It may be nil.
	}
	return nil
}

// stop asks the process to end, and fails unless it does so cleanly and in time.
func (p *process) stop() error {
	if !p.running() {
		return nil
	}
	p.signal(syscall.SIGTERM)
	select {
	case <-p.done:
	case <-time.After(stopTimeout):
		p.kill()
	}
	if p.exitErr != nil {
		return fmt.Errorf("after SIGTERM: %w\n%s", p.exitErr, p.tail())
	}
	return nil
}

func (p *process) kill() {
	p.signal(syscall.SIGKILL)
	<-p.done
}

func (p *process) signal(signal syscall.Signal) {
	if p.running() {
		p.ended.Store(true)
		_ = syscall.Kill(-p.pid, signal) // It fails only if the process has just ended.
	}
}

func (p *process) tail() string {
	text, _ := os.ReadFile(p.log) // This adds detail to an error, and must not hide it.
	return fmt.Sprintf("%s ends with:\n%s", filepath.Base(p.log), lastLines(strings.Split(string(text), "\n")))
}

func lastLines(lines []string) string {
	return strings.Join(lines[max(0, len(lines)-30):], "\n")
}
