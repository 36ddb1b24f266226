// Package cleanup defaults and validates cleanup policies.
package cleanup

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	cleanupv1 "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
	"github.com/tenure-operator/tenure/internal/admit"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/match"
	"github.com/tenure-operator/tenure/internal/schedule"
	"github.com/tenure-operator/tenure/internal/sweep"
)

// +kubebuilder:webhook:path=/mutate-cleanuppolicy,mutating=true,failurePolicy=fail,sideEffects=None,groups=cleanup.tenure.dev,resources=cleanuppolicies,verbs=create;update,versions=v1alpha1,name=cleanuppolicies.cleanup.tenure.dev,admissionReviewVersions=v1
// +kubebuilder:webhook:path=/validate-cleanuppolicy,mutating=false,failurePolicy=fail,sideEffects=None,groups=cleanup.tenure.dev,resources=cleanuppolicies,verbs=create;update,versions=v1alpha1,name=cleanuppolicies.cleanup.tenure.dev,admissionReviewVersions=v1
// +kubebuilder:webhook:path=/mutate-clustercleanuppolicy,mutating=true,failurePolicy=fail,sideEffects=None,groups=cleanup.tenure.dev,resources=clustercleanuppolicies,verbs=create;update,versions=v1alpha1,name=clustercleanuppolicies.cleanup.tenure.dev,admissionReviewVersions=v1
// +kubebuilder:webhook:path=/validate-clustercleanuppolicy,mutating=false,failurePolicy=fail,sideEffects=None,groups=cleanup.tenure.dev,resources=clustercleanuppolicies,verbs=create;update,versions=v1alpha1,name=clustercleanuppolicies.cleanup.tenure.dev,admissionReviewVersions=v1

// Policies admits CleanupPolicies and ClusterCleanupPolicies.
type Policies struct {
	// DefaultSchedule is given to a policy that has none. Empty means hourly, at a minute derived from its name.
	DefaultSchedule string
	Catalog         *kinds.Catalog
	Clock           clock.PassiveClock
}

// Register adds the webhooks of both kinds to mgr.
func (w *Policies) Register(mgr manager.Manager) {
	w.register[*cleanupv1.CleanupPolicy](mgr, "cleanuppolicy")
	w.register[*cleanupv1.ClusterCleanupPolicy](mgr, "clustercleanuppolicy")
}

type twin interface {
	comparable
	cleanupv1.Policy
}

func (w *Policies) register[T twin](mgr manager.Manager, name string) {
	admit.Register(mgr, name, checkShape, w.setDefaults[T], func(ctx context.Context, policy, stored T) (admission.Warnings, field.ErrorList) {
		var none T
		if stored == none {
			return w.validate(ctx, policy, nil)
		}
		return w.validate(ctx, policy, stored)
	})
}

func (w *Policies) setDefaults[T twin](ctx context.Context, policy T) error {
	stored, err := admit.StoredSpec[cleanupv1.CleanupPolicySpec](ctx)
	if err != nil {
		return err
	}
	seed := policy.GetNamespace() + "/" + policy.GetName()
	if policy.GetName() == "" {
		seed = rand.Text() // With generateName there is no name yet, and the prefix would give all the same minute.
	}
	spec := policy.PolicySpec()
	spec.Schedule = cmp.Or(spec.Schedule, stored.Schedule, w.DefaultSchedule, schedule.Hourly(seed))
	spec.TimeZone = cmp.Or(spec.TimeZone, stored.TimeZone, "UTC")
	spec.DeletionPropagationPolicy = cmp.Or(spec.DeletionPropagationPolicy, stored.DeletionPropagationPolicy, metav1.DeletePropagationBackground)
	return nil
}

// validate checks a policy with the code that will run it. stored is nil on create.
func (w *Policies) validate(ctx context.Context, policy, stored cleanupv1.Policy) (admission.Warnings, field.ErrorList) {
	_, badSchedule := sweep.NewTimetable(policy)
	matcher, badSelection := w.compile(ctx, policy)
	faults := slices.Concat(admit.Account(field.NewPath("spec"), policy.PolicySpec().Account, policy.GetNamespace()), badSchedule, badSelection)
	if len(faults) > 0 {
		return nil, faults
	}

	var warnings admission.Warnings
	for _, unresolved := range matcher.Unresolved {
		// A CRD may be on its way. And one that came later must not stand in the way of, say, suspending the policy.
		if unresolved.Type == field.ErrorTypeNotFound || stored != nil && sameFilters(policy.PolicySpec(), stored.PolicySpec()) {
			warnings = append(warnings, unresolved.Error())
		} else {
			faults = append(faults, unresolved)
		}
	}
	if now := w.Clock.Now(); stored != nil && due(policy, now) && !due(stored, now) {
		warnings = append(warnings, fmt.Sprintf(
			"a tick of %q has passed since the last run, so this edit makes the policy run now", policy.PolicySpec().Schedule))
	}
	return warnings, faults
}

// compile asks the API server again before it calls a kind unknown, since its CRD may have just been applied.
func (w *Policies) compile(ctx context.Context, policy cleanupv1.Policy) (matcher *match.Matcher, faults field.ErrorList) {
	for _, read := range []func(context.Context) (*kinds.Snapshot, error){w.Catalog.Snapshot, w.Catalog.Refresh} {
		served, err := read(ctx)
		if err != nil {
			return nil, field.ErrorList{field.InternalError(field.NewPath("spec", "match"), err)}
		}
		if matcher, faults = match.Compile(policy, served); len(faults) > 0 || len(matcher.Unresolved) == 0 {
			break
		}
	}
	return matcher, faults
}

func sameFilters(a, b *cleanupv1.CleanupPolicySpec) bool {
	return equality.Semantic.DeepEqual(a.Match, b.Match) && equality.Semantic.DeepEqual(a.Exclude, b.Exclude)
}

func due(policy cleanupv1.Policy, now time.Time) bool {
	timetable, faults := sweep.NewTimetable(policy)
	return len(faults) == 0 && len(timetable.Runs(now, now)) > 0
}
