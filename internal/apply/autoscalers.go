package apply

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/apis/shared"
)

var replicasPath = Path{"spec", "replicas"}

var (
	horizontalAutoscaler = schema.GroupKind{Group: autoscalingv1.GroupName, Kind: "HorizontalPodAutoscaler"}
	// scaledObject is KEDA's, which makes a HorizontalPodAutoscaler for each.
	scaledObject = schema.GroupKind{Group: "keda.sh", Kind: "ScaledObject"}
)

// consoles matches the field managers of what people scale by hand with. A browser's is Mozilla, and Lens's node-fetch.
var consoles = regexp.MustCompile(`(?i)^(kubectl|k9s|headlamp|(oc|dashboard|mozilla|node-fetch)(\.exe)?$)`)

// autoscaled reports whether an autoscaler sets the object's replicas, where Tenure would otherwise.
func (j *job) autoscaled(ctx context.Context) (bool, error) {
	switch {
	case !j.manifest.hasReplicas && !bytes.Contains(appliedFields(j.live), []byte(`"f:replicas"`)):
		return false, nil
	case j.manifest.Autoscaled, slices.ContainsFunc(j.live.ManagedFields, isOtherAutoscaler):
		return true, nil
	case j.manifest.Namespace == "":
		return false, nil
	}
	targets, err := j.scaled.Get(j.manifest.Namespace, func() (sets.Set[shared.ObjectRef], error) { return j.scaledIn(ctx, j.manifest.Namespace) })
	return targets.Has(j.manifest.Ref()), err
}

// isOtherAutoscaler reports whether a program has scaled the object. Scaling by hand is an edit like any other,
// and the control plane's counts only for as long as there is an autoscaler.
func isOtherAutoscaler(entry metav1.ManagedFieldsEntry) bool {
	if entry.Subresource != "scale" || entry.Manager == "kube-controller-manager" {
		return false
	}
	return !consoles.MatchString(entry.Manager)
}

func (s *Session) scaledIn(ctx context.Context, namespace string) (sets.Set[shared.ObjectRef], error) {
	var list autoscalingv1.HorizontalPodAutoscalerList
	if err := s.Autoscalers.List(ctx, &list, client.InNamespace(namespace)); err != nil {
		return nil, fmt.Errorf("looking for its autoscaler: %w", err)
	}
	targets := sets.New[shared.ObjectRef]()
	for i := range list.Items {
		targets.Insert(scaleTarget(namespace, list.Items[i].Spec.ScaleTargetRef))
	}
	return targets, nil
}

// ScaleTarget returns the object that the manifest scales, if it is an autoscaler's.
func (m *Manifest) ScaleTarget() (shared.ObjectRef, bool) {
	var autoscaler autoscalingv1.HorizontalPodAutoscaler // Both kinds, in every version, name their target alike.
	target := &autoscaler.Spec.ScaleTargetRef
	switch m.GVK.GroupKind() {
	case horizontalAutoscaler:
	case scaledObject:
		target.APIVersion, target.Kind = "apps/v1", "Deployment"
	default:
		return shared.ObjectRef{}, false
	}
	err := json.Unmarshal(m.source, &autoscaler)
	return scaleTarget(m.Namespace, *target), err == nil
}

func scaleTarget(namespace string, to autoscalingv1.CrossVersionObjectReference) shared.ObjectRef {
	return shared.ObjectRef{Group: schema.FromAPIVersionAndKind(to.APIVersion, to.Kind).Group, Kind: to.Kind, Namespace: namespace, Name: to.Name}
}
