package apply

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/objects"
)

var replicasPath = Path{"spec", "replicas"}

// autoscalers remembers, by namespace and for one session, which objects have a HorizontalPodAutoscaler.
type autoscalers struct {
	mu      sync.Mutex
	targets map[string]sets.Set[shared.ObjectRef]
}

// ignored returns the fields to leave alone: the manifest's, and replicas if an autoscaler sets them.
func (j *job) ignored(ctx context.Context) ([]Path, error) {
	j.leftAlone = j.manifest.Ignore
	if !j.manifest.hasReplicas && !bytes.Contains(appliedFields(j.live), []byte(`"f:replicas"`)) {
		return j.leftAlone, nil
	}
	targets, err := j.autoscalers.in(ctx, j.Autoscalers, j.manifest.Namespace)
	if j.manifest.Autoscaled || targets.Has(j.manifest.Ref()) || slices.ContainsFunc(j.live.ManagedFields, isOtherAutoscaler) {
		j.leftAlone = append(slices.Clone(j.leftAlone), replicasPath)
	}
	return j.leftAlone, err
}

// isOtherAutoscaler reports whether a program has scaled the object. Scaling by kubectl is an edit like any
// other, and the control plane's counts only for as long as there is an autoscaler.
func isOtherAutoscaler(entry metav1.ManagedFieldsEntry) bool {
	return entry.Subresource == "scale" && !strings.HasPrefix(entry.Manager, "kubectl") && entry.Manager != "kube-controller-manager"
}

func (a *autoscalers) in(ctx context.Context, reader client.Reader, namespace string) (sets.Set[shared.ObjectRef], error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if targets, listed := a.targets[namespace]; listed || namespace == "" {
		return targets, nil
	}
	var list autoscalingv1.HorizontalPodAutoscalerList
	if err := reader.List(ctx, &list, client.InNamespace(namespace)); err != nil {
		return nil, fmt.Errorf("looking for its autoscaler: %w", err)
	}
	targets := sets.New[shared.ObjectRef]()
	for i := range list.Items {
		targets.Insert(scaleTarget(&list.Items[i]))
	}
	if a.targets == nil {
		a.targets = map[string]sets.Set[shared.ObjectRef]{}
	}
	a.targets[namespace] = targets
	return targets, nil
}

// ScaleTarget returns the object that the manifest scales, if it is a HorizontalPodAutoscaler's.
func (m *Manifest) ScaleTarget() (shared.ObjectRef, bool) {
	var autoscaler autoscalingv1.HorizontalPodAutoscaler // Every version names its target in the same way.
	if m.GVK.Group != autoscalingv1.GroupName || m.GVK.Kind != "HorizontalPodAutoscaler" || json.Unmarshal(m.source, &autoscaler) != nil {
		return shared.ObjectRef{}, false
	}
	autoscaler.Namespace = m.Namespace
	return scaleTarget(&autoscaler), true
}

func scaleTarget(autoscaler *autoscalingv1.HorizontalPodAutoscaler) shared.ObjectRef {
	to := autoscaler.Spec.ScaleTargetRef
	return shared.ObjectRef{Group: schema.FromAPIVersionAndKind(to.APIVersion, to.Kind).Group, Kind: to.Kind, Namespace: autoscaler.Namespace, Name: to.Name}
}

// bodyLeavingAlone returns a body whose apply keeps the ignored fields as they are. Leaving a field out does
// that only if someone else holds it: if Tenure does, or if it is part of a list, the live value is sent back.
func (j *job) bodyLeavingAlone(ctx context.Context, ignored []Path) (*unstructured.Unstructured, error) {
	body := j.manifest.Body()
	var held fieldTree
	if len(ignored) > 0 {
		_ = json.Unmarshal(appliedFields(j.live), &held) // With no entry, nothing is held.
	}
	var live *unstructured.Unstructured
	for _, path := range ignored {
		if !path.crossesList() && !held.reaches(path) {
			path.remove(body.Object)
			continue
		}
		if live == nil {
			var err error
			// It may be newer than what was judged, and then the apply meets a conflict.
			if live, err = objects.Get(ctx, j.options.Actor, j.manifest.address()); err != nil {
				return nil, err
			}
		}
		path.copyFrom(live.Object, body.Object)
	}
	return body, nil
}

// reaches reports whether the tree holds the field at path, a part of it, or an atomic map around it.
func (t fieldTree) reaches(path Path) bool {
	for _, step := range path {
		subtree, held := t["f:"+step]
		if !held || len(subtree) == 0 {
			return held
		}
		t = subtree
	}
	return true
}
