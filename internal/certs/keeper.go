// Package certs makes and rotates the certificate of Tenure's webhooks.
//
// Each certificate has a CA of its own, whose key is thrown away once it has signed. A rotation has four steps,
// so that the API server trusts whatever any replica serves at every moment:
//
//  1. A replica replaces the Secret, because it is missing, unusable or old.
//  2. The new CA joins the earlier ones in the webhook configurations.
//  3. When the API servers have had time to notice, each replica serves the new certificate.
//  4. When every replica has had time to do so, the earlier CAs are removed.
//
// Every replica takes every step, and resource versions settle their races. None waits for a leader or the kubelet.
package certs

import (
	"context"
	"crypto/tls"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Keeper keeps a certificate in a Secret, its CA in the webhook configurations, and both in step with what this
// replica serves.
type Keeper struct {
	// Namespace holds the Service and the Secret.
	Namespace string
	// Configurations names the webhook configurations. Each name has a mutating and a validating one.
	Configurations []string
	// Settle is how long the API servers get to notice a new CA.
	Settle time.Duration
	// Overlap is how long a replaced CA stays trusted.
	Overlap time.Duration

	client  client.Client
	serving atomic.Pointer[certificate]
	// trusted is the newest certificate whose CA this replica has seen in every configuration.
	trusted      *certificate
	trustedSince time.Time
}

// NewKeeper returns a Keeper with the times that suit a real cluster.
func NewKeeper(namespace string, configurations []string) *Keeper {
	return &Keeper{Namespace: namespace, Configurations: configurations, Settle: 10 * time.Second, Overlap: 10 * time.Minute}
}

// GetCertificate is for tls.Config. It fails until the API server trusts a certificate, and so does a readiness
// check that shakes hands with the webhook server.
func (k *Keeper) GetCertificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	serving := k.serving.Load()
	if serving == nil {
		return nil, errors.New("the webhook configurations trust no certificate yet")
	}
	return &serving.Certificate, nil
}

// Reconcile takes whichever steps of a rotation are due.
func (k *Keeper) Reconcile(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	next, err := k.rotate(ctx)
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
		return reconcile.Result{RequeueAfter: 100 * time.Millisecond}, nil // Another replica was first.
	}
	return reconcile.Result{RequeueAfter: next}, err
}

func (k *Keeper) rotate(ctx context.Context) (next time.Duration, err error) {
	// Configurations are read before the Secret. A replica with an outdated CA then holds outdated configurations
	// too, and its write is refused.
	configurations, missing, err := k.readConfigurations(ctx)
	if err != nil {
		return 0, err
	}
	latest, err := k.readOrIssue(ctx)
	if err != nil {
		return 0, err
	}
	now := time.Now()
	retireEarlier := latest.is(k.serving.Load()) && now.Sub(k.trustedSince) >= k.Overlap
	for _, configuration := range configurations {
		if err := k.inject(ctx, configuration, latest, retireEarlier); err != nil {
			return 0, err
		}
	}
	if !latest.is(k.trusted) {
		k.trusted, k.trustedSince = latest, time.Now()
	}

	serving := k.serving.Load()
	// Only the first certificate waits for them all: later, a configuration goes when its group is turned off.
	if serving == nil && len(missing) > 0 {
		log.FromContext(ctx).Info("Waiting for webhook configurations", "missing", missing)
		return 0, nil
	}
	if !latest.is(serving) && (serving == nil || !allTrust(configurations, serving) || now.Sub(k.trustedSince) >= k.Settle) {
		k.serving.Store(latest)
		log.FromContext(ctx).Info("Serving a webhook certificate", "ca", latest.ca.Subject.CommonName, "renewal", latest.renewal())
	}
	return untilFirst(now, k.trustedSince.Add(k.Settle), k.trustedSince.Add(k.Overlap), latest.renewal()), nil
}

// untilFirst is the wait for the first of the times that lie ahead. Timers stand still while a machine sleeps,
// so it is a day at most.
func untilFirst(now time.Time, times ...time.Time) time.Duration {
	ahead := slices.DeleteFunc(append(times, now.Add(24*time.Hour)), func(t time.Time) bool { return !t.After(now) })
	return slices.MinFunc(ahead, time.Time.Compare).Sub(now)
}
