package distribution

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/distribution"
	"github.com/tenure-operator/tenure/internal/identity"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/watch"
)

// memory is what a distribution's account has read. These are the only bodies of Secrets that the operator keeps.
type memory struct {
	epoch     epoch
	originals map[shared.ObjectRef]distribution.Original
	conflicts map[shared.ObjectRef]conflict
	// listedAt is the cluster's version when the account was last allowed to list namespaces.
	listedAt string
}

// epoch is the time for which a memory is good: an edit or a run request has everything read again.
type epoch struct {
	uid        types.UID
	generation int64
	run        string
}

// view is a distribution.Cluster that asks again only when the operator's watches show a change. What those
// watches hold never stands in for the account's own right to read it.
type view struct {
	*memory

	account, operator distribution.Live
	watched           *watch.Set
}

func (r *reconciler) view(d *installer.Distribution, actor identity.Actor) *view {
	owner, now := distribution.Owner(d), epoch{d.UID, d.Generation, d.Annotations[shared.RunAnnotation]}
	stored, _ := r.memories.Load(owner)
	known, ok := stored.(*memory)
	if !ok || known.epoch != now {
		known = &memory{epoch: now, originals: map[shared.ObjectRef]distribution.Original{}}
		r.memories.Store(owner, known)
	}
	return &view{
		memory:   known,
		account:  distribution.Live{Reader: actor, Spec: &d.Spec},
		operator: distribution.Live{Reader: r.distributions},
		watched:  r.Everything,
	}
}

func (v *view) Namespaces(ctx context.Context) ([]*objects.Metadata, error) {
	all := v.watched.All(kinds.Namespace.GroupKind())
	unseen := func(namespace *objects.Metadata) bool { return objects.Newer(namespace.ResourceVersion, v.listedAt) }
	if v.listedAt != "" && !slices.ContainsFunc(all, unseen) {
		return all, nil
	}
	version, err := objects.Probe(ctx, v.account.Reader, kinds.Namespace, metav1.NamespaceAll)
	if err != nil {
		return nil, err
	}
	v.listedAt = version
	return all, nil
}

func (v *view) Original(ctx context.Context, ref shared.ObjectRef) (distribution.Original, error) {
	known, remembered := v.originals[ref]
	if watched := v.watched.Get(ref); remembered && watched != nil && watched.ResourceVersion == known.Version {
		return known, nil
	}
	delete(v.originals, ref)
	original, err := v.account.Original(ctx, ref)
	if err == nil {
		v.originals[ref] = original
	}
	return original, err
}

func (v *view) Distributions(ctx context.Context) ([]installer.Distribution, error) {
	return v.operator.Distributions(ctx)
}
