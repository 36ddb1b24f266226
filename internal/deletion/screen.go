package deletion

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/ownership"
)

// Screen splits candidates into those that the gate would delete, and results for those that it would not.
// It only reads. Holds and previews count what it lets through.
func (r *Run) Screen(ctx context.Context, candidates []*objects.Metadata) (doomed []*objects.Metadata, stopped []Result) {
	var containers []*objects.Metadata
	for _, obj := range candidates {
		switch stop := r.Check(ctx, obj); {
		case stop != nil:
			stopped = append(stopped, *stop)
		case isContainer(obj):
			containers = append(containers, obj)
		default:
			doomed = append(doomed, obj)
		}
	}
	for i, stop := range r.checkContents(ctx, containers, doomed) {
		if stop != nil {
			stopped = append(stopped, *stop)
		} else {
			doomed = append(doomed, containers[i])
		}
	}
	return doomed, stopped
}

// Check applies the rules that concern the object itself. It returns nil if none stops the deletion.
func (r *Run) Check(ctx context.Context, obj *objects.Metadata) *Result {
	isNamespace := shared.RefTo(obj).GroupKind() == kinds.Namespace.GroupKind()
	switch mark := ownership.KeptBy(obj); {
	case mark != "":
		return spared(obj, ReasonKept, "it has the mark "+mark)
	case obj.DeletionTimestamp != nil:
		return spared(obj, ReasonTerminating, "it is being deleted already")
	case isNamespace && (obj.Name == metav1.NamespaceDefault || r.gate.SystemNamespace(obj.Name)):
		return spared(obj, ReasonProtected, "it is a protected namespace")
	case ownership.PartOfTenure(obj):
		return spared(obj, ReasonProtected, "it is part of Tenure's installation")
	}
	return r.checkOwner(ctx, obj)
}

func (r *Run) checkOwner(ctx context.Context, obj *objects.Metadata) *Result {
	owner, owned := ownership.Of(obj)
	if r.order.Cause.ownObjectsOnly() {
		if !owned || owner != r.order.Owner {
			return spared(obj, ReasonNotOwned, "it does not belong to "+r.order.Owner.String())
		}
		return nil
	}
	if !owned || !ownership.Restores(owner) {
		return nil
	}
	alive, err := r.owners.Alive(ctx, owner)
	if err != nil {
		return failed(obj, ReasonDoubt, err)
	}
	if !alive {
		return nil
	}
	stop := spared(obj, ReasonOwned, "it belongs to "+owner.String()+", which would make it again")
	stop.Protector = owner
	return stop
}
