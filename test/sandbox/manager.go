package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	coordinationv1 "k8s.io/api/coordination/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Manager is one replica of the operator. A test that stops or starts one affects all others, so it must not be
// parallel. When such a test ends, the replica is put back as it was when the sandbox started.
type Manager struct {
	sandbox *Sandbox
	name    string
	current atomic.Pointer[run]
}

// run is one life of a replica.
type run struct {
	*process
	flags                    []string
	health, metrics, webhook string
	frozen                   atomic.Bool
}

// Replica starts one more manager, until the test ends. Webhook calls go to the oldest replica that answers.
func (s *Sandbox) Replica(t testing.TB, flags ...string) *Manager {
	t.Helper()
	replica := s.addReplica()
	replica.Start(t, flags...)
	return replica
}

func (s *Sandbox) addReplica() *Manager {
	s.mu.Lock()
	defer s.mu.Unlock()
	replica := &Manager{sandbox: s, name: manager}
	if len(s.replicas) > 0 {
		replica.name += "-" + strconv.Itoa(len(s.replicas)+1)
	}
	s.replicas = append(s.replicas, replica)
	return replica
}

func (s *Sandbox) managers() []*Manager {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.replicas)
}

func (s *Sandbox) webhookAddresses() []string {
	var addresses []string
	for _, replica := range s.managers() {
		if replica.Running() && !replica.current.Load().frozen.Load() {
			addresses = append(addresses, replica.WebhookAddress())
		}
	}
	return addresses
}

// Start starts the stopped replica with further flags, and waits until it is ready.
func (m *Manager) Start(t testing.TB, flags ...string) {
	t.Helper()
	require.False(t, m.Running(), "%s is already running", m.name)
	m.restoreAfter(t)
	require.NoError(t, m.start(t.Context(), flags))
}

// Stop sends SIGTERM, and fails the test unless the replica exits cleanly.
func (m *Manager) Stop(t testing.TB) {
	t.Helper()
	m.restoreAfter(t)
	require.NoError(t, m.stop())
}

// Kill sends SIGKILL, and waits until the process is gone.
func (m *Manager) Kill(t testing.TB) {
	t.Helper()
	m.restoreAfter(t)
	m.current.Load().kill()
}

// Signal sends a signal that is to end the replica, and does not wait. Ensure starts it again.
func (m *Manager) Signal(signal syscall.Signal) { m.current.Load().signal(signal) }

// Freeze sends SIGSTOP, and takes the replica out of the webhook Service as a failed probe would. Once thawed, it
// may end by itself.
func (m *Manager) Freeze() (thaw func()) {
	current := m.current.Load()
	current.frozen.Store(true)
	current.signal(syscall.SIGSTOP)
	m.sandbox.service.hangUp(current.webhook)
	return func() {
		current.signal(syscall.SIGCONT)
		current.frozen.Store(false)
	}
}

// Restart is Stop and then Start.
func (m *Manager) Restart(t testing.TB, flags ...string) {
	t.Helper()
	m.Stop(t)
	m.Start(t, flags...)
}

// AwaitExit waits for the replica to end by itself, which otherwise counts as a crash. It returns nil for status 0.
func (m *Manager) AwaitExit(t testing.TB) error {
	t.Helper()
	m.restoreAfter(t)
	current := m.current.Load()
	current.ended.Store(true)
	Until(t, m.name+" exits", func() error {
		if current.running() {
			return errors.New("it still runs")
		}
		return nil
	})
	return current.exitErr
}

// Running reports whether the process is alive.
func (m *Manager) Running() bool {
	current := m.current.Load()
	return current != nil && current.running()
}

// Ensure starts the replica unless it is running.
func (m *Manager) Ensure(ctx context.Context) error {
	if m.Running() {
		return nil
	}
	return m.start(ctx, nil)
}

func (m *Manager) restoreAfter(t testing.TB) {
	t.Helper()
	t.Cleanup(func() {
		wanted := m == m.sandbox.Manager && !m.sandbox.options.NoManager
		if m.Running() && (!wanted || len(m.current.Load().flags) > 0) {
			require.NoError(t, m.stop())
		}
		if wanted {
			require.NoError(t, m.Ensure(context.WithoutCancel(t.Context())))
		}
	})
}

func (m *Manager) start(ctx context.Context, flags []string) error {
	s := m.sandbox
	if err := s.programs.linkManager(ctx); err != nil {
		return err
	}
	if !slices.ContainsFunc(s.managers(), (*Manager).Running) {
		// The lease of a killed leader would only make this one wait for it to expire.
		if err := s.Client.DeleteAllOf(ctx, &coordinationv1.Lease{}, client.InNamespace(Namespace)); err != nil {
			return err
		}
	}
	addresses, err := freeAddresses(ctx, 3)
	if err != nil {
		return err
	}
	kubeconfig, err := s.managerKubeconfig(ctx)
	if err != nil {
		return err
	}
	next := &run{flags: flags, health: addresses[0], metrics: addresses[1], webhook: addresses[2]}
	next.process, err = startProcess(s.programs.path(manager), s.path(m.name+".log"), slices.Concat([]string{
		"--kubeconfig=" + kubeconfig,
		"--leader-elect=true",
		"--health-probe-bind-address=" + next.health,
		"--metrics-bind-address=" + next.metrics,
		"--webhook-bind-address=" + next.webhook,
		"--webhook-cert-dir=" + s.env.WebhookInstallOptions.LocalServingCertDir,
	}, s.options.ManagerFlags, flags)...)
	if err != nil {
		return err
	}
	m.current.Store(next)

	err = errors.Join(
		os.WriteFile(s.path(m.name+".pid"), fmt.Appendln(nil, next.pid), 0o600),
		next.await(ctx, func(ctx context.Context) error {
			_, err := get(ctx, http.DefaultClient, m.HealthURL()+"/readyz")
			return err
		}))
	if err != nil {
		next.ended.Store(true)
		next.kill()
		return fmt.Errorf("%s: %w", m.name, err)
	}
	return nil
}

func (m *Manager) stop() error {
	if !m.Running() {
		return nil
	}
	return m.current.Load().stop()
}
