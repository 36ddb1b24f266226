// Package identity decides whose rights an owner's work runs with, and acts with exactly those.
//
// Who may name which account is not decided here, but by the admission policies in config/policy, which hold
// while the operator is down.
package identity

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/status"
)

// +kubebuilder:rbac:groups="",resources=serviceaccounts,verbs=impersonate

// Account is a service account.
type Account struct {
	Namespace, Name string
}

// DefaultAdmin is the admin account of an installation with the default settings.
var DefaultAdmin = Account{Namespace: "tenure-system", Name: "tenure-admin"}

// Username returns the name by which the API server knows the account.
func (a Account) Username() string {
	return "system:serviceaccount:" + a.Namespace + ":" + a.Name
}

// Resolve returns the account that a spec names, or admin if it names none. The namespace is the owner's,
// and is empty for a cluster-scoped one: a namespaced owner can never name an account from elsewhere.
func Resolve(namespace string, spec shared.Account, admin Account) Account {
	if spec.ServiceAccountName == "" {
		return admin
	}
	return Account{Namespace: cmp.Or(namespace, spec.ServiceAccountNamespace), Name: spec.ServiceAccountName}
}

// Actor sends requests under one name, with no cache between it and the API server.
type Actor struct {
	client.Client

	Username string
}

// Directory looks objects up without a request.
type Directory interface {
	Ensure(ctx context.Context, kind schema.GroupKind) error
	Get(ref shared.ObjectRef) *objects.Metadata
}

// Actors makes Actors that share the operator's connection.
type Actors struct {
	Config *rest.Config
	// Options must hold the operator's HTTP client, scheme and REST mapper.
	Options   client.Options
	Directory Directory
	Admin     Account
}

// For returns the Actor of an owner in the given namespace.
func (a *Actors) For(ctx context.Context, namespace string, spec shared.Account) (Actor, error) {
	return a.As(ctx, Resolve(namespace, spec, a.Admin))
}

// As returns an Actor that impersonates account. The API server lets a deleted account be impersonated for
// as long as its bindings stand; As does not, so that deleting an account stops its work.
func (a *Actors) As(ctx context.Context, account Account) (Actor, error) {
	if err := a.Directory.Ensure(ctx, kinds.ServiceAccount.GroupKind()); err != nil {
		return Actor{}, err
	}
	if a.Directory.Get(shared.ObjectRef{Kind: kinds.ServiceAccount.Kind, Namespace: account.Namespace, Name: account.Name}) == nil {
		return Actor{}, status.Retrying(shared.ReasonAccountNotFound,
			"service account %s/%s does not exist: create it, or change spec.serviceAccountName", account.Namespace, account.Name)
	}
	return a.EvenIfGone(account)
}

// EvenIfGone returns an Actor with whatever bindings are left to account. It is for removing what a deleted
// owner made, which must not depend on whether the owner or its account went first.
func (a *Actors) EvenIfGone(account Account) (Actor, error) {
	options := a.Options
	options.HTTPClient = &http.Client{Transport: transport.NewImpersonatingRoundTripper(
		transport.ImpersonationConfig{UserName: account.Username()}, a.Options.HTTPClient.Transport)}
	impersonating, err := objects.NewClient(a.Config, options)
	if err != nil {
		return Actor{}, fmt.Errorf("making a client for %s: %w", account.Username(), err)
	}
	return Actor{Client: impersonating, Username: account.Username()}, nil
}
