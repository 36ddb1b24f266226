package certs

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/tenure-operator/tenure/apis/shared"
)

const (
	// ServiceName is the Service through which the API server calls the webhooks.
	ServiceName = "tenure-webhook"
	// SecretName is the Secret that holds the certificate. Deleting it starts a rotation.
	SecretName = "tenure-webhook-tls"
)

// certificate is a serving certificate, with the CA that signed it.
type certificate struct {
	tls.Certificate
	ca *x509.Certificate
}

func parse(secret *corev1.Secret) (*certificate, error) {
	pair, err := tls.X509KeyPair(secret.Data[corev1.TLSCertKey], secret.Data[corev1.TLSPrivateKeyKey])
	if err != nil {
		return nil, err
	}
	ca, err := x509.ParseCertificate(pair.Certificate[len(pair.Certificate)-1])
	if err != nil {
		return nil, err
	}
	return &certificate{pair, ca}, pair.Leaf.CheckSignatureFrom(ca)
}

func (c *certificate) is(other *certificate) bool {
	return other != nil && c.Leaf.Equal(other.Leaf)
}

// renewal is when two thirds of the certificate's life have passed.
func (c *certificate) renewal() time.Time {
	return c.Leaf.NotAfter.Add(-c.Leaf.NotAfter.Sub(c.Leaf.NotBefore) / 3)
}

// readOrIssue returns the Secret's certificate, after replacing one that is missing, unusable or due for renewal.
func (k *Keeper) readOrIssue(ctx context.Context) (*certificate, error) {
	host := ServiceName + "." + k.Namespace + ".svc"
	secret := &corev1.Secret{Namespace: k.Namespace, Name: SecretName, Type: corev1.SecretTypeTLS}
	_, err := controllerutil.CreateOrUpdate(ctx, k.client, secret, func() error {
		if stored, err := parse(secret); err == nil && stored.Leaf.VerifyHostname(host) == nil && time.Now().Before(stored.renewal()) {
			return nil
		}
		return k.issue(ctx, secret, host)
	})
	if err != nil {
		return nil, fmt.Errorf("keeping Secret %s/%s: %w", k.Namespace, SecretName, err)
	}
	return parse(secret)
}

func (k *Keeper) issue(ctx context.Context, secret *corev1.Secret, host string) error {
	// The Service owns the Secret, so that no key stays behind however Tenure is removed.
	var service corev1.Service
	if err := k.client.Get(ctx, client.ObjectKey{Namespace: k.Namespace, Name: ServiceName}, &service); err != nil {
		return err
	}
	chain, key, err := cert.GenerateSelfSignedCertKey(host, nil, nil)
	if err != nil {
		return err
	}
	secret.Data = map[string][]byte{corev1.TLSCertKey: chain, corev1.TLSPrivateKeyKey: key}
	metav1.SetMetaDataLabel(&secret.ObjectMeta, shared.InstallationLabel, "true")
	return controllerutil.SetOwnerReference(&service, secret, k.client.Scheme())
}
