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
	codeBlock      = regexp.MustCompile("(?ms)^( *)```(\\w*)\n(.*?)^ *```$")
	manifestStart  = regexp.MustCompile(`(?m)^\{?apiVersion:`)
	heading        = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor    = regexp.MustCompile(`[^\w -]`)
	namedNamespace = regexp.MustCompile(`\bnamespace: ([a-z0-9-]+)`)
	localLink      = regexp.MustCompile(`\]\(([^:)#]*)(?:#([^)]*))?\)`)
	reasonConstant = regexp.MustCompile(`(?m)^\tReason\w+ += "(\w+)"`)
)

var pages = []string{"*.md", "docs/*.md", "charts/*/*.md", "test/*/*.md"}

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
	for path, text := range read(t, pages...) {
		blocks := codeBlock.FindAllStringSubmatch(text, -1)
		assert.Equal(t, strings.Count(text, "```"), 2*len(blocks), "%s has a code block that this test cannot read", path)
		for _, block := range blocks {
			indent, language := block[1], block[2]
			code := strings.ReplaceAll("\n"+block[3], "\n"+indent, "\n")
			if language == "yaml" {
				examples[path] += "---" + code
			} else {
				assert.NotRegexp(t, manifestStart, code, "%s has a manifest outside a yaml block", path)
			}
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
	texts := read(t, pages...)
	for path, text := range texts {
		for _, match := range localLink.FindAllStringSubmatch(text, -1) {
			target, anchor := path, match[2]
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(path), match[1])
			}
			_, err := os.Stat(target)
			assert.NoError(t, err, path)
			if anchor != "" {
				assert.Contains(t, anchors(texts[target]), anchor, "%s links to %s", path, target)
			}
		}
	}
}

// anchors returns the names that GitHub gives to a page's headings.
func anchors(page string) []string {
	var names []string
	for _, match := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
		name := notInAnchor.ReplaceAllString(strings.ToLower(match[1]), "")
		names = append(names, strings.ReplaceAll(name, " ", "-"))
	}
	return names
}

func TestManualExplainsEveryReason(t *testing.T) {
	var manual strings.Builder
	for path, text := range read(t, "docs/*.md") {
		if filepath.Base(path) != "api.md" { // It only repeats the types' comments.
			manual.WriteString(text)
		}
	}
	for path, text := range read(t, "apis/shared/*.go", "apis/*/v1alpha1/*.go") {
		for _, match := range reasonConstant.FindAllStringSubmatch(text, -1) {
			explained := strings.Contains(manual.String(), "`"+match[1]+"`")
			assert.True(t, explained, "%s in %s", match[1], path)
		}
	}
}
