// Package pass wraps a reconciler's work in what every pass needs: a fresh object, the admission policies in
// force, an end to the work when the spec changes, one status write, and a requeue.
package pass

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/internal/status"
)

// ErrSuperseded ends a pass whose resource was changed or deleted under it. Another pass follows.
var ErrSuperseded = errors.New("the resource has changed")

// Pass writes to the resource that is being reconciled. It is not for use by several goroutines.
type Pass struct {
	// Owner names the resource.
	Owner shared.ObjectRef

	client client.Client
	events status.Events
	// object is the work's copy, and stored is the latest that the API server is known to have.
	object, stored shared.Resource
	// saved is object as it was when its status was last the stored one.
	saved shared.Resource
}

// Save writes the status now, if it has changed. Every pass ends with that; work calls it only for what must
// be stored before it acts.
func (p *Pass) Save(ctx context.Context) error {
	p.saved.SetAnnotations(p.object.GetAnnotations())
	p.saved.SetFinalizers(p.object.GetFinalizers())
	if equality.Semantic.DeepEqual(p.saved, p.object) {
		return nil
	}
	err := p.write(ctx, func() (shared.Resource, error) {
		next := clone(p.object)
		next.SetResourceVersion(p.stored.GetResourceVersion())
		next.SetManagedFields(nil)
		return next, p.client.Status().Update(ctx, next)
	})
	if err != nil {
		return fmt.Errorf("writing the status: %w", err)
	}
	p.saved = clone(p.object)
	return nil
}

// Record stores a fact in an annotation, where it survives the loss of the status. It fails with
// ErrSuperseded if the spec or that annotation is no longer what the work saw, so a fact is recorded once.
func (p *Pass) Record(ctx context.Context, key, value string) error {
	seen := p.object.GetAnnotations()[key]
	if seen == value {
		return nil
	}
	unchanged := func() bool { return p.stored.GetAnnotations()[key] == seen }
	return p.patch(ctx, unchanged, annotate(key, value))
}

// AddFinalizer makes the resource outlast its deletion until RemoveFinalizer.
func (p *Pass) AddFinalizer(ctx context.Context) error {
	if controllerutil.ContainsFinalizer(p.object, shared.Finalizer) {
		return nil
	}
	return p.patch(ctx, nil, func(obj shared.Resource) { controllerutil.AddFinalizer(obj, shared.Finalizer) })
}

// RemoveFinalizer lets a deleted resource go.
func (p *Pass) RemoveFinalizer(ctx context.Context) error {
	if !controllerutil.ContainsFinalizer(p.object, shared.Finalizer) {
		return nil
	}
	return p.patch(ctx, nil, func(obj shared.Resource) { controllerutil.RemoveFinalizer(obj, shared.Finalizer) })
}

// RunRequested reports whether the run annotation has a value that has not been acted on.
func (p *Pass) RunRequested() bool {
	annotations := p.object.GetAnnotations()
	run := annotations[shared.RunAnnotation]
	return run != "" && run != annotations[shared.HandledRunAnnotation] && run != p.object.SharedStatus().LastHandledRun
}

// ClaimRun uses up the run annotation's value for good, before work that must not be done twice.
func (p *Pass) ClaimRun(ctx context.Context) error {
	if err := p.Record(ctx, shared.HandledRunAnnotation, p.object.GetAnnotations()[shared.RunAnnotation]); err != nil {
		return err
	}
	p.EchoRun()
	return nil
}

// EchoRun reports in the status that the run annotation was acted on. It is enough for work that is harmless
// to repeat.
func (p *Pass) EchoRun() {
	if run := p.object.GetAnnotations()[shared.RunAnnotation]; run != "" {
		p.object.SharedStatus().LastHandledRun = run
	}
}

// Release returns nil if a deletion may go ahead: it needs no approval, or has one, which is now used up.
// Otherwise it puts the hold in held, a field of the status, and returns the problem to report.
func (p *Pass) Release(ctx context.Context, held **shared.Hold, proposal deletion.Proposal) error {
	standing := *held
	hold := proposal.Hold(p.object, standing)
	*held = hold
	switch {
	case hold == nil:
		return nil
	case !deletion.Approved(p.object, hold):
		problem := deletion.HeldError(hold)
		if hold != standing {
			p.events.Warning(p.object, shared.ReasonHeld, problem.Error())
		}
		return problem
	}
	stillApproved := func() bool {
		return deletion.Approved(p.stored, hold) && p.stored.GetAnnotations()[shared.UsedApprovalAnnotation] != hold.Digest
	}
	if err := p.patch(ctx, stillApproved, annotate(shared.UsedApprovalAnnotation, hold.Digest)); err != nil {
		return err
	}
	*held = nil
	p.events.Normal(p.object, "Approved", fmt.Sprintf("The deletion of %s was approved.", status.Count(len(proposal.Doomed), "object")))
	return nil
}

// patch changes the stored metadata, and then the work's copy, if the spec is the same and holds (unless nil) is true.
func (p *Pass) patch(ctx context.Context, holds func() bool, change func(shared.Resource)) error {
	err := p.write(ctx, func() (shared.Resource, error) {
		if p.stored.GetGeneration() != p.object.GetGeneration() || holds != nil && !holds() {
			return nil, ErrSuperseded
		}
		next := clone(p.stored)
		change(next)
		return next, p.client.Patch(ctx, next, client.MergeFromWithOptions(p.stored, client.MergeFromWithOptimisticLock{}))
	})
	if err == nil {
		change(p.object)
	}
	return err
}

// write sends a request that depends on p.stored, and reads the resource again for as long as that is stale.
func (p *Pass) write(ctx context.Context, send func() (shared.Resource, error)) error {
	err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		written, err := send()
		if err == nil {
			p.stored = written
		}
		if !apierrors.IsConflict(err) {
			return err
		}
		live := blank(p.object)
		if err := p.client.Get(ctx, client.ObjectKeyFromObject(p.object), live); err != nil {
			return err
		}
		if live.GetUID() != p.object.GetUID() {
			return ErrSuperseded
		}
		p.stored = live
		return err
	})
	if apierrors.IsNotFound(err) {
		return ErrSuperseded
	}
	return err
}

func annotate(key, value string) func(shared.Resource) {
	return func(obj shared.Resource) {
		annotations := map[string]string{}
		maps.Copy(annotations, obj.GetAnnotations())
		annotations[key] = value
		obj.SetAnnotations(annotations)
	}
}

func clone[T shared.Resource](obj T) T {
	return obj.DeepCopyObject().(T) //nolint:forcetypeassert // A copy has the type of its original.
}

func blank[T shared.Resource](like T) T {
	return reflect.New(reflect.TypeOf(like).Elem()).Interface().(T) //nolint:forcetypeassert // It is made from that type.
}
