package packaging

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/cert"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/certs"
	"github.com/tenure-operator/tenure/test/sandbox"
)

func TestNothingIsServedUntilEveryConfigurationTrustsTheCA(t *testing.T) {
	t.Parallel()
	r := newReplicas(t)
	r.configure(t, "Mutating")
	r.start(t)
	mutating := &admissionv1.MutatingWebhookConfiguration{Name: r.namespace}
	sb.Await(t, mutating, func() bool { return len(mutating.Webhooks[0].ClientConfig.CABundle) > 0 })
	for _, keeper := range r.keepers {
		_, err := keeper.GetCertificate(nil)
		require.Error(t, err)
	}

	r.configure(t, "Validating")
	r.awaitSettled(t)

	secret := r.secret()
	sb.Get(t, secret)
	assert.Equal(t, "true", secret.Labels[shared.InstallationLabel])
	sb.Delete(t, &corev1.Service{Namespace: r.namespace, Name: certs.ServiceName})
	sb.AwaitGone(t, secret)
}

func TestNoAdmissionFailsWhileTheCAIsRotated(t *testing.T) {
	t.Parallel()
	store := func(host string, age time.Duration) func(*testing.T, *corev1.Secret) {
		return func(t *testing.T, secret *corev1.Secret) {
			chain, key, err := cert.GenerateSelfSignedCertKeyWithOptions(cert.SelfSignedCertKeyOptions{Host: host + "." + secret.Namespace + ".svc", MaxAge: age})
			require.NoError(t, err)
			secret.Data = map[string][]byte{corev1.TLSCertKey: chain, corev1.TLSPrivateKeyKey: key}
			require.NoError(t, sb.Client.Update(t.Context(), secret))
		}
	}
	for name, disturb := range map[string]func(*testing.T, *corev1.Secret){
		"deleted":   func(t *testing.T, secret *corev1.Secret) { sb.Delete(t, secret) },
		"garbled":   func(t *testing.T, secret *corev1.Secret) { sb.Patch(t, secret, `data: {tls.key: eA==}`) },
		"misnamed":  store("another", 0),
		"expired":   store(certs.ServiceName, time.Minute),
		"grown old": store(certs.ServiceName, 90*time.Minute+6*time.Second), // It is backdated by an hour, so it is due in 4 s.
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newReplicas(t)
			r.configure(t, "Mutating", "Validating")
			r.start(t)
			first := r.awaitSettled(t)

			secret := r.secret()
			sb.Get(t, secret)
			disturb(t, secret)
			validating := &admissionv1.ValidatingWebhookConfiguration{Name: r.namespace}
			sb.Await(t, validating, func() bool {
				require.NoError(t, r.admit(t.Context()))
				trusted, err := cert.ParseCertsPEM(validating.Webhooks[0].ClientConfig.CABundle)
				require.NoError(t, err)
				return len(trusted) == 1 && !trusted[0].Equal(first) && time.Until(trusted[0].NotAfter) > 300*24*time.Hour
			})
			require.NoError(t, r.admit(t.Context()))
		})
	}
}

func TestAWipedCAIsPutBack(t *testing.T) {
	t.Parallel()
	r := newReplicas(t)
	r.configure(t, "Mutating", "Validating")
	r.start(t)
	first := r.awaitSettled(t)

	sb.Kubectl(t, "patch", "validatingwebhookconfiguration", r.namespace, "--type=json", `--patch=[{"op": "remove", "path": "/webhooks/0/clientConfig/caBundle"}]`)

	assert.True(t, first.Equal(r.awaitSettled(t)), "the certificate was replaced for no reason")
}

func TestAGroupThatIsTurnedOffStopsNoRotation(t *testing.T) {
	t.Parallel()
	r := newReplicas(t)
	r.configure(t, "Mutating", "Validating")
	r.start(t)
	first := r.awaitSettled(t)

	sb.Delete(t, &admissionv1.MutatingWebhookConfiguration{Name: r.namespace})
	sb.Delete(t, r.secret())

	sandbox.Eventually(t, func(c *assert.CollectT) {
		serving, err := r.keepers[0].GetCertificate(nil)
		require.NoError(c, err)
		assert.Error(c, serving.Leaf.CheckSignatureFrom(first))
	})
}
