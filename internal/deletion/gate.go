// Package deletion is the one gate that every deletion by Tenure passes through.
package deletion

import (
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/fanout"
	"github.com/tenure-operator/tenure/internal/identity"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/ownership"
)

// Cause says why objects are deleted.
type Cause string

const (
	// Prune deletes what left git.
	Prune Cause = "prune"
	// Recreate deletes an object that cannot be changed in place.
	Recreate Cause = "recreate"
	// Withdraw deletes what an installer resource made and no longer needs.
	Withdraw Cause = "withdraw"
	// Cleanup deletes what a policy matches.
	Cleanup Cause = "cleanup"
	// TTL deletes what has expired.
	TTL Cause = "ttl"
)

// Causes lists every Cause.
var Causes = []Cause{Prune, Recreate, Withdraw, Cleanup, TTL}

// ownObjectsOnly tells an owner that removes its own objects from a rule that removes anyone's.
func (c Cause) ownObjectsOnly() bool { return c != Cleanup && c != TTL }

// Gate holds what is the same for all deletions.
type Gate struct {
	// Inspector looks for reasons to spare an object, also where the deleting account cannot see. It has no cache.
	Inspector client.Reader
	Catalog   *kinds.Catalog
	Limiter   *fanout.Limiter
	// Protected names Tenure's own namespace, and any others that are to be treated like kube-system.
	Protected []string
}

// SystemNamespace reports whether a namespace is the cluster's or Tenure's, or is protected like them.
func (g *Gate) SystemNamespace(name string) bool {
	return strings.HasPrefix(name, "kube-") || slices.Contains(g.Protected, name)
}

// Order says on whose behalf objects are deleted, and how.
type Order struct {
	Cause Cause
	// Owner is the resource that wants the deletion. For a TTL there is none.
	Owner shared.ObjectRef
	// Actor sends the requests. Screening needs none.
	Actor identity.Actor
	// Propagation is Background if it is empty, whatever the kind's own default.
	Propagation metav1.DeletionPropagation
	// StillWanted judges again an object that changed after it was judged. The gate checks its own rules
	// again too, ownership among them. If StillWanted is nil, they are the only ones.
	StillWanted func(context.Context, *unstructured.Unstructured) (bool, error)
}

// Run carries out one Order. It remembers which owners are alive, so it must not outlast a pass.
type Run struct {
	gate   *Gate
	order  Order
	owners *ownership.Owners
}

// Open starts a Run.
func (g *Gate) Open(order Order) *Run {
	return &Run{gate: g, order: order, owners: ownership.NewOwners(g.Inspector)}
}
