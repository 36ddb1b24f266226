package manifest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSubPathAndGlobsSelectFiles(t *testing.T) {
	repository := files{
		"prod/a.yaml": configMap("a"), "prod/db/b.yaml": configMap("b"), "prod/db/a.yml": configMap("c"),
		"production/d.yaml": configMap("d"), ".deploy/manifest": configMap("e"),
	}
	for name, c := range map[string]struct {
		options Options
		want    []string
	}{
		"everything":        {Options{}, []string{"a", "c", "b", "d"}},
		"folder":            {Options{SubPath: "prod"}, []string{"a", "c", "b"}},
		"slashes":           {Options{SubPath: "/./prod//db/"}, []string{"c", "b"}},
		"file":              {Options{SubPath: "prod/db/b.yaml"}, []string{"b"}},
		"any file, by name": {Options{SubPath: ".deploy/manifest"}, []string{"e"}},
		"name at any depth": {Options{SubPath: "prod", Include: []string{"a.*"}}, []string{"a", "c"}},
		"anchored":          {Options{SubPath: "prod", Include: []string{"/a.*"}}, []string{"a"}},
		"included folder":   {Options{Include: []string{"prod/db"}}, []string{"c", "b"}},
		"excluded folder":   {Options{Exclude: []string{"db/"}}, []string{"a", "d"}},
		"exclude wins":      {Options{Include: []string{"prod/**"}, Exclude: []string{"**/*.{yml,json}"}}, []string{"a", "b"}},
	} {
		t.Run(name, func(t *testing.T) { requireNames(t, repository.read(t, c.options), c.want...) })
	}
}

func TestABadSubPathIsAnErrorAndNeverAnEmptyResult(t *testing.T) {
	repository := files{"prod/a.yaml": configMap("a"), "out": "-> ../elsewhere"}
	for _, subPath := range []string{"Prod", "prod/a.yaml/x", "../prod", "out"} {
		_, err := new(Reader).Read(t.Context(), repository.fs(), Options{SubPath: subPath})
		require.ErrorIs(t, err, ErrSubPath, subPath)
	}
}

func TestValidation(t *testing.T) {
	for _, subPath := range []string{"", ".", "/a/b/", "a..b"} {
		require.NoError(t, ValidateSubPath(subPath), subPath)
	}
	for _, subPath := range []string{"..", "a/../../b", `a\b`} {
		require.Error(t, ValidateSubPath(subPath), subPath)
	}
	for _, glob := range []string{"", "/", "[a", "!a", "../a", "{a,b}{a,b}{a,b}{a,b}{a,b}"} {
		require.Error(t, ValidateGlob(glob), glob)
	}
}

func TestLinksInsideTheRepositoryAreFollowedOnce(t *testing.T) {
	requireNames(t, files{
		"shared/a.yaml": configMap("a"), "shared/more/b.yaml": configMap("b"),
		"prod/a.yaml": "-> ../shared/a.yaml", "prod/again.yaml": "-> a.yaml", "prod/more": "-> ../shared/more", "prod/self": "-> .",
	}.read(t, Options{SubPath: "prod"}), "a", "b")
}

func TestLinksThatLeaveTheRepositoryAreRefused(t *testing.T) {
	outside := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(outside, "a.yaml"), []byte(configMap("outside")), 0o600))
	checkout := filepath.Join(outside, "checkout")
	require.NoError(t, os.Mkdir(checkout, 0o700))
	for target, words := range map[string]string{
		"../a.yaml": "out of the repository", filepath.Join(outside, "a.yaml"): "out of the repository",
		"..": "out of the repository", "link.yaml": "loop", "gone.yaml": "no such file",
	} {
		link := filepath.Join(checkout, "link.yaml")
		require.NoError(t, os.Symlink(target, link))
		result, err := ReadDir(t.Context(), checkout, Options{})
		require.NoError(t, err)
		requireFailure(t, result, "link.yaml", words)
		assert.Empty(t, result.Documents)
		require.NoError(t, os.Remove(link))
	}
}

func TestAChartAsSubPathIsAFailure(t *testing.T) {
	requireFailure(t, readOne(t, "Chart.yaml", "apiVersion: v2\n"), "Chart.yaml", "Helm chart")
}
