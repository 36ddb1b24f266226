package resources

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	cleanupv1 "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
)

// State sums a resource's status up in one word.
type State string

const (
	// Held means that a deletion waits for approval.
	Held State = "Held"
	// Failed means that the work has stalled, or that its last try failed.
	Failed State = "Failed"
	// Pending means that the work has yet to end, or waits for something that is expected.
	Pending State = "Pending"
	// Suspended means that someone has paused it.
	Suspended State = "Suspended"
	// Ready means that the spec is carried out.
	Ready State = "Ready"
)

// States lists every State, the most urgent first.
var States = []State{Held, Failed, Pending, Suspended, Ready}

// expectedWaits are the reasons for not being ready that are no fault.
var expectedWaits = []string{
	gittrackv1.ReasonFetching, string(installer.PhasePending), string(installer.PhaseRunning),
	installer.ReasonWaitingForHost, installer.ReasonWaitingForMachine, installer.ReasonWaitingForCluster, installer.ReasonPaused,
}

// Controls are what the kinds in Holding have in common. Other kinds have the zero value.
type Controls struct {
	Account shared.Account
	Suspend bool
	DryRun  bool
	Held    *shared.Hold
}

// ControlsOf reads a resource's Controls.
func ControlsOf(resource shared.Resource) Controls {
	switch r := resource.(type) {
	case gittrackv1.Track:
		return Controls{r.TrackSpec().Account, r.TrackSpec().Suspend, r.TrackSpec().DryRun, r.TrackStatus().Held}
	case cleanupv1.Policy:
		return Controls{r.PolicySpec().Account, r.PolicySpec().Suspend, r.PolicySpec().DryRun, r.PolicyStatus().Held}
	case *installer.Distribution:
		return Controls{Account: r.Spec.Account, Suspend: r.Spec.Suspend, Held: r.Status.Held}
	}
	return Controls{}
}

// StateOf returns how a resource stands.
func StateOf(resource shared.Resource) State {
	controls, ready := ControlsOf(resource), ReadyCondition(resource)
	switch {
	case controls.Suspend:
		return Suspended
	case controls.Held != nil:
		return Held
	case ready == nil:
		return Pending
	case ready.Status == metav1.ConditionTrue:
		return Ready
	case slices.Contains(expectedWaits, ready.Reason):
		return Pending
	}
	return Failed
}

// ReadyCondition returns the Ready condition, or nil if there is none for the present spec.
func ReadyCondition(resource shared.Resource) *metav1.Condition {
	ready := meta.FindStatusCondition(resource.SharedStatus().Conditions, shared.ConditionReady)
	if ready == nil || ready.ObservedGeneration != resource.GetGeneration() {
		return nil
	}
	return ready
}
