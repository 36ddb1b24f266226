package manifest

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A file that is wrongly skipped gets its objects pruned, and one that wrongly fails only needs an exclude.
// So whatever may be a damaged manifest counts as one.

const reasonForeign = "not a Kubernetes manifest"

var (
	foreignName = regexp.MustCompile(`(?s)^(?:(?:package|package-lock|tsconfig.*|jsconfig|renovate)\.json|pnpm-lock\.yaml|` +
		`(?:mkdocs|helmfile|values|values[-.].*|compose|docker-compose.*)\.y.*ml)$`)
	// toolGroups look like API groups, and are read by programs other than an API server.
	toolGroups = []string{
		"kustomize.config.k8s.io", "kubeadm.k8s.io", "kubelet.config.k8s.io", "kind.x-k8s.io", "k3d.io", "eksctl.io",
		"skaffold", "kpt.dev", "backstage.io",
	}
	declaresKind   = regexp.MustCompile(`(?mi)^(?:kind|apiVersion|metadata) *:|"kind" *:`)
	kubernetesLike = regexp.MustCompile(`^([a-z0-9.-]+/)?v\d+((alpha|beta)\d+)?$`)
)

func isForeignName(name string) bool {
	return foreignName.MatchString(name) || strings.HasSuffix(name, ".schema.json")
}

// isForeign reports whether a document is plainly not meant to be an object.
func isForeign(root *yaml.Node) bool {
	switch root.Kind {
	case yaml.ScalarNode:
		return false
	case yaml.SequenceNode:
		return !slices.ContainsFunc(root.Content, func(item *yaml.Node) bool {
			return field(item, "apiVersion") != nil && field(item, "kind") != nil
		})
	}
	if field(field(root, "metadata"), "name") != nil || kubernetesLike.MatchString(stringOf(field(root, "apiVersion"))) {
		return false
	}
	signs := 0
	for _, key := range []string{"apiVersion", "kind", "metadata", "spec", "items"} {
		if misspelling(root, key) != nil {
			signs++
		}
	}
	return signs < 2
}

// toolConfiguration returns the reason to skip a document that is for a tool and not for the cluster.
func toolConfiguration(node *yaml.Node, meta typeMeta) string {
	if group, _, _ := strings.Cut(meta.apiVersion, "/"); slices.Contains(toolGroups, group) {
		return "configuration for " + group
	}
	if local := field(field(field(node, "metadata"), "annotations"), "config.kubernetes.io/local-config"); local != nil && local.Value == "true" {
		return "marked as local configuration"
	}
	return ""
}

func whyNoObject(node *yaml.Node) string {
	switch {
	case node.Kind == yaml.SequenceNode:
		return "this is a bare list; separate objects with ---, or put them in the items of a List"
	case strings.HasPrefix(node.Value, "version https://git-lfs."):
		return "this is a Git LFS pointer, and LFS content is not fetched"
	}
	return "this is a single value, not an object with apiVersion and kind"
}

// misspelling returns the key of mapping that is want, but for letter case and one slip of the fingers.
func misspelling(mapping *yaml.Node, want string) *yaml.Node {
	if mapping.Kind != yaml.MappingNode {
		return nil
	}
	for entry := range slices.Chunk(mapping.Content, 2) {
		if withinOneEdit([]rune(strings.ToLower(entry[0].Value)), []rune(strings.ToLower(want))) {
			return entry[0]
		}
	}
	return nil
}

func withinOneEdit(a, b []rune) bool {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	swapped := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
	return swapped || len(a) <= 1 && len(b) <= 1
}
