// Package apply makes an owner's objects equal to its manifests, by server-side apply.
//
// It reads no bodies to find drift. Whoever changes or removes a field takes it out of the set that Tenure
// manages, and that set is part of an object's metadata. So an object is in sync while it has its manifest's
// digest and the set is whole, however often its status changes.
package apply

import (
	"context"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/internal/identity"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/once"
	"github.com/tenure-operator/tenure/internal/ownership"
)

// Index holds the objects that have the owner label, cut down by Trim. A *watch.Set is one.
type Index interface {
	Ensure(ctx context.Context, kind schema.GroupKind) error
	Get(ref shared.ObjectRef) *objects.Metadata
	Labelled(value string) []*objects.Metadata
	Record(obj *objects.Metadata)
}

// Applier holds what is the same for all owners, and what it has learnt about each.
type Applier struct {
	Gate  *deletion.Gate
	Owned Index
	// Autoscalers lists HorizontalPodAutoscalers. It may be a cache.
	Autoscalers client.Reader
	Clock       clock.PassiveClock

	mu      sync.Mutex
	ledgers map[shared.ObjectRef]*ledger
}

// Adoption says which existing objects an owner may make its own. A living owner's are never among them.
type Adoption int

const (
	// AdoptNothing leaves alone every object that is not the owner's already.
	AdoptNothing Adoption = iota
	// AdoptUnmanaged takes objects that nothing manages, those of a vanished owner included.
	AdoptUnmanaged
	// AdoptAll also takes objects from other tools, with their fields, and removes those tools' marks.
	AdoptAll
)

// Options describes an owner and how it applies.
type Options struct {
	Owner shared.ObjectRef
	Actor identity.Actor
	// Tenant says that the author may not be allowed to read all that the index holds.
	Tenant bool
	// OnlyNamespace, if set, is the one namespace that the owner may reach.
	OnlyNamespace string
	Adoption      Adoption
	// Yields, if set, reports whether another living owner has let go of an object, so that it can be handed over.
	Yields func(ctx context.Context, owner, object shared.ObjectRef) bool
	// OwnerReference, if set, goes on every object that may have one (see ownership.Collectable). Every other
	// reference to one of Tenure's owners is removed.
	OwnerReference *metav1.OwnerReference
	// ExactData also removes the keys that others add to a Secret or a ConfigMap.
	ExactData bool
	// DryRun reports what would be done, as checked by the API server, and changes nothing.
	DryRun bool
}

// Session is one pass of one owner.
type Session struct {
	*Applier

	options Options
	ledger  *ledger
	owners  *ownership.Owners
	// scaled has, by namespace, the objects that a HorizontalPodAutoscaler names.
	scaled once.Map[string, sets.Set[shared.ObjectRef]]
	// listable has no error for the kinds that the account may list wherever the owner reaches.
	listable once.Map[schema.GroupVersionKind, string]
	// standing is the API server's word on whether the owner may still be referred to.
	standing struct {
		once sync.Once
		err  error
	}
}

// Begin starts a Session.
func (a *Applier) Begin(options Options) *Session {
	a.mu.Lock()
	defer a.mu.Unlock()
	book := a.ledgers[options.Owner]
	if book == nil || book.account != options.Actor.Username {
		book = newLedger(options.Actor.Username)
		if a.ledgers == nil {
			a.ledgers = map[shared.ObjectRef]*ledger{}
		}
		a.ledgers[options.Owner] = book
	}
	return &Session{Applier: a, options: options, ledger: book, owners: ownership.NewOwners(a.Gate.Inspector)}
}

// Forget drops what is known about an owner that is gone.
func (a *Applier) Forget(owner shared.ObjectRef) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.ledgers, owner)
}
