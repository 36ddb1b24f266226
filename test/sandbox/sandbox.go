// Package sandbox runs Tenure on a real control plane on loopback: envtest's etcd and kube-apiserver, a
// kube-controller-manager, and the manager program under the roles and webhooks that ship in config/.
//
// A test package shares one sandbox:
//
//	var sb = sandbox.New(sandbox.Options{Audit: true})
//
//	func TestMain(m *testing.M) { sb.Main(m) }
//
// Run such tests with -count=1: Go's test cache cannot see that the manager or config/ has changed.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// The names under which config/ installs Tenure.
const (
	Namespace    = "tenure-system"
	Account      = "tenure"
	AdminAccount = "tenure-admin"
	// OperatorUser is the name under which the API server knows the manager.
	OperatorUser = "system:serviceaccount:" + Namespace + ":" + Account
)

// Options vary a sandbox. The zero value is Tenure as it ships.
type Options struct {
	// Dir holds the kubeconfigs, logs and data. It is a temporary folder if empty.
	Dir string
	// Audit turns on the API server's audit log, which Record reads.
	Audit bool
	// AuditPolicy replaces the usual policy, which logs no bodies. Record needs it to log /version.
	AuditPolicy string
	// Proxy puts a Proxy between the managers and the API server.
	Proxy bool
	// NoManager leaves the manager stopped.
	NoManager bool
	// ManagerFlags are given to every manager.
	ManagerFlags []string
	// APIServerFlags are given to kube-apiserver, by name without the dashes.
	APIServerFlags map[string]string
	// Controllers run in kube-controller-manager besides the usual ones, such as "deployment-controller".
	Controllers []string
	// CRDs are files or folders of other projects' CRDs. The garbage collector knows these from the start,
	// whereas it takes up to 30 s to notice one that a test applies.
	CRDs []string
	// Types are added to the clients' scheme.
	Types runtime.SchemeBuilder
}

// Sandbox is a cluster with Tenure installed. It acts as the cluster's admin.
type Sandbox struct {
	*Actor
	// Manager is the operator's first replica.
	Manager *Manager
	// Operator has the credentials that the managers run with.
	Operator *Actor
	// Proxy is nil unless Options.Proxy is set.
	Proxy *Proxy
	// Root is the top folder of the project.
	Root string
	// Dir holds the kubeconfigs, logs and data.
	Dir string

	options     Options
	programs    *programs
	env         *envtest.Environment
	controllers *process
	service     *service

	mu       sync.Mutex
	replicas []*Manager
}

// New describes a sandbox. Main or Start runs it.
func New(options Options) *Sandbox {
	return &Sandbox{options: options}
}

// Main runs a package's tests in the sandbox, and exits. A crash, panic or data race in a manager fails them.
func (s *Sandbox) Main(m *testing.M) {
	code := 1
	err := s.Start(context.Background())
	if err == nil {
		code = m.Run()
	}
	if err = errors.Join(err, s.Stop()); err != nil {
		fmt.Fprintln(os.Stderr, "sandbox:", err)
		code = 1
	}
	if code == 0 {
		_ = os.RemoveAll(s.Dir)
	} else if s.env != nil {
		fmt.Fprintln(os.Stderr, "sandbox: the logs are in", s.Dir)
	}
	os.Exit(code)
}

// Start returns when the cluster admits Tenure's kinds and the manager is ready. Call Stop even if it fails.
func (s *Sandbox) Start(ctx context.Context) error {
	log.SetLogger(logr.Discard())
	for _, step := range []func(context.Context) error{
		s.prepare, s.startControlPlane, s.install, s.startControllers, s.startFirstManager, s.awaitControllers, s.awaitAdmission,
	} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (s *Sandbox) prepare(ctx context.Context) (err error) {
	if s.Root, err = findRoot(); err != nil {
		return err
	}
	if s.Dir = s.options.Dir; s.Dir == "" {
		if s.Dir, err = os.MkdirTemp("", "tenure-sandbox-"); err != nil {
			return err
		}
	}
	if s.Dir, err = filepath.Abs(s.Dir); err != nil {
		return err
	}
	if s.programs, err = findPrograms(s.Root, s.path("bin")); err != nil {
		return err
	}
	s.service, err = listen(ctx, s.webhookAddresses)
	return err
}

func (s *Sandbox) startFirstManager(ctx context.Context) (err error) {
	if s.Operator, err = s.serviceAccountActor(ctx, Namespace, Account); err != nil {
		return err
	}
	if s.options.Proxy {
		if err := s.startProxy(); err != nil {
			return err
		}
	}
	s.Manager = s.addReplica()
	if s.options.NoManager {
		return nil
	}
	return s.Manager.Ensure(ctx)
}

// Stop ends every process, and reports any crash, panic or data race that a manager had. It leaves the logs.
func (s *Sandbox) Stop() error {
	var errs []error
	for _, replica := range s.managers() {
		errs = append(errs, replica.stop(), replica.faults())
	}
	if s.Proxy != nil {
		s.Proxy.server.Close()
	}
	if s.controllers != nil {
		s.controllers.kill()
	}
	if s.env != nil {
		errs = append(errs, s.env.Stop(), os.RemoveAll(s.path("etcd")))
	}
	if s.service != nil {
		errs = append(errs, s.service.Close())
	}
	if s.programs != nil {
		errs = append(errs, s.programs.lifeline.Close())
	}
	return errors.Join(errs...)
}

func (s *Sandbox) path(name string) string {
	return filepath.Join(s.Dir, name)
}
