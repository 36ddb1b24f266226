package deletion

import (
	"cmp"
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/metrics"
	"github.com/tenure-operator/tenure/internal/objects"
)

const (
	// maxJudgements bounds the chase of an object that never stops changing.
	maxJudgements  = 5
	requestTimeout = 40 * time.Second
)

var errRestless = errors.New("it changed every time that it was judged")

// Delete deletes those of the candidates that no rule spares, and returns a result for each, in order. Each
// candidate must have the UID and the resource version by which it was judged. When ctx ends, no more start.
//
// Namespaces and CRDs go last, and are searched just before, when the rest is known to be gone.
func (r *Run) Delete(ctx context.Context, candidates ...*objects.Metadata) []Result {
	results := make([]Result, len(candidates))
	deleteAll := func(indexes []int) {
		_ = r.gate.Limiter.Each(ctx, len(indexes), func(i int) {
			results[indexes[i]] = *r.deleteOne(ctx, candidates[indexes[i]])
		})
	}

	var plain, last, cleared []int
	var containers []*objects.Metadata
	for i, obj := range candidates {
		if !isContainer(obj) {
			plain = append(plain, i)
		} else if stop := r.Check(ctx, obj); stop != nil {
			results[i] = *stop
		} else {
			last, containers = append(last, i), append(containers, obj)
		}
	}
	deleteAll(plain)
	for i, stop := range r.checkContents(ctx, containers, nil) {
		if stop != nil {
			results[last[i]] = *stop
		} else {
			cleared = append(cleared, last[i])
		}
	}
	deleteAll(cleared)

	for i := range results {
		if results[i].Verdict == "" {
			results[i] = *failed(candidates[i], ReasonInterrupted, context.Cause(ctx))
		}
	}
	return results
}

func (r *Run) deleteOne(ctx context.Context, obj *objects.Metadata) *Result {
	for range maxJudgements {
		if stop := r.Check(ctx, obj); stop != nil {
			return stop
		}
		switch err := r.send(ctx, obj); {
		case err == nil:
			return result(obj, Deleted, string(Deleted), "")
		case apierrors.IsNotFound(err):
			return result(obj, Gone, string(Gone), "")
		case !apierrors.IsConflict(err):
			metrics.DeletionFailures.WithLabelValues(string(r.order.Cause)).Inc()
			return failed(obj, ReasonRefused, err)
		}
		var stop *Result
		if obj, stop = r.judgeAgain(ctx, obj); stop != nil {
			return stop
		}
	}
	return failed(obj, ReasonDoubt, errRestless)
}

// send makes the request. Once sent it is seen through, so that no deletion goes unlogged or uncounted.
func (r *Run) send(ctx context.Context, obj *objects.Metadata) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
	defer cancel()
	err := r.order.Actor.Delete(ctx, objects.Named(obj.GroupVersionKind(), obj.Namespace, obj.Name),
		client.Preconditions{UID: &obj.UID, ResourceVersion: &obj.ResourceVersion},
		client.PropagationPolicy(cmp.Or(r.order.Propagation, metav1.DeletePropagationBackground)))
	if err != nil {
		return err
	}

	metrics.Deletions.WithLabelValues(string(r.order.Cause)).Inc()
	facts := []any{"object", shared.RefTo(obj).String(), "uid", string(obj.UID), "cause", string(r.order.Cause), "account", r.order.Actor.Username}
	if r.order.Owner.Name != "" {
		facts = append(facts, "owner", r.order.Owner.String())
	}
	log.FromContext(ctx).Info("Deleted", facts...)
	return nil
}

// judgeAgain returns the present state of an object that has changed, or else what stops its deletion.
func (r *Run) judgeAgain(ctx context.Context, obj *objects.Metadata) (*objects.Metadata, *Result) {
	live, err := objects.Get(ctx, r.order.Actor, obj)
	switch {
	case apierrors.IsNotFound(err):
		return nil, result(obj, Gone, string(Gone), "")
	case err != nil:
		return nil, failed(obj, ReasonDoubt, err)
	case live.GetUID() != obj.UID:
		return nil, spared(obj, ReasonChanged, "another object has taken its name")
	case r.order.StillWanted == nil:
		return objects.Slim(live), nil
	}
	switch wanted, err := r.order.StillWanted(ctx, live); {
	case err != nil:
		return nil, failed(obj, ReasonDoubt, err)
	case !wanted:
		return nil, spared(obj, ReasonChanged, "it has changed, and is no longer to be deleted")
	}
	return objects.Slim(live), nil
}
