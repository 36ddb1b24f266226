package manifest

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tenure-operator/tenure/internal/kustomize"
)

func TestAKustomizationIsBuilt(t *testing.T) {
	repository := files{
		"base/kustomization.yaml": "resources: [a.yaml]\n",
		"base/a.yaml":             "\ufeff# note\r\n" + configMap("a") + "data: {k: base}\n",
		"shared/patch.yaml":       configMap("a") + "data: {k: prod}\n",
		"shared/prefix.yaml":      "apiVersion: builtin\nkind: AnnotationsTransformer\nmetadata: {name: t}\nannotations: {docs: 'https://example.com'}\nfieldSpecs: [{path: metadata/annotations, create: true}]\n",
		"prod/unlisted.yaml":      configMap("unlisted"),
		"prod/settings.env":       "A=1\n",
		"prod/kustomization.yaml": `namespace: shop
resources: [../base]
patches: [{path: ../shared/patch.yaml}]
transformers: [../shared/prefix.yaml]
configMapGenerator: [{name: env, envs: [settings.env], options: {disableNameSuffixHash: true}}]
`,
	}
	for _, subPath := range []string{"prod", "prod/kustomization.yaml"} {
		result := repository.read(t, Options{SubPath: subPath})
		requireNames(t, result, "a", "env")
		assert.JSONEq(t, `{"apiVersion":"v1","kind":"ConfigMap","data":{"k":"prod"},
			"metadata":{"name":"a","namespace":"shop","annotations":{"docs":"https://example.com"}}}`, string(result.Documents[0].JSON))
		assert.Equal(t, Position{"base/a.yaml", 2}, result.Documents[0].Position)
		assert.Equal(t, Position{"prod/kustomization.yaml", 0}, result.Documents[1].Position)
	}
}

func TestNestedKustomizationsAreBuiltWhole(t *testing.T) {
	repository := files{
		"a.yaml":                       configMap("a"),
		"app/kustomization.yml":        "namePrefix: app-\nresources: [b.yaml]\n",
		"app/b.yaml":                   configMap("b"),
		"app/deeper/unlisted.yaml":     configMap("unlisted"),
		"component/kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\npatches: [{path: patch.yaml}]\n",
		"component/patch.yaml":         configMap("b"),
	}
	requireNames(t, repository.read(t, Options{}), "a", "app-b")
	requireNames(t, repository.read(t, Options{Exclude: []string{"kustomization.yml"}}), "a")
	requireNames(t, repository.read(t, Options{Include: []string{"a.yaml", "b.yaml"}}), "a")
	requireFailure(t, repository.read(t, Options{SubPath: "app", Exclude: []string{"b.yaml"}}), "app/kustomization.yml", "cannot select within")
}

func TestKustomizeNeverReachesTheNetwork(t *testing.T) {
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	const plugin = "apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: p}\n"
	for _, kustomization := range []string{
		"resources: [URL]", "Resources: [URL]", "bases: [URL]", "components: [URL]", "crds: [URL]", "configurations: [URL]",
		"generators: [URL]", "transformers: [URL]", "validators: [URL]", "openapi: {path: URL}", "replacements: [{path: URL}]",
		"patches: [{path: URL}]", "patchesJson6902: [{path: URL, target: {name: a}}]", "patchesStrategicMerge: [URL]",
		"configMapGenerator: [{name: a, files: [key=URL]}]", "secretGenerator: [{name: a, envs: [URL]}]", "secretGenerator: [{name: a, env: URL}]",
		"resources: [../nested]", "transformers: [../plugins/remote.yaml]", "transformers: [../plugins]", "transformers: [../link.yaml]",
		fmt.Sprintf("transformers: [%q]", plugin+"PATH: URL"), "transformers: ['file:///repo.git']",
		"resources: ['file:///repo.git']", "resources: ['git@127.0.0.1:repo.git']", "resources: ['git::URL']",
	} {
		repository := files{
			"app/kustomization.yaml":     kustomization,
			"nested/kustomization.yaml":  "resources: [URL]",
			"plugins/kustomization.yaml": "resources: [remote.yaml]",
			"plugins/remote.yaml":        plugin + "path: URL",
			"link.yaml":                  "-> plugins/remote.yaml",
		}
		for name, content := range repository {
			repository[name] = strings.ReplaceAll(content, "URL", server.URL+"/team/repo")
		}
		result := repository.read(t, Options{SubPath: "app"})
		require.Len(t, result.Failures, 1, kustomization)
		assert.EqualValues(t, kustomize.ErrRemote, result.Failures[0].Cause, kustomization)
	}
	assert.Zero(t, requests.Load())
}

