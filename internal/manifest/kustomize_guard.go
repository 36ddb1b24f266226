package manifest

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"
)

// guard keeps kustomize inside the repository. kustomize has no switch for that: it fetches any path that
// looks like a URL, and runs git for any that looks like a repository. So each file that can name a path
// is checked before kustomize reads it.
type guard struct {
	find func(name string) (file, error)
	// resources and plugins are the paths that the kustomizations read so far use in those roles.
	resources, plugins map[string]bool
	components         map[string]bool
	origins            map[objectName][]Position
	customSchema       bool
}

type objectName struct{ kind, name string }

var (
	// remote covers all that kustomize's loader takes for a URL or a repository.
	remote     = regexp.MustCompile(`(?i)^(https?:|[a-z][a-z0-9+.-]*://|git::|[a-z][a-z0-9-]*@|github\.com[/:])`)
	ciphertext = regexp.MustCompile(regexp.QuoteMeta(ciphertextPrefix) + `[\w+/=]*,iv:`)
)

const causeRemote = "remote bases and files are refused; copy them into the repository, or give them a track of their own"

func newGuard(find func(string) (file, error)) *guard {
	return &guard{
		find: find, resources: map[string]bool{}, plugins: map[string]bool{}, components: map[string]bool{},
		origins: map[objectName][]Position{},
	}
}

func (g *guard) isComponent(name string) bool { return g.components[name] }

// check returns what kustomize may read of a file that it knows as name, and that is really at target.
func (g *guard) check(name, target string, data []byte) ([]byte, *Failure) {
	text, notText := decodeText(data)
	if notText != nil {
		text = data // Generators may take in any bytes.
	}
	if at := ciphertext.FindIndex(text); at != nil {
		return nil, failureAt(lineAt(text, at[0]), causeEncrypted)
	}
	failure := checkExpansion(text, 0)
	if failure == nil && isKustomization(path.Base(name)) {
		data, failure = text, g.kustomization(name, text)
	}
	if failure == nil && g.plugins[target] {
		data, failure = text, checkPlugins(text)
	}
	if failure == nil && g.resources[target] {
		data, failure = text, g.resource(name, data)
	}
	return data, failure
}

// resource gives a broken manifest the same error, with its line, as it would get outside a kustomization.
func (g *guard) resource(name string, data []byte) *Failure {
	found := parse(data, format{})
	for _, document := range found.documents {
		key, position := objectName{document.Kind, document.Name}, Position{File: name, Line: document.Line}
		if !slices.Contains(g.origins[key], position) && len(g.origins[key]) < 2 {
			g.origins[key] = append(g.origins[key], position)
		}
	}
	for _, failure := range found.failures {
		if failure.Name == "" { // Labels and annotations are judged in the output, since the build may mend them.
			return &failure
		}
	}
	return nil
}

func (g *guard) kustomization(name string, text []byte) *Failure {
	for _, failure := range documents(text, format{}) {
		if failure != nil {
			return failure
		}
	}
	var k types.Kustomization
	if err := k.Unmarshal(text); err != nil {
		return failureAt(0, "%s", describeKustomizeError(err))
	}
	k.FixKustomization()
	if len(k.HelmCharts) > 0 {
		return failureAt(lineOf(text, "helmChart"), "Helm charts are not rendered; commit the output of helm template")
	}
	g.customSchema = g.customSchema || len(k.OpenAPI) > 0
	g.components[name] = k.Kind == types.ComponentKind

	dir, role := path.Dir(name), g.resources
	if g.plugins[dir] {
		// A patch could otherwise put a URL into a plugin's configuration after it has been checked.
		role = g.plugins
		if others := withoutResources(k); others.CheckEmpty() == nil {
			return failureAt(0, "a folder of generators or transformers may only list resources")
		}
	}
	plugins, failure := pluginPaths(&k)
	for _, use := range []struct {
		paths []string
		role  map[string]bool
	}{{k.Resources, role}, {plugins, g.plugins}, {otherPaths(&k), map[string]bool{}}} {
		for _, entry := range use.paths {
			if failure == nil {
				failure = g.admit(dir, entry, use.role, text)
			}
		}
	}
	return failure
}

func withoutResources(k types.Kustomization) types.Kustomization {
	k.Resources = nil
	return k
}

// admit checks one path that a kustomization in dir names, and notes its role.
func (g *guard) admit(dir, entry string, role map[string]bool, text []byte) *Failure {
	if remote.MatchString(entry) {
		return failureAt(lineOf(text, entry), causeRemote)
	}
	found, err := g.find(path.Join(dir, entry))
	if path.IsAbs(entry) {
		err = errOutside
	}
	if err != nil {
		return failureAt(lineOf(text, entry), "cannot use %.200q: %v", entry, err)
	}
	role[found.path] = true
	return nil
}

