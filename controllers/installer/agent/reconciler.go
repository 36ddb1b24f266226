// Package agent reconciles AgentActions.
package agent

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/agent"
	"github.com/tenure-operator/tenure/internal/pass"
	"github.com/tenure-operator/tenure/internal/platform"
	"github.com/tenure-operator/tenure/internal/status"
)

// +kubebuilder:rbac:groups=installer.tenure.dev,resources=agentactions,verbs=patch
// +kubebuilder:rbac:groups=installer.tenure.dev,resources=agentactions/status;agentactions/finalizers,verbs=update
// +kubebuilder:rbac:groups=batch,resources=jobs,verbs=create;patch;delete
// +kubebuilder:rbac:groups="",resources=secrets;persistentvolumeclaims,verbs=create;patch;delete

const (
	workers = 8
	// atOnce asks for another pass as soon as this one's status is stored.
	atOnce = time.Nanosecond
)

type reconciler struct {
	*platform.Platform

	// workloads caches the Jobs and the pods that have the owner label.
	workloads client.Reader
	// owed holds a *launch for each action whose start this process has recorded, until its Job is made.
	owed sync.Map
}

// Setup adds the controller to mgr.
func Setup(mgr manager.Manager, services *platform.Platform) error {
	workloads, err := newWorkloadCache(mgr)
	if err != nil {
		return err
	}
	r := &reconciler{Platform: services, workloads: workloads}
	return pass.Controller[*installer.AgentAction]{
		Kind:    &installer.AgentAction{},
		Workers: workers,
		Work:    r.reconcile,
		Forget:  r.forget,
		Watch:   watches(mgr, workloads, services.Owned),
	}.Register(mgr, services)
}

func (r *reconciler) reconcile(ctx context.Context, p *pass.Pass, action *installer.AgentAction) (pass.Outcome, error) {
	if action.DeletionTimestamp != nil {
		return pass.Outcome{}, nil // The garbage collector takes what it made.
	}
	if err := r.recall(ctx, p, action); err != nil {
		return pass.Outcome{}, err
	}
	if action.Status.Run == nil {
		return r.start(ctx, p, action)
	}
	if owed := r.owedLaunch(action); owed != nil && !agent.Due(action) {
		return r.launch(ctx, action, owed)
	}

	stored := action.Status.Phase
	recheck, unobserved := r.observe(ctx, action)
	action.Status.ExpirationTime = agent.Expiry(action)
	ended := action.Status.Phase.Ended()
	if ended && action.Status.Phase != stored {
		// Nothing is removed or started until a later pass has read this outcome back.
		r.announce(action)
		return verdict(action, atOnce)
	}

	remaining, unswept := r.sweep(ctx, action)
	again := cmp.Or(recheck, remaining)
	if ended && unobserved == nil && agent.Due(action) {
		outcome, problem := r.start(ctx, p, action)
		return pass.Outcome{Again: cmp.Or(outcome.Again, again)}, cmp.Or(unswept, problem)
	}
	if problem := cmp.Or(unswept, unobserved); problem != nil {
		return pass.Outcome{Again: again}, problem
	}
	return verdict(action, again)
}

// recall makes the annotation and the status agree on the latest run, whichever of them has lost it.
func (r *reconciler) recall(ctx context.Context, p *pass.Pass, action *installer.AgentAction) error {
	latest := agent.Latest(action)
	if latest == nil {
		return nil
	}
	if err := p.Record(ctx, shared.StartedAnnotation, latest.String()); err != nil {
		return err
	}
	enter(action, latest)
	return nil
}

// enter makes the status describe a run, afresh unless it does already.
func enter(action *installer.AgentAction, record *agent.Record) {
	if run := action.Status.Run; run == nil || *run != record.ActionRun {
		action.Status = installer.AgentActionStatus{Status: action.Status.Status, Phase: installer.PhasePending, Run: &record.ActionRun}
	}
	action.Status.LastHandledRun = record.Request
}

// verdict turns the phase into what the conditions say.
func verdict(action *installer.AgentAction, again time.Duration) (pass.Outcome, error) {
	phase, message, due := action.Status.Phase, action.Status.Message, agent.Due(action)
	switch {
	case due:
		return pass.Outcome{Again: again}, status.Waiting(string(installer.PhasePending), "the next run starts once this one is over; %s", message)
	case !phase.Ended():
		return pass.Outcome{Again: again}, status.Waiting(string(phase), "%s", message)
	case phase != installer.PhaseSucceeded:
		return pass.Outcome{Again: again}, status.Stalled(string(phase), "%s; to run it again, give the annotation %s a new value", message, shared.RunAnnotation)
	case action.Status.Run.SpecDigest != agent.SpecDigest(action.Spec):
		message = fmt.Sprintf("%s; the spec has changed since: to run it, give the annotation %s a new value", message, shared.RunAnnotation)
	}
	return pass.Outcome{Reason: string(phase), Message: message, Again: again}, nil
}

func (r *reconciler) announce(action *installer.AgentAction) {
	record := r.Events.Warning
	if action.Status.Phase == installer.PhaseSucceeded {
		record = r.Events.Normal
	}
	record(action, string(action.Status.Phase), fmt.Sprintf("Run %d: %s", action.Status.Run.Number, action.Status.Message))
}

func (r *reconciler) forget(owner shared.ObjectRef) {
	r.owed.Delete(owner)
	r.Applier.Forget(owner)
}
