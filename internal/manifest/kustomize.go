package manifest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/openapi"
)

// kustomizeTurn lets one build run at a time, because kustomize keeps its schema in unguarded globals.
var kustomizeTurn = make(chan struct{}, 1)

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

// kustomize builds the kustomization in the named file. A build cannot be interrupted, so one that overruns
// is left to stop at its next read, or to finish alone.
func kustomize(ctx context.Context, fsys fs.FS, name string) (*build, error) {
	select {
	case kustomizeTurn <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	ctx, cancel := context.WithTimeoutCause(ctx, maxKustomizeTime, fmt.Errorf("%w of %s for kustomize", ErrLimit, maxKustomizeTime))
	defer cancel()
	files := newBuildFS(ctx, fsys)
	done := make(chan *content, 1)
	go func() {
		defer func() { <-kustomizeTurn }()
		done <- runKustomize(files, name)
	}()
	select {
	case found := <-done:
		return &build{content: found, inputs: files.inputs}, context.Cause(ctx)
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func runKustomize(files *buildFS, name string) (found *content) {
	defer func() {
		if recover() != nil {
			found = failed(failureAt(0, "kustomize crashed on this folder; run kubectl kustomize on it to see why"))
		}
		if files.guard.customSchema {
			openapi.ResetOpenAPI()
		}
	}()
	// Overlays may share single files, as they can under Flux. buildFS keeps them within the repository.
	options := &krusty.Options{LoadRestrictions: types.LoadRestrictionsNone, PluginConfig: types.DisabledPluginConfig()}
	resources, err := krusty.MakeKustomizer(options).Run(files, path.Join(mountPoint, path.Dir(name)))
	switch {
	case files.refusal != nil:
		return failed(files.refusal)
	case err != nil:
		return failed(failureAt(0, "kustomize: %s", describeKustomizeError(err)))
	case files.guard.isComponent(name):
		return &content{skipped: "a kustomize component, which only a kustomization can use"}
	}
	return collectResources(resources, files.guard.origins)
}

func collectResources(resources resmap.ResMap, origins map[objectName][]Position) *content {
	all := &content{skipped: "the kustomization yields no objects"}
	for _, resource := range resources.Resources() {
		data, err := resource.MarshalJSON()
		found := parse(data, format{json: true})
		if err != nil {
			found = failed(failureAt(0, "it has a key that is not a string, or a value that JSON cannot hold"))
		}
		// An object that kustomize has renamed or generated is put down to the kustomization.
		var origin Position
		if declared := origins[objectName{resource.GetKind(), resource.GetName()}]; len(declared) == 1 {
			origin = declared[0]
		}
		for _, document := range found.documents {
			document.Position = origin
			all.documents = append(all.documents, document)
		}
		if found.skipped == reasonForeign && len(found.failures) == 0 {
			found = failed(failureAt(0, "it is not a Kubernetes object"))
		}
		for _, failure := range found.failures {
			failure.Position = origin
			failure.Cause = fmt.Sprintf("%.80s %.253q, as kustomize builds it: %s", resource.GetKind(), resource.GetName(), failure.Cause)
			all.failures = append(all.failures, failure)
		}
	}
	return all
}

var (
	// quotedInput matches where kustomize starts to repeat its input, which may be a Secret.
	quotedInput = regexp.MustCompile("(?s)(`|\\[patch:|map\\[|\\{|\\n|literal source|env source files|invalid utf8|given value|value:|node contents).*")
	// nesting matches the trail that kustomize puts before a cause, with one step for each base.
	nesting = regexp.MustCompile(`(?s)^.*(recursed accumulation of (path|component)|accumulating (resources|components)) ?('[^']*')?: `)
	// pluginConfig is the whole configuration of a transformer, which stands between its name and the cause.
	pluginConfig = regexp.MustCompile("(?s) with config: `.*`: ")
)

func describeKustomizeError(err error) string {
	text := pluginConfig.ReplaceAllString(err.Error(), ": ")
	if errors.Is(err, errMissing) || !strings.Contains(text, "\n") {
		text = nesting.ReplaceAllString(text, "")
	}
	text = quotedInput.ReplaceAllString(text, "…")
	return fmt.Sprintf("%.500s", strings.ReplaceAll(text, mountPoint+"/", ""))
}
