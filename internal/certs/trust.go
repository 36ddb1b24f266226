package certs

import (
	"bytes"
	"context"
	"crypto/x509"
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func configurationKinds() []client.Object {
	return []client.Object{&admissionv1.MutatingWebhookConfiguration{}, &admissionv1.ValidatingWebhookConfiguration{}}
}

// endpoints points at the client settings of each webhook in a configuration.
func endpoints(configuration client.Object) (all []*admissionv1.WebhookClientConfig) {
	switch typed := configuration.(type) {
	case *admissionv1.MutatingWebhookConfiguration:
		for i := range typed.Webhooks {
			all = append(all, &typed.Webhooks[i].ClientConfig)
		}
	case *admissionv1.ValidatingWebhookConfiguration:
		for i := range typed.Webhooks {
			all = append(all, &typed.Webhooks[i].ClientConfig)
		}
	}
	return all
}

func (k *Keeper) readConfigurations(ctx context.Context) (found []client.Object, missing []string, err error) {
	for _, name := range k.Configurations {
		for _, configuration := range configurationKinds() {
			switch err := k.client.Get(ctx, client.ObjectKey{Name: name}, configuration); {
			case apierrors.IsNotFound(err):
				missing = append(missing, err.Error())
			case err != nil:
				return nil, nil, err
			default:
				found = append(found, configuration)
			}
		}
	}
	return found, missing, nil
}

// inject makes a configuration trust the latest certificate, alone or beside what it trusts already.
func (k *Keeper) inject(ctx context.Context, configuration client.Object, latest *certificate, alone bool) error {
	before := configuration.DeepCopyObject().(client.Object) //nolint:forcetypeassert // A copy has the same type.
	changed := false
	for _, endpoint := range endpoints(configuration) {
		cas := []*x509.Certificate{latest.ca}
		if !alone {
			cas = append(slices.DeleteFunc(trustedBy(endpoint), latest.ca.Equal), latest.ca)
		}
		bundle, err := cert.EncodeCertificates(cas...)
		if err != nil {
			return err
		}
		changed = changed || !bytes.Equal(bundle, endpoint.CABundle)
		endpoint.CABundle = bundle
	}
	if !changed {
		return nil
	}
	if err := k.client.Patch(ctx, configuration, client.StrategicMergeFrom(before, client.MergeFromWithOptimisticLock{})); err != nil {
		return fmt.Errorf("putting the CA in webhook configuration %s: %w", configuration.GetName(), err)
	}
	return nil
}

func trustedBy(endpoint *admissionv1.WebhookClientConfig) []*x509.Certificate {
	cas, _ := cert.ParseCertsPEM(endpoint.CABundle) // An empty or broken bundle trusts nothing.
	return cas
}

func allTrust(configurations []client.Object, c *certificate) bool {
	for _, configuration := range configurations {
		for _, endpoint := range endpoints(configuration) {
			if !slices.ContainsFunc(trustedBy(endpoint), c.ca.Equal) {
				return false
			}
		}
	}
	return true
}
