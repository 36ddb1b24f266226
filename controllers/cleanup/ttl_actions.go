package cleanup

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	cleanupv1 "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/internal/identity"
	"github.com/tenure-operator/tenure/internal/metrics"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/status"
)

// expire sends the objects whose time is up through the gate.
func (r *TTLs) expire(ctx context.Context, admin identity.Actor, expired []*timed) {
	candidates := make([]*objects.Metadata, len(expired))
	judged := make(map[types.UID]*objects.Metadata, len(expired))
	for i, t := range expired {
		candidates[i], judged[t.object.UID] = t.object, t.object
	}
	results := r.Gate.Open(deletion.Order{
		Cause: deletion.TTL,
		Actor: admin,
		// If either mark has changed, the watch brings the object back.
		StillWanted: func(_ context.Context, live *unstructured.Unstructured) (bool, error) {
			was := judged[live.GetUID()]
			return live.GetLabels()[shared.TTLLabel] == was.Labels[shared.TTLLabel] &&
				live.GetAnnotations()[shared.ExpiryAnnotation] == was.Annotations[shared.ExpiryAnnotation], nil
		},
	}).Delete(ctx, candidates...)

	for i, result := range results {
		switch t := expired[i]; {
		case result.Verdict == deletion.Deleted:
			t.deleted = true
			due := slices.MaxFunc([]time.Time{t.expiry.At, t.since}, time.Time.Compare)
			metrics.Lateness.WithLabelValues(string(deletion.TTL)).Observe(r.Clock.Since(due).Seconds())
		case result.Verdict != deletion.Gone && result.Reason != deletion.ReasonChanged && result.Reason != deletion.ReasonTerminating:
			r.tell(ctx, t, corev1.EventTypeWarning, cleanupv1.ReasonNotDeleted, "Its TTL has ended, but it stays: "+result.Message)
		}
		r.finish(expired[i].ref, mayPass(result))
	}
}

// tend looks after an object whose time is not up: its timer, its record and its notice.
func (r *TTLs) tend(ctx context.Context, admin identity.Actor, t *timed) error {
	if t.unlabelled {
		return r.forget(ctx, admin, t)
	}
	if t.expiry.Err != nil {
		r.tell(ctx, t, corev1.EventTypeWarning, cleanupv1.ReasonInvalidTTL,
			fmt.Sprintf("The label %s=%s is ignored: %s.", shared.TTLLabel, t.object.Labels[shared.TTLLabel], t.expiry.Err))
	} else if left := t.expiry.At.Sub(r.Clock.Now()); left > notice {
		r.queue.AddAfter(t.ref, min(left-notice, longestSleep))
	} else if r.queue.AddAfter(t.ref, left); left > 0 {
		r.tell(ctx, t, corev1.EventTypeNormal, cleanupv1.ReasonExpiring, fmt.Sprintf(
			"Its TTL ends at %s. To keep it, change or remove the label %s.", t.expiry.At.UTC().Format(time.RFC3339), shared.TTLLabel))
	}
	if !t.unrecorded {
		return nil
	}
	written, err := annotate(ctx, admin, t.object, t.expiry.Record)
	if err != nil {
		return client.IgnoreNotFound(err)
	}
	t.recorded = true
	t.countdown.Stored(t.expiry, r.Clock.Now())
	r.labelled.set.Record(written)
	return nil
}

// forget removes the record from an object that has lost its label, lest it count when the label comes back.
// The watch does not tell such an object from one that was deleted.
func (r *TTLs) forget(ctx context.Context, admin identity.Actor, t *timed) error {
	live, err := objects.GetMetadata(ctx, admin, t.object)
	if _, labelled := live.Labels[shared.TTLLabel]; err == nil && !labelled && live.Annotations[shared.ExpiryAnnotation] != "" {
		_, err = annotate(ctx, admin, live, "")
	}
	if client.IgnoreNotFound(err) != nil && !meta.IsNoMatchError(err) {
		return err
	}
	r.labelled.drop(t)
	return nil
}

// annotate writes the record on this very object, or removes it if it is empty.
func annotate(ctx context.Context, admin identity.Actor, obj *objects.Metadata, record string) (*objects.Metadata, error) {
	var patch struct {
		Metadata struct {
			UID         types.UID          `json:"uid"`
			Annotations map[string]*string `json:"annotations"`
		} `json:"metadata"`
	}
	patch.Metadata.UID = obj.UID
	patch.Metadata.Annotations = map[string]*string{shared.ExpiryAnnotation: nil}
	if record != "" {
		patch.Metadata.Annotations[shared.ExpiryAnnotation] = &record
	}
	encoded, _ := json.Marshal(patch) // Strings always encode.
	written := objects.Named(obj.GroupVersionKind(), obj.Namespace, obj.Name)
	return written, admin.Patch(ctx, written, client.RawPatch(types.MergePatchType, encoded), client.FieldOwner("tenure-ttl"))
}

// tell records an event once. It does without the manager's recorder, which would send thousands at the same
// moment, and all of them again after a restart: here the name follows from the note, so the API server refuses a repeat.
func (r *TTLs) tell(ctx context.Context, t *timed, eventType, reason, note string) {
	hash := sha256.Sum256([]byte(note))
	id := [8]byte(hash[:])
	if t.told == id {
		return
	}
	t.told = id
	err := r.Operator.Create(ctx, &eventsv1.Event{
		Namespace: cmp.Or(t.object.Namespace, metav1.NamespaceDefault),
		Name:      fmt.Sprintf("ttl.%s.%x", t.object.UID, id),
		Regarding: corev1.ObjectReference{
			APIVersion: t.object.APIVersion, Kind: t.object.Kind, Namespace: t.object.Namespace, Name: t.object.Name, UID: t.object.UID,
		},
		EventTime:           metav1.NewMicroTime(r.Clock.Now()),
		ReportingController: "tenure",
		ReportingInstance:   "tenure-ttl",
		Type:                eventType,
		Reason:              reason,
		Action:              reason,
		Note:                status.Bound(note),
	})
	if err != nil && !apierrors.IsAlreadyExists(err) && ctx.Err() == nil {
		log.FromContext(ctx).Error(err, "Recording an event failed", "object", t.ref.String(), "note", note)
	}
}
