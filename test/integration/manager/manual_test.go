package manager_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	yamlExample    = regexp.MustCompile("(?ms)^```yaml\n(.*?)^```")
	namedNamespace = regexp.MustCompile(`\bnamespace: ([a-z0-9-]+)`)
	localLink      = regexp.MustCompile(`\]\(([^:)#]+)(#[^)]*)?\)`)
	reasonConstant = regexp.MustCompile(`(?m)^\tReason\w+ += "(\w+)"`)
)

// read returns the text of the project's files that match the patterns, by path.
func read(t *testing.T, patterns ...string) map[string]string {
	t.Helper()
	texts := map[string]string{}
	for _, pattern := range patterns {
		paths, err := filepath.Glob(filepath.Join(sb.Root, pattern))
		require.NoError(t, err)
		require.NotEmpty(t, paths, pattern)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			texts[path] = string(text)
		}
	}
	return texts
}

// They are applied as dry runs, which pass through all of admission, because examples name hosts and whole clusters.
func TestEveryExampleAndSampleIsAdmitted(t *testing.T) {
	sb.Manager.Start(t)
	examples := read(t, "config/samples/*/*.yaml")
	for path, text := range read(t, "*.md", "docs/*.md") {
		for _, match := range yamlExample.FindAllStringSubmatch(text, -1) {
			examples[path] += "---\n" + match[1]
		}
	}
	for path, text := range examples {
		for _, match := range namedNamespace.FindAllStringSubmatch(text, -1) {
			sb.Apply(t, "", "{apiVersion: v1, kind: Namespace, metadata: {name: "+match[1]+"}}")
		}
		out, err := sb.TryKubectl(t, text, "apply", "--server-side", "--dry-run=server", "--filename=-")
		assert.NoError(t, err, "%s:\n%s", path, out)
	}
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	for path, text := range read(t, "*.md", "docs/*.md", "charts/*/*.md", "test/*/*.md") {
		for _, match := range localLink.FindAllStringSubmatch(text, -1) {
			_, err := os.Stat(filepath.Join(filepath.Dir(path), match[1]))
			assert.NoError(t, err, path)
		}
	}
}

func TestManualExplainsEveryReason(t *testing.T) {
	var manual strings.Builder
	for _, text := range read(t, "docs/*.md") {
		manual.WriteString(text)
	}
	for path, text := range read(t, "apis/shared/*.go", "apis/*/v1alpha1/*.go") {
		for _, match := range reasonConstant.FindAllStringSubmatch(text, -1) {
			explained := strings.Contains(manual.String(), "`"+match[1]+"`")
			assert.True(t, explained, "%s in %s", match[1], path)
		}
	}
}
