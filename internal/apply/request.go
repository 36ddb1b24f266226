package apply

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/ownership"
)

// FieldManager is the name under which Tenure applies. All owners share it, so that an object that is handed
// over loses the fields that its new manifest lacks.
const FieldManager = "tenure"

// absentVersion is a resource version that no object has. An apply that carries it creates the object if
// there is none, and meets a conflict otherwise.
const absentVersion = "1"

const requestTimeout = 40 * time.Second

// send applies body, with the marks, to the version that was judged.
func (j *job) send(ctx context.Context, body *unstructured.Unstructured, digest string, dryRun bool) (*objects.Metadata, error) {
	if err := j.mark(body, digest); err != nil {
		return nil, err
	}
	body.SetResourceVersion(absentVersion)
	if j.live != nil {
		body.SetResourceVersion(j.live.ResourceVersion)
	}
	data, err := objects.EncodeAsYAML(body.Object)
	if err != nil {
		return nil, fmt.Errorf("encoding the object: %w", err)
	}
	return j.patch(ctx, j.manifest.address(), client.RawPatch(types.ApplyPatchType, data), dryRun, client.ForceOwnership)
}

func (j *job) mark(body *unstructured.Unstructured, digest string) error {
	// The accessors drop a whole map that has one bad value, and applying that would wipe the live one.
	for _, field := range []string{"labels", "annotations"} {
		if _, _, err := unstructured.NestedNullCoercingStringMap(body.Object, "metadata", field); err != nil {
			return fmt.Errorf("metadata.%s must hold only strings: quote the values", field)
		}
	}
	ownership.Mark(body, j.options.Owner)
	annotations := body.GetAnnotations()
	annotations[shared.DigestAnnotation] = digest
	body.SetAnnotations(annotations)
	if ref := j.wantedReference(); ref != nil {
		body.SetOwnerReferences(append(body.GetOwnerReferences(), *ref))
	}
	return nil
}

func (j *job) wantedReference() *metav1.OwnerReference {
	if !j.manifest.collectable || j.live != nil && !ownership.Collectable(j.live) {
		return nil
	}
	return j.options.OwnerReference
}

// editMetadata sends the difference that change makes to live, on condition that live is still current.
func (s *Session) editMetadata(ctx context.Context, live *objects.Metadata, change func(*objects.Metadata)) (*objects.Metadata, error) {
	edited := live.DeepCopy()
	change(edited)
	if s.options.DryRun {
		return edited, nil
	}
	return s.patch(ctx, edited, client.MergeFromWithOptions(live, client.MergeFromWithOptimisticLock{}), false)
}

// patch sees a request through once it is sent, so that no object is made that the index does not hear of
// before the next pass.
func (s *Session) patch(ctx context.Context, obj *objects.Metadata, patch client.Patch, dryRun bool, options ...client.PatchOption) (*objects.Metadata, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
	defer cancel()
	options = append(options, client.FieldOwner(FieldManager))
	if dryRun {
		options = append(options, client.DryRunAll)
	}
	return obj, s.options.Actor.Patch(ctx, obj, patch, options...)
}
