package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

const (
	loopback        = "127.0.0.1"
	controllersUser = "system:kube-controller-manager"
)

// usualControllers are those that decide whether an object is really gone, or whether an account may act.
var usualControllers = []string{
	"clusterrole-aggregation-controller",
	"garbage-collector-controller",
	"job-controller",
	"namespace-controller",
	"persistentvolume-protection-controller",
	"persistentvolumeclaim-protection-controller",
	"serviceaccount-controller",
	"ttl-after-finished-controller",
}

// startControlPlane starts etcd and the API server, with Tenure's CRDs and webhook configurations.
func (s *Sandbox) startControlPlane(ctx context.Context) error {
	if err := s.renderInstallation(ctx); err != nil {
		return err
	}
	server, err := s.describeAPIServer()
	if err != nil {
		return err
	}
	etcdLog, err := openLog(s.path("etcd.log"))
	if err != nil {
		return err
	}
	s.env = &envtest.Environment{
		ControlPlane: envtest.ControlPlane{
			// envtest turns etcd's fsync off.
			Etcd:        &envtest.Etcd{Path: s.programs.path(etcd), DataDir: s.path("etcd"), Out: etcdLog, Err: etcdLog},
			APIServer:   server,
			KubectlPath: s.programs.kubectl(),
		},
		CRDInstallOptions: envtest.CRDInstallOptions{
			Paths:   append([]string{s.path(installation)}, s.options.CRDs...),
			MaxTime: startTimeout,
		},
		ErrorIfCRDPathMissing: true,
		WebhookInstallOptions: envtest.WebhookInstallOptions{
			Paths:            []string{s.path(installation)},
			LocalServingHost: loopback,
			LocalServingPort: port(s.service),
			MaxTime:          startTimeout,
		},
		// Otherwise USE_EXISTING_CLUSTER would point all of this at the user's current context.
		UseExistingCluster:       new(false),
		ControlPlaneStartTimeout: startTimeout,
		ControlPlaneStopTimeout:  stopTimeout,
	}
	config, err := s.env.Start()
	if err != nil {
		return err
	}
	s.Actor, err = s.newActor("admin", config, s.path("kubeconfig"))
	return err
}

func (s *Sandbox) describeAPIServer() (*envtest.APIServer, error) {
	log, err := openLog(s.path(apiServer + ".log"))
	if err != nil {
		return nil, err
	}
	server := &envtest.APIServer{Path: s.programs.path(apiServer), CertDir: s.path("pki"), Out: log, Err: log}
	flags := server.Configure()
	// envtest turns off the ServiceAccount plugin, since it has no controller to make the accounts.
	flags.Disable("disable-admission-plugins")
	// These two let it start on a machine with no network.
	flags.Set("advertise-address", loopback)
	flags.Set("endpoint-reconciler-type", "none")
	// Without these two, open watches hold up a restart for a minute.
	flags.Set("shutdown-send-retry-after", "true")
	flags.Set("shutdown-watch-termination-grace-period", "1s")
	if s.options.Audit {
		flags.Set("audit-policy-file", s.path("audit-policy.yaml"))
		flags.Set("audit-log-path", s.path(auditLog))
		flags.Set("audit-log-maxsize", "1000000") // In MB: never rotate.
		err = os.WriteFile(s.path("audit-policy.yaml"), []byte(cmp.Or(s.options.AuditPolicy, auditPolicy)), 0o600)
	}
	for name, value := range s.options.APIServerFlags {
		flags.Set(name, value)
	}
	return server, errors.Join(err, os.MkdirAll(server.CertDir, 0o700))
}

func (s *Sandbox) startControllers(context.Context) error {
	user, err := s.userActor(controllersUser, "system:masters")
	if err != nil {
		return err
	}
	s.controllers, err = startProcess(s.programs.path(controllerManager), s.path(controllerManager+".log"),
		"--kubeconfig="+user.Kubeconfig,
		"--controllers="+strings.Join(slices.Concat(usualControllers, s.options.Controllers), ","),
		"--leader-elect=false",
		"--secure-port=0",
		"--kube-api-qps=2000",
		"--kube-api-burst=4000",
	)
	return err
}

// awaitControllers waits for the first work of the controllers that tests rely on from their first line.
func (s *Sandbox) awaitControllers(ctx context.Context) error {
	err := s.controllers.await(ctx, func(ctx context.Context) error {
		// "admin" gathers "edit", which gathers "view", so it is the last to hold a rule for viewing.
		var admin rbacv1.ClusterRole
		if err := s.Client.Get(ctx, client.ObjectKey{Name: "admin"}, &admin); err != nil {
			return err
		}
		if !slices.ContainsFunc(admin.Rules, func(rule rbacv1.PolicyRule) bool { return slices.Contains(rule.Resources, "pods/log") }) {
			return errors.New("the default roles are not aggregated")
		}
		return s.Client.Get(ctx, client.ObjectKey{Namespace: "default", Name: "default"}, &corev1.ServiceAccount{})
	})
	if err != nil {
		return fmt.Errorf("%s: %w", controllerManager, err)
	}
	return nil
}

// RestartAPIServer stops the API server and starts it again at the same address.
func (s *Sandbox) RestartAPIServer(t testing.TB) {
	t.Helper()
	server := s.env.ControlPlane.APIServer
	require.NoError(t, server.Stop())
	require.NoError(t, server.Start())
	s.awaitAPIServer(t)
}

// RestartEtcd stops etcd under the running API server, and starts it again with the same data.
func (s *Sandbox) RestartEtcd(t testing.TB) {
	t.Helper()
	server := s.env.ControlPlane.Etcd
	require.NoError(t, server.Stop())
	require.NoError(t, server.Start())
	s.awaitAPIServer(t)
}

func (s *Sandbox) awaitAPIServer(t testing.TB) {
	t.Helper()
	Until(t, "the API server is ready", func() error {
		_, err := s.get(t.Context(), s.Config.Host+"/readyz")
		return err
	})
}
