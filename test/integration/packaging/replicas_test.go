package packaging

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/tenure-operator/tenure/internal/certs"
	"github.com/tenure-operator/tenure/test/sandbox"
)

// replicas are two Keepers, a leader and a standby, behind one webhook for a namespace's ConfigMaps. They take turns at handshakes, and
// every call from the API server makes one.
type replicas struct {
	namespace string
	keepers   [2]*certs.Keeper
	port      int
	calls     atomic.Int64
}

func newReplicas(t *testing.T) *replicas {
	r := &replicas{namespace: sb.Namespace(t)}
	for i := range r.keepers {
		r.keepers[i] = &certs.Keeper{Namespace: r.namespace, Configurations: []string{r.namespace}, Settle: 2 * time.Second, Overlap: 6 * time.Second}
	}
	server := httptest.NewUnstartedServer(&admission.Webhook{Handler: admission.HandlerFunc(func(context.Context, admission.Request) admission.Response {
		r.calls.Add(1)
		return admission.Allowed("")
	})})
	var turn atomic.Int64
	server.TLS = &tls.Config{SessionTicketsDisabled: true, GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		return r.keepers[turn.Add(1)%2].GetCertificate(hello)
	}}
	server.Config.SetKeepAlivesEnabled(false)
	server.StartTLS()
	t.Cleanup(server.Close)
	r.port = server.Listener.Addr().(*net.TCPAddr).Port
	sb.Apply(t, r.namespace, `{apiVersion: v1, kind: Service, metadata: {name: tenure-webhook}, spec: {type: ExternalName, externalName: localhost}}`)
	return r
}

func (r *replicas) configure(t *testing.T, kinds ...string) {
	for _, kind := range kinds {
		sb.Apply(t, "", fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: %sWebhookConfiguration
metadata: {name: %[2]s}
webhooks:
- name: probe.tenure.dev
  admissionReviewVersions: [v1]
  sideEffects: None
  timeoutSeconds: 30
  clientConfig: {service: {namespace: %[2]s, name: tenure-webhook, port: %d}}
  objectSelector: {matchLabels: {probe: %[2]s}}
  rules: [{apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE]}]
`, kind, r.namespace, r.port))
	}
}

func (r *replicas) start(t *testing.T) {
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	for _, keeper := range r.keepers {
		mgr, err := manager.New(sb.Config, manager.Options{
			LeaderElection: true, LeaderElectionID: "probe", LeaderElectionNamespace: r.namespace,
			Metrics:    metricsserver.Options{BindAddress: "0"},
			Controller: config.Controller{SkipNameValidation: new(true)},
		})
		require.NoError(t, err)
		require.NoError(t, keeper.SetupWithManager(mgr))
		running.Go(func() { assert.NoError(t, mgr.Start(t.Context())) })
	}
}

// admit sends one request through both webhooks.
func (r *replicas) admit(ctx context.Context) error {
	before := r.calls.Load()
	probe := &corev1.ConfigMap{Namespace: r.namespace, Name: "probe", Labels: map[string]string{"probe": r.namespace}}
	if err := sb.Client.Create(ctx, probe, client.DryRunAll); err != nil || r.calls.Load() >= before+2 {
		return err
	}
	return errors.New("the webhooks were not called")
}

// awaitSettled waits until both replicas serve a certificate whose CA is the only one trusted, and returns that.
func (r *replicas) awaitSettled(t *testing.T) (ca *x509.Certificate) {
	t.Helper()
	sandbox.Eventually(t, func(c *assert.CollectT) {
		var configuration admissionv1.ValidatingWebhookConfiguration
		require.NoError(c, sb.Client.Get(t.Context(), client.ObjectKey{Name: r.namespace}, &configuration))
		trusted, err := cert.ParseCertsPEM(configuration.Webhooks[0].ClientConfig.CABundle)
		require.NoError(c, err)
		require.Len(c, trusted, 1)
		for _, keeper := range r.keepers {
			serving, err := keeper.GetCertificate(nil)
			require.NoError(c, err)
			require.NoError(c, serving.Leaf.CheckSignatureFrom(trusted[0]))
		}
		ca = trusted[0]
	})
	sandbox.Until(t, "the API server calls the webhooks", func() error { return r.admit(t.Context()) })
	return ca
}

func (r *replicas) secret() *corev1.Secret {
	return &corev1.Secret{Namespace: r.namespace, Name: certs.SecretName}
}
