package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/agent"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/ownership"
	"github.com/tenure-operator/tenure/internal/pass"
	"github.com/tenure-operator/tenure/internal/status"
)

// launchTimeout fits within the time that the manager takes to shut down.
const launchTimeout = 15 * time.Second

// launch is a run whose start is recorded, and whose Job is known not to have been made. Only the process that
// wrote the record can know that: to any other, the Job may have run and been deleted.
type launch struct {
	job   string
	parts []client.Object
}

// start begins the next run.
func (r *reconciler) start(ctx context.Context, p *pass.Pass, action *installer.AgentAction) (pass.Outcome, error) {
	next := agent.Next(action)
	parts, err := r.prepare(ctx, action, next.Job)
	if err != nil {
		if !errors.Is(err, pass.ErrSuperseded) {
			action.Status.Phase = cmp.Or(action.Status.Phase, installer.PhasePending)
		}
		return pass.Outcome{}, err
	}

	// Neither an edit nor a shutdown may come between the record and the Job, which would lose the run.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), launchTimeout)
	defer cancel()
	if err := p.Record(ctx, shared.StartedAnnotation, next.String()); err != nil {
		return pass.Outcome{}, err
	}
	enter(action, next)
	owed := &launch{job: next.Job, parts: parts}
	r.owed.Store(p.Owner, owed)
	return r.launch(ctx, action, owed)
}

// prepare returns the parts of a run that can start now. The API server is asked first, so that a refusal does
// not use up the run.
func (r *reconciler) prepare(ctx context.Context, action *installer.AgentAction, name string) ([]client.Object, error) {
	config, err := agent.Config(ctx, r.Operator, action)
	if err != nil {
		return nil, err
	}
	if err := r.storeRetention(ctx, action, config); err != nil {
		return nil, err
	}
	parts, err := agent.Parts(action, config, name)
	if err != nil {
		return nil, err
	}
	if action.Status.Run != nil {
		if err := r.requireQuiet(ctx, action); err != nil {
			return nil, err
		}
	}
	err = r.create(ctx, action, parts, client.DryRunAll)
	if apierrors.IsInvalid(err) {
		return nil, status.Retrying(shared.ReasonInvalidSpec, "%w; correct the action or its config", err)
	}
	return parts, err
}

// storeRetention gives the config's TTLs to an action that came before it, for which the webhook could not.
func (r *reconciler) storeRetention(ctx context.Context, action *installer.AgentAction, config installer.AgentConfigSpec) error {
	completed := action.DeepCopy()
	completed.Spec.Retention = agent.FirstRetention(action.Spec.Retention, config.Retention)
	if agent.HasBothTTLs(action.Spec.Retention) || !agent.HasBothTTLs(completed.Spec.Retention) {
		return nil
	}
	err := r.Operator.Patch(ctx, completed, client.MergeFromWithOptions(action, client.MergeFromWithOptimisticLock{}))
	if err != nil && !apierrors.IsConflict(err) {
		return fmt.Errorf("storing the config's TTLs: %w", err)
	}
	return pass.ErrSuperseded
}

// requireQuiet keeps two runs from overlapping: pods outlive a Job that was deleted.
func (r *reconciler) requireQuiet(ctx context.Context, action *installer.AgentAction) error {
	pods, err := listPods(ctx, r.Operator, action)
	if going := slices.IndexFunc(pods, func(pod corev1.Pod) bool { return !agent.PodEnded(&pod) }); going >= 0 {
		return status.Waiting(string(installer.PhasePending), "the next run starts once pod %s of an earlier one has ended", pods[going].Name)
	}
	return err
}

func (r *reconciler) owedLaunch(action *installer.AgentAction) *launch {
	stored, _ := r.owed.Load(agent.Owner(action))
	if owed, ok := stored.(*launch); ok && owed.job == action.Status.Run.Job {
		return owed
	}
	return nil
}

func (r *reconciler) launch(ctx context.Context, action *installer.AgentAction, owed *launch) (pass.Outcome, error) {
	if err := r.create(ctx, action, owed.parts); err != nil {
		return pass.Outcome{}, err
	}
	r.owed.Delete(agent.Owner(action))
	r.Events.Normal(action, "Started", fmt.Sprintf("Run %d: made Job %s", action.Status.Run.Number, owed.job))
	action.Status.Message = "the Job has no pod yet"
	return verdict(action, atOnce)
}

// create makes those of the parts that the action does not have yet. It never writes to an object that exists.
func (r *reconciler) create(ctx context.Context, action *installer.AgentAction, parts []client.Object, options ...client.CreateOption) error {
	for _, part := range parts {
		address := objects.Slim(part)
		err := r.Operator.Create(ctx, part.DeepCopyObject().(client.Object), options...) //nolint:forcetypeassert // A copy has the type of its original.
		if err == nil {
			continue
		}
		// Any error can hide that it exists: a reply may be lost, and a quota that it fills answers before its name does.
		switch live, unread := objects.GetMetadata(ctx, r.Operator, address); {
		case unread != nil:
			return fmt.Errorf("making the run's %s: %w", address.Kind, err)
		case !owns(action, live):
			return status.Retrying(shared.ReasonConflict, "%s exists, and is not this action's: delete it, or make the action again", shared.RefTo(address))
		}
	}
	return nil
}

func owns(action *installer.AgentAction, obj shared.Identified) bool {
	owner, owned := ownership.Of(obj)
	return owned && owner == agent.Owner(action)
}