func TestABrokenKustomizationYieldsNothingAndCastsDoubt(t *testing.T) {
	const at, secret = "app/kustomization.yaml", "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {k: hunter2}\n"
	const doubling = "- {source: {name: s, fieldPath: stringData.k}, targets: [{select: {name: s}, fieldPaths: [stringData.k], options: {delimiter: /, index: -1}}]}\n"
	for name, c := range map[string]struct {
		kustomization   string
		more            files
		position, words string
	}{
		"path above the root":  {"resources:\n- ../../app/a.yaml", nil, at + ":2", "out of the repository"},
		"absolute path":        {"configMapGenerator: [{name: a, files: [/app/a.yaml]}]", nil, at, "out of the repository"},
		"link out":             {"resources: [out.yaml]", files{"app/out.yaml": "-> ../../a.yaml"}, at + ":1", "out of the repository"},
		"missing file":         {"resources:\n- a.yaml\n- gone.yaml", nil, at + ":3", `"gone.yaml": there is no such file`},
		"misspelt field":       {"resource: [a.yaml]", nil, at, `unknown field "resource"`},
		"duplicate field":      {"resources: [a.yaml]\nresources: []", nil, at + ":2", "twice"},
		"empty":                {"", nil, at, "empty"},
		"cycle":                {"resources: [../other]", files{"other/kustomization.yaml": "resources: [../app]"}, at, "cycle"},
		"declared twice":       {"resources: [a.yaml, b.yaml]", files{"app/b.yaml": configMap("a")}, "app/b.yaml:1", `ConfigMap "a" is also declared in app/a.yaml:1`},
		"damaged resource":     {"resources: [b.yaml]", files{"app/b.yaml": "kind: Pod\napiversion: v1\n"}, "app/b.yaml:2", "apiVersion is missing"},
		"Helm":                 {"helmCharts: [{name: a}]", nil, at, "Helm charts are not rendered"},
		"function":             {"generators: [f.yaml]", files{"app/f.yaml": "apiVersion: example.com/v1\nkind: F\nmetadata: {name: f}\n"}, at, "are not run"},
		"SOPS resource":        {"resources: [s.yaml]", files{"app/s.yaml": sopsSecret}, "app/s.yaml:6", "SOPS"},
		"SOPS in a generator":  {"secretGenerator: [{name: s, files: [s.bin]}]", files{"app/s.bin": sopsSecret}, "app/s.bin:6", "SOPS"},
		"value that doubles":   {"resources: [s.yaml]\nreplacements:\n" + strings.Repeat(doubling, 40), files{"app/s.yaml": secret}, at, "MiB of memory"},
		"alias of itself":      {"patches: [{path: p.yaml}]", files{"app/p.yaml": configMap("a") + "a: &a [*a]"}, at, "kustomize"},
		"patch above the root": {"patches: [{path: ../../app/a.yaml}]", nil, at, "out of the repository"},
		"missing patch":        {"patches: [{path: gone.yaml}]", nil, at, "app/gone.yaml: there is no such file"},
		"bad literal":          {"secretGenerator: [{name: s, literals: [hunter2]}]", nil, at, "literal"},
		"bad env line":         {"secretGenerator: [{name: s, envs: [e]}]", files{"app/e": "k=hunter2\xff"}, at, "kustomize"},
		"bad patch":            {fmt.Sprintf("patches: [{patch: %q}]", "stringData: {k: hunter2}"), nil, at, "patch"},
		"patch with no match":  {fmt.Sprintf("resources: [a.yaml]\npatches: [{patch: %q}]", secret), nil, at, "Secret"},
		"failed test":          {"resources: [s.yaml]\npatches: [{target: {name: s}, patch: '[{op: test, path: /stringData/k, value: hunter2x}]'}]", files{"app/s.yaml": secret}, at, "kustomize"},
		"wrong field type":     {"resources: [s.yaml]\nreplacements: [{source: {name: s, fieldPath: stringData.k.x}, targets: [{select: {name: s}}]}]", files{"app/s.yaml": secret}, at, "kustomize"},
		"index out of range":   {"resources: [s.yaml]\nreplacements: [{source: {name: s, fieldPath: stringData.k, options: {delimiter: /, index: 3}}, targets: [{select: {name: s}}]}]", files{"app/s.yaml": secret}, at, "kustomize"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repository := files{at: c.kustomization, "app/a.yaml": configMap("a")}
			maps.Copy(repository, c.more)
			result := repository.read(t, Options{SubPath: "app"})
			requireFailure(t, result, c.position, c.words)
			assert.NotContains(t, result.Failures[0].Cause, "hunter2")
			assert.NotContains(t, result.Failures[0].Cause, "104 117 110", "the same, as bytes")
			assert.Empty(t, result.Documents)
			assert.Empty(t, result.Failures[0].Name, "it may declare any object")
		})
	}
}

func TestAMisspeltKustomizationFileIsNotReadAsPlainFiles(t *testing.T) {
	result := files{"Kustomization.yaml": "resources: [a.yaml]", "a.yaml": configMap("a")}.read(t, Options{})
	requireFailure(t, result, "Kustomization.yaml", "rename it")
	assert.Empty(t, result.Documents)
	requireFailure(t, readOne(t, "kustomisation.yaml", "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n"), "kustomisation.yaml:1", "rename it")
}

func TestLabelsAreCheckedInWhatKustomizeBuilds(t *testing.T) {
	result := files{"kustomization.yaml": "resources: [a.yaml]", "a.yaml": configMap("a") + "  labels: {enabled: true}\n"}.read(t, Options{})
	require.Len(t, result.Failures, 1)
	assert.Contains(t, result.Failures[0].Cause, `ConfigMap "a", as kustomize builds it: the value of "enabled" in metadata.labels`)
}

func TestOneBuildsSchemaDoesNotReachTheNext(t *testing.T) {
	const pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec: {containers: [{name: %s}]}\n"
	const overlay = "resources: [../.shared/pod.yaml]\npatches: [{path: ../.shared/patch.yaml}]\n"
	result := files{
		".shared/pod.yaml": fmt.Sprintf(pod, "first"), ".shared/patch.yaml": fmt.Sprintf(pod, "second"),
		"a/kustomization.yaml": overlay + "openapi: {path: schema.json}\n", "a/schema.json": `{"definitions": {}}`,
		"b/kustomization.yaml": overlay,
	}.read(t, Options{})
	requireNames(t, result, "p", "p")
	assert.Contains(t, string(result.Documents[0].JSON), `[{"name":"second"}]`)
	assert.Contains(t, string(result.Documents[1].JSON), `[{"name":"second"},{"name":"first"}]`)
}
