package main

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

var (
	// templated are the kinds that values shape, and that the chart therefore spells out itself. Helm makes the
	// Namespace. test/chart checks that they agree with config/.
	templated = []string{"Namespace", "Deployment", "PodDisruptionBudget", "Job"}
	// switches are the parts that the chart can leave out. An object's name says which it belongs to.
	switches = []string{"installer", "gittrack", "cleanup", "certificates", "byoh", "uninstall"}
)

// copyManifests writes each object of config/ to a file of its own. They are data, not templates, so braces in a
// CRD's descriptions need no escaping.
func copyManifests() error {
	files := fstest.MapFS{}
	for _, base := range []string{"config/default", "config/uninstall"} {
		objects, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), base)
		if err != nil {
			return err
		}
		for _, object := range objects.Resources() {
			kind, name := object.GetKind(), object.GetName()
			if slices.Contains(templated, kind) {
				continue
			}
			manifest, err := object.AsYAML()
			if err != nil {
				return err
			}
			name = path.Join(partOf(kind, name), strings.ToLower(kind)+"-"+name+".yaml")
			files[name] = &fstest.MapFile{Data: fmt.Appendf(nil, "# Made from %s by `make generate`. DO NOT EDIT.\n%s", base, manifest)}
		}
	}
	// Only now, so that a failure above leaves the chart whole.
	generated := filepath.Join(chartDir, "generated")
	if err := os.RemoveAll(generated); err != nil {
		return err
	}
	return os.CopyFS(generated, files)
}

func partOf(kind, name string) string {
	if strings.HasPrefix(kind, "ValidatingAdmissionPolicy") {
		return "core" // A group's objects stay when it is turned off, and so must their guards.
	}
	for _, part := range switches {
		if strings.HasPrefix(name, "tenure-"+part) || strings.HasSuffix(name, "."+part+".tenure.dev") {
			return part
		}
	}
	return "core"
}