// pluginPaths checks the generators, transformers and validators that are inline, and returns the others.
func pluginPaths(k *types.Kustomization) ([]string, *Failure) {
	var paths []string
	for _, entry := range slices.Concat(k.Generators, k.Transformers, k.Validators) {
		if !isInline(entry) {
			paths = append(paths, entry)
		} else if failure := checkPlugins([]byte(entry)); failure != nil {
			return nil, failureAt(0, "%s", failure.Cause)
		}
	}
	return paths, nil
}

// isInline tells YAML from a path, in the fields that take either.
func isInline(entry string) bool {
	return strings.ContainsAny(entry, "\n{") && !remote.MatchString(entry)
}

func otherPaths(k *types.Kustomization) []string {
	paths := slices.Concat(k.Components, k.Crds, k.Configurations, []string{k.OpenAPI["path"]})
	for _, patch := range slices.Concat(k.Patches, k.PatchesJson6902) { //nolint:staticcheck // Deprecated, and still read.
		paths = append(paths, patch.Path)
	}
	for _, patch := range k.PatchesStrategicMerge { //nolint:staticcheck // Deprecated, and still read.
		if !isInline(string(patch)) {
			paths = append(paths, string(patch))
		}
	}
	for _, replacement := range k.Replacements {
		paths = append(paths, replacement.Path)
	}
	var sources []types.KvPairSources
	for _, generator := range k.ConfigMapGenerator {
		sources = append(sources, generator.KvPairSources)
	}
	for _, generator := range k.SecretGenerator {
		sources = append(sources, generator.KvPairSources)
	}
	for _, source := range sources {
		paths = append(paths, source.EnvSources...)
		for _, keyAndPath := range source.FileSources {
			paths = append(paths, withoutKey(keyAndPath))
		}
	}
	return slices.DeleteFunc(paths, func(entry string) bool { return entry == "" })
}

// withoutKey returns the path of a generator's "key=path".
func withoutKey(source string) string { return source[strings.Index(source, "=")+1:] }

// checkPlugins allows only kustomize's built-in generators and transformers, with no remote path in them.
func checkPlugins(text []byte) *Failure {
	expander := newExpander(len(text))
	for root, failure := range documents(text, format{}) {
		if failure == nil {
			failure = expander.expand(root, 0)
		}
		switch {
		case failure != nil:
			return failure
		case isNull(root):
		case stringOf(field(root, "apiVersion")) != "builtin":
			return failureAt(root.Line, "kustomize plugins and functions are not run; only those of apiVersion builtin are")
		default:
			if node := findRemote(root, false); node != nil {
				return failureAt(node.Line, causeRemote)
			}
		}
	}
	return nil
}

// pathKey matches the fields from which built-in plugins load files. Their decoder ignores letter case.
var pathKey = regexp.MustCompile(`(?i)^(paths?|files|envs?|targetFilePath)$`)

func findRemote(node *yaml.Node, isPath bool) *yaml.Node {
	if isPath && node.Kind == yaml.ScalarNode && (!isString(node) && !isNull(node) || remote.MatchString(node.Value) || remote.MatchString(withoutKey(node.Value))) {
		return node
	}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode {
			isPath = i%2 == 1 && pathKey.MatchString(node.Content[i-1].Value)
		}
		if found := findRemote(child, isPath); found != nil {
			return found
		}
	}
	return nil
}

// checkExpansion applies the limit on aliases to any file, and to the patches that are strings within it,
// because kustomize expands aliases with no limit. What is not YAML passes.
func checkExpansion(text []byte, depth int) *Failure {
	const maxEmbedding = 3
	if depth > maxEmbedding || !bytes.ContainsAny(text, `*\`) {
		return nil
	}
	expander := newExpander(len(text))
	expander.lenient = true
	for root, notYAML := range documents(text, format{}) {
		if notYAML != nil {
			break
		}
		if failure := expander.expand(root, 0); failure != nil {
			return failure
		}
		if failure := checkEmbedded(root, depth); failure != nil {
			return failure
		}
	}
	return nil
}

func checkEmbedded(node *yaml.Node, depth int) *Failure {
	if strings.Contains(node.Value, "&") {
		if failure := checkExpansion([]byte(node.Value), depth+1); failure != nil {
			return failureAt(node.Line, "%s", failure.Cause)
		}
	}
	for _, child := range node.Content {
		if failure := checkEmbedded(child, depth); failure != nil {
			return failure
		}
	}
	return nil
}

func lineAt(text []byte, offset int) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }

// lineOf returns the first line that has part on it, or 0.
func lineOf(text []byte, part string) int {
	if offset := bytes.Index(text, []byte(part)); offset >= 0 {
		return lineAt(text, offset)
	}
	return 0
}
