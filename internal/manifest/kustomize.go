package manifest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/tenure-operator/tenure/internal/kustomize"
)

// build is the outcome of a kustomization, with all that it looked at.
type build struct {
	content *content
	// inputs is nil if the outcome cannot be reused.
	inputs map[string]fingerprint
}

func (b *build) isCurrent(fsys fs.FS) bool {
	for name, before := range b.inputs {
		if now, known := fingerprintOf(resolve(fsys, name)); !known || now != before {
			return false
		}
	}
	return b.inputs != nil
}

// buildKustomization builds the kustomization in the named file.
func buildKustomization(ctx context.Context, worker *kustomize.Worker, fsys fs.FS, name string) (*build, error) {
	files := newBuildFiles(fsys)
	objects, err := worker.Build(ctx, files, path.Dir(name))
	refusal, refused := errors.AsType[kustomize.RefusalError](err)
	built := &build{inputs: files.inputs}
	switch {
	case err != nil && !refused:
		return nil, fmt.Errorf("cannot build %s: %w", name, err)
	case files.components[name]:
		built.content = &content{skipped: "a kustomize component, which only a kustomization can use"}
	case files.failure != nil:
		built.content = failed(files.failure)
	case refused:
		built.content = failed(files.explain(string(refusal)))
	default:
		built.content = &content{skipped: "the kustomization yields no objects"}
		for _, object := range objects {
			built.content.addBuilt(object, files)
		}
	}
	return built, nil
}

// addBuilt holds what kustomize made to the same rules as a plain file.
func (c *content) addBuilt(object json.RawMessage, files *buildFiles) {
	found := parse(object, format{json: true})
	if found.skipped == reasonForeign && len(found.failures) == 0 {
		found = failed(failureAt(0, "it is not a Kubernetes object"))
	}
	for _, document := range found.documents {
		document.Position = files.origin(document.Kind, document.Name)
		c.documents = append(c.documents, document)
	}
	for _, failure := range found.failures {
		var head struct {
			Kind     string
			Metadata struct{ Name string }
		}
		_ = json.Unmarshal(object, &head) // Whatever decodes helps to name it.
		failure.Position = Position{}
		failure.Cause = fmt.Sprintf("%.80s %.253q, as kustomize builds it: %s", head.Kind, head.Metadata.Name, failure.Cause)
		c.failures = append(c.failures, failure)
	}
}
