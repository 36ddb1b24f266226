package apply

import (
	"context"
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tenure-operator/tenure/internal/objects"
)

// ignored returns the fields to leave alone: the manifest's, and replicas if an autoscaler sets them.
func (j *job) ignored(ctx context.Context) ([]Path, error) {
	j.leftAlone = j.manifest.Ignore
	autoscaled, err := j.autoscaled(ctx)
	if autoscaled {
		j.leftAlone = append(slices.Clone(j.leftAlone), replicasPath)
	}
	return j.leftAlone, err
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
