// Package gittrack defaults and validates tracks.
package gittrack

import (
	"cmp"
	"context"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/admit"
)

// +kubebuilder:webhook:path=/mutate-gittrack,mutating=true,failurePolicy=fail,sideEffects=None,groups=gittrack.tenure.dev,resources=gittracks,verbs=create;update,versions=v1alpha1,name=gittracks.gittrack.tenure.dev,admissionReviewVersions=v1
// +kubebuilder:webhook:path=/validate-gittrack,mutating=false,failurePolicy=fail,sideEffects=None,groups=gittrack.tenure.dev,resources=gittracks,verbs=create;update,versions=v1alpha1,name=gittracks.gittrack.tenure.dev,admissionReviewVersions=v1
// +kubebuilder:webhook:path=/mutate-clustergittrack,mutating=true,failurePolicy=fail,sideEffects=None,groups=gittrack.tenure.dev,resources=clustergittracks,verbs=create;update,versions=v1alpha1,name=clustergittracks.gittrack.tenure.dev,admissionReviewVersions=v1
// +kubebuilder:webhook:path=/validate-clustergittrack,mutating=false,failurePolicy=fail,sideEffects=None,groups=gittrack.tenure.dev,resources=clustergittracks,verbs=create;update,versions=v1alpha1,name=clustergittracks.gittrack.tenure.dev,admissionReviewVersions=v1

const defaultInterval = "1m"

// Register adds the webhooks of both kinds to mgr. A track that names no ownership mode is given defaultMode.
func Register(mgr manager.Manager, defaultMode gittrackv1.OwnershipMode) {
	register[*gittrackv1.GitTrack](mgr, "gittrack", defaultMode)
	register[*gittrackv1.ClusterGitTrack](mgr, "clustergittrack", defaultMode)
}

func register[T gittrackv1.Track](mgr manager.Manager, name string, defaultMode gittrackv1.OwnershipMode) {
	admit.Register(mgr, name, checkShape,
		func(ctx context.Context, track T) error { return setDefaults(ctx, track, defaultMode) },
		func(_ context.Context, track, _ T) (admission.Warnings, field.ErrorList) { return nil, validate(track) })
}

func setDefaults(ctx context.Context, track gittrackv1.Track, mode gittrackv1.OwnershipMode) error {
	stored, err := admit.StoredSpec[gittrackv1.GitTrackSpec](ctx)
	if err != nil {
		return err
	}
	spec := track.TrackSpec()
	spec.OwnershipMode = cmp.Or(spec.OwnershipMode, stored.OwnershipMode, mode)
	spec.Interval = cmp.Or(spec.Interval, stored.Interval, defaultInterval)
	spec.Prune = cmp.Or(spec.Prune, stored.Prune, new(true))

	// Whoever switches to Annotation mode may delete the track next, before its objects have lost their references.
	if stored.OwnershipMode == gittrackv1.OwnershipOwnerReference && spec.OwnershipMode == gittrackv1.OwnershipAnnotation && track.GetDeletionTimestamp() == nil {
		controllerutil.AddFinalizer(track, shared.Finalizer)
	}
	return nil
}
