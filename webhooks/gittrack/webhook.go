// Package gittrack defaults and validates tracks.
package gittrack

import (
	"cmp"
	"context"
	"reflect"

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
	mutating := admission.WithDefaulter[T](mgr.GetScheme(), defaulter[T]{defaultMode})
	mutating.Handler = admit.RefuseMisshapen(mutating.Handler, checkShape)
	mgr.GetWebhookServer().Register("/mutate-"+name, mutating)

	mgr.GetWebhookServer().Register("/validate-"+name, admission.WithValidator[T](mgr.GetScheme(),
		admit.Validator[T](func(_ context.Context, track, _ T) (admission.Warnings, field.ErrorList) { return nil, validate(track) })))
}

type defaulter[T gittrackv1.Track] struct {
	mode gittrackv1.OwnershipMode
}

// Default implements admission.Defaulter.
func (d defaulter[T]) Default(ctx context.Context, track T) error {
	stored, err := admit.StoredSpec[gittrackv1.GitTrackSpec](ctx)
	if err != nil {
		return err
	}
	spec := track.TrackSpec()
	spec.OwnershipMode = cmp.Or(spec.OwnershipMode, stored.OwnershipMode, d.mode)
	spec.Interval = cmp.Or(spec.Interval, stored.Interval, defaultInterval)
	spec.Prune = cmp.Or(spec.Prune, stored.Prune, new(true))

	// Whoever switches to Annotation mode may delete the track next, before its objects have lost their references.
	if stored.OwnershipMode == gittrackv1.OwnershipOwnerReference && spec.OwnershipMode == gittrackv1.OwnershipAnnotation && track.GetDeletionTimestamp() == nil {
		controllerutil.AddFinalizer(track, shared.Finalizer)
	}
	return nil
}

// fluxFields are those of Flux's GitRepository and Kustomization, with what to write instead.
var fluxFields = map[string]string{
	"url":       "write the address as repository",
	"sourceRef": "a track is its own source: give repository and reference",
	"ref":       "write the branch, the tag or the commit as reference",
	"path":      "write the folder as subPath",
	"secretRef": "write deployKey: {secretName: NAME}",
	"force":     "annotate the manifests that need it with " + shared.UpdateStrategyAnnotation + ": recreate",
	"wait":      "health is always reported, in the Healthy condition: remove it",
}

// checkShape refuses what the decoder would drop: without its subPath or its dryRun, a track applies far more.
func checkShape(document map[string]any) field.ErrorList {
	const list = "it must be a list: put it in square brackets"
	shape := admit.Shape{
		FieldHints: fluxFields,
		ListHints:  map[reflect.Type]string{reflect.TypeFor[[]string](): list, reflect.TypeFor[[]gittrackv1.IgnoreRule](): list},
	}
	if spec, given := document["spec"]; given {
		shape.Check(field.NewPath("spec"), spec, reflect.TypeFor[gittrackv1.GitTrackSpec]())
	}
	return shape.Faults
}
