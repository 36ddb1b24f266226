package manifest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	kubectl "sigs.k8s.io/yaml"
)

func TestAManifestReadsTheSameHoweverItIsSaved(t *testing.T) {
	const clean = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n  namespace: shop\ndata:\n  text: |\n    é/😀\n    two\n"
	const want = `{"apiVersion":"v1","data":{"text":"é/😀\ntwo\n"},"kind":"ConfigMap","metadata":{"name":"a","namespace":"shop"}}`
	escaped := strings.NewReplacer("😀", `\ud83d\ude00`, "/", `\/`, ",", ",\r\n\t").Replace(want)
	utf16 := func(order unicode.Endianness, text string) string {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		require.NoError(t, err)
		return encoded
	}
	for name, content := range map[string]string{
		"clean.yaml":      clean,
		"upper.YML":       clean,
		"crlf.yaml":       strings.ReplaceAll(clean, "\n", "\r\n"),
		"bom.yaml":        "\ufeff" + clean,
		"utf16le.yaml":    utf16(unicode.LittleEndian, clean),
		"utf16be.json":    utf16(unicode.BigEndian, want),
		"comments.yaml":   "# head\n---\n# only a comment\n--- # note\n" + clean + "---\n\n---\nnull\n...\n",
		"directive.yaml":  "%YAML 1.1\n---\n" + clean,
		"bom.json":        "\ufeff" + want,
		"escapes.json":    escaped,
		"json-in.yaml":    escaped,
		"list.yaml":       "apiVersion: v1\nkind: List\nitems:\n- " + strings.ReplaceAll(clean, "\n", "\n  "),
		"lists.json":      `{"apiVersion":"v1","kind":"List","items":[{"apiVersion":"v1","kind":"ConfigMapList","items":[` + want + `]}]}`,
		"typed-list.json": `{"apiVersion":"v1","kind":"ConfigMapList","items":[{"metadata":{"namespace":"shop","name":"a"},"data":{"text":"é/😀\ntwo\n"}}]}`,
		"values.yaml":     clean,
	} {
		t.Run(name, func(t *testing.T) {
			result := readOne(t, name, content)
			requireNames(t, result, "a")
			document := result.Documents[0]
			assert.Equal(t, want, string(document.JSON)) //nolint:testifylint // The bytes matter, since Sum is taken of them.
			assert.Equal(t, []string{name, "v1", "ConfigMap", "shop"}, []string{document.File, document.APIVersion, document.Kind, document.Namespace})
		})
	}
}

func TestDocumentsKnowTheirLines(t *testing.T) {
	const object = `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"p"}}`
	result := files{
		"a.yaml": "# note\n" + configMap("a") + "---\n\n" + configMap("b"),
		"b.json": "\n" + object + "\n\n" + object,
	}.read(t, Options{})
	var positions []string
	for _, document := range result.Documents {
		positions = append(positions, document.String())
	}
	assert.Equal(t, []string{"a.yaml:2", "a.yaml:8", "b.json:2", "b.json:4"}, positions)
}

var scalars = []string{
	"yes", "No", "ON", "off", "y", "n", "yEs", `"yes"`, "!!str yes", "!!bool yes", "True", "~", "null", "", "0644", "0o644", "089", "0x1F",
	"0b11", "1_000", "1e3", "1.0", "1.10", ".5", "-0", "12:30:45", "2027-01-02", "2027-01-02T03:04:05Z", "9223372036854775808",
	"123456789012345678901234567890", "!!binary aGk=", "!!float 1", "=", "<<", "'<&>'", "{80: a, on: b, 1.50: c}",
	"[&a {x: 1, z: 2}, {<<: *a, z: 3}, {<<: [{x: 0}, *a]}]", `"\u2028\x7f\b"`,
	// A strict YAML 1.2 parser refuses these, or gives them other values.
	"[cat, -]", `"it\'s"`, `"a"#note`, "[C:, D:]", "{a:}", "[?a]", "&a:b c",
}

func TestValuesAreReadAsKubectlReadsThem(t *testing.T) {
	for _, scalar := range scalars {
		text := configMap("a") + "value: " + scalar + "\n"
		want, err := kubectl.YAMLToJSON([]byte(text))
		require.NoError(t, err, scalar)
		result := readOne(t, "a.yaml", text)
		require.Empty(t, result.Failures, scalar)
		assert.Equal(t, string(want), string(result.Documents[0].JSON), scalar)
	}
}

func TestABlockAtTheEndOfAFileGainsNoLineBreak(t *testing.T) {
	for block, want := range map[string]string{"|\n  a\n    ": `"a\n  "`, "|+\n  a\n  ": `"a\n"`} {
		result := readOne(t, "a.yaml", configMap("a")+"value: "+block)
		requireNames(t, result, "a")
		assert.Contains(t, string(result.Documents[0].JSON), `"value":`+want)
	}
}

func TestADamagedManifestFailsWithItsLineAndCastsDoubt(t *testing.T) {
	good := configMap("a")
	for name, c := range map[string]struct {
		content string
		line    int
		words   string
	}{
		"misspelt apiVersion": {strings.Replace(good, "apiVersion", "apiVerison", 1), 1, `is "apiVerison" a misspelling of "apiVersion"`},
		"lower case":          {strings.Replace(good, "apiVersion", "apiversion", 1), 1, `"apiversion"`},
		"misspelt kind":       {strings.Replace(good, "kind", "Kind", 1), 2, `is "Kind" a misspelling`},
		"all misspelt":        {"ApiVersion: v1\nknid: Pod\nmetdata: {name: a}\n", 1, "apiVersion is missing"},
		"no type":             {"metadata: {name: a}\n", 1, "apiVersion is missing"},
		"cut short":           {"apiVersion: apps/v1\n", 1, "kind is missing"},
		"no name":             {strings.Replace(good, "  name: a\n", "", 1), 1, "metadata.name is missing"},
		"unindented name":     {strings.Replace(good, "  name", "name", 1), 1, "metadata.name is missing"},
		"generateName":        {strings.Replace(good, "name", "generateName", 1), 4, "new object on every pass"},
		"numeric name":        {configMap("123"), 4, "metadata.name must be a string"},
		"boolean namespace":   {good + "  namespace: no\n", 5, "metadata.namespace must be a string"},
		"bad apiVersion":      {strings.Replace(good, "v1", "a/b/c", 1), 1, "must look like"},
		"bad kind":            {strings.Replace(good, "ConfigMap", "Config Map", 1), 2, "must be one word"},
		"duplicate key":       {good + "data:\n  k: a\n  k: b\n", 7, `key "k" is there twice, first on line 6`},
		"forgotten separator": {good + configMap("b"), 5, "is there twice"},
		"stray separator":     {good + "---\ndata: {k: v}\n", 6, "is the --- above it a mistake"},
		"late merge":          {good + "x: &x {k: a}\ndata:\n  k: b\n  <<: *x\n", 8, "put one << first"},
		"tab":                 {good + "data:\n\tk: v\n", 6, "not tabs"},
		"bad indentation":     {good + "data:\n    k: v\n  j: w\n", 7, "invalid YAML"},
		"unclosed list":       {good + "data:\n  k: [a\n  j: w\n", 6, "invalid YAML"},
		"colon in first line": {"apiVersion: a: b\n", 1, "invalid YAML"},
		"merge conflict":      {good + "<<<<<<< HEAD\ndata: {}\n=======\n", 5, "invalid YAML"},
		"template":            {configMap("{{ .Name }}"), 4, "is this a template"},
		"unquoted star":       {good + "data:\n  password: *hunter2\n", 6, "quote a value that starts with *"},
		"unquoted bang":       {good + "data:\n  password: !hunter2\n", 6, "quote a value that starts with !"},
		"infinity":            {good + "value: .inf\n", 5, "infinity"},
		"Latin-1":             {good + "data:\n  k: caf\xe9\n", 6, "not UTF-8"},
		"bare list":           {"- " + strings.ReplaceAll(good, "\n", "\n  "), 1, "bare list"},
		"misspelt items":      {"apiVersion: v1\nkind: List\nitem: []\n", 3, "items is missing"},
		"bad item":            {"apiVersion: v1\nkind: List\nitems:\n- kind: Pod\n", 4, "apiVersion is missing"},
		"LFS pointer":         {"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n", 1, "Git LFS"},
		"SOPS":                {sopsSecret, 1, "encrypted with SOPS"},
		"SOPS without footer": {strings.Split(sopsSecret, "sops:")[0], 6, "encrypted with SOPS"},
		"alias bomb":          {good + aliasBomb(), 10, "aliases expand"},
		"alias of long text":  {good + "a: [&a " + strings.Repeat("x", 1e5) + strings.Repeat(", *a", 50) + "]", 5, "aliases expand"},
		"alias of itself":     {good + "a: &a [*a]\n", 5, "refers to itself"},
		"deep nesting":        {good + "a: " + strings.Repeat("[", 300) + strings.Repeat("]", 300), 5, "nested deeper"},
	} {
		t.Run(name, func(t *testing.T) {
			result := files{"app/bad.yaml": c.content, "app/good.yaml": configMap("good")}.read(t, Options{})
			requireFailure(t, result, fmt.Sprintf("app/bad.yaml:%d", c.line), c.words)
			assert.NotContains(t, result.Failures[0].Cause, "hunter2")
			assert.Contains(t, names(result), "good")
			assert.Empty(t, result.Failures[0].Name, "it may declare any object")
		})
	}
}

func TestDamagedJSONFailsWithItsLine(t *testing.T) {
	requireFailure(t, readOne(t, "a.json", "{\n\"kind\": \"Pod\",\n\"kind\": \"Pod\"}"), "a.json:3", "is there twice")
	requireFailure(t, readOne(t, "a.json", "{\n\"kind\": \"Pod\",\n'a': 1}"), "a.json:3", "invalid JSON")
	requireFailure(t, readOne(t, "a.json", "{\n\"kind\": \"Pod\""), "a.json:2", "ends too early")
	requireFailure(t, readOne(t, "a.json", strings.Repeat("[", 1e5)), "a.json:1", "nested deeper")
}

func TestDamagedJSONIsNotQuoted(t *testing.T) {
	for value, column := range map[string]int{`hunter2`: 7, `"\uhunter2"`: 8, `"é" hunter2`: 11} {
		result := readOne(t, "a.json", "{\n"+`"pw": `+value+"}")
		requireFailure(t, result, "a.json:2", "invalid JSON")
		assert.Equal(t, fmt.Sprint("invalid JSON: unexpected character in column ", column), result.Failures[0].Cause)
	}
}

func TestALabelThatIsNoStringFailsOnlyItsObject(t *testing.T) {
	for _, section := range []string{"labels", "annotations"} {
		for _, value := range []string{"true", "yes", "1", "1.10", "", "{a: b}"} {
			result := readOne(t, "a.yaml", configMap("a")+"  "+section+":\n    fine: 2027-01-02\n    enabled: "+value+"\n---\n"+configMap("b"))
			requireFailure(t, result, "a.yaml:7", `"enabled" in metadata.`+section+" must be a string")
			assert.Equal(t, []string{"b"}, names(result))
			assert.Equal(t, "a", result.Failures[0].Name)
		}
	}
}

func TestPlainlyForeignFilesAreSkippedWithAReason(t *testing.T) {
	result := files{
		".github/workflows/ci.yaml":  "on: push\n",
		".git/config":                "",
		"README.md":                  configMap("example"),
		"app.yaml":                   configMap("a"),
		"chart/Chart.yaml":           "apiVersion: v2\nname: chart\n",
		"chart/templates/thing.yaml": "{{- if .Values.on }}\n" + configMap("b"),
		"dashboard.json":             `{"title": "t", "panels": []}`,
		"datasource.yaml":            "apiVersion: 1\ndatasources: []\n",
		"empty.yaml":                 "# nothing\n",
		"kind.yaml":                  "apiVersion: kind.x-k8s.io/v1alpha4\nkind: Cluster\n",
		"no-items.yaml":              "apiVersion: v1\nkind: List\nitems: []\n",
		"package.json":               `{"name": "shop", "version": "1.0.0"}`,
		"patch.yaml":                 "- {op: remove, path: /spec}\n",
		"tsconfig.json":              "{ // comment\n}",
		"values.yaml":                "kind: DaemonSet\nreplicas: 2\n",
	}.read(t, Options{})
	requireNames(t, result, "a")
	assert.Equal(t, []Skip{
		{".github", "hidden"}, {"README.md", "not a .yaml, .yml or .json file"}, {"chart", "a Helm chart"},
		{"dashboard.json", reasonForeign}, {"datasource.yaml", reasonForeign}, {"empty.yaml", "empty"},
		{"kind.yaml", "configuration for kind.x-k8s.io"}, {"no-items.yaml", "empty"}, {"package.json", reasonForeign},
		{"patch.yaml", reasonForeign}, {"tsconfig.json", reasonForeign}, {"values.yaml", reasonForeign},
	}, result.Skipped)
}

func TestOnlyTheNamesOfOtherToolsExcuseInvalidSyntax(t *testing.T) {
	for _, name := range []string{
		"package.json", "package-lock.json", "tsconfig.base.json", "jsconfig.json", "renovate.json", "a.schema.json", "pnpm-lock.yaml",
		"mkdocs.yml", "helmfile.yaml", "a/Values.YAML", "values-prod.yml", "values.prod.yaml", "compose.yaml", "docker-compose.test.yml",
	} {
		assert.Equal(t, []Skip{{name, reasonForeign}}, readOne(t, name, "]").Skipped)
	}
	for _, name := range []string{"my-values.yaml", "valuestore.yaml", "values.json", "package.yaml", "schema.json", "values/a.yaml"} {
		requireFailure(t, readOne(t, name, "]"), name+":1", "invalid")
	}
}

func TestAForeignNameDoesNotHideADamagedManifest(t *testing.T) {
	requireFailure(t, readOne(t, "values.yaml", configMap("a")+"\tdata: {}\n"), "values.yaml:5", "invalid YAML")
}

func TestAKindThatOnlyEndsInListIsAnObject(t *testing.T) {
	requireNames(t, readOne(t, "a.yaml", "apiVersion: example.com/v1\nkind: AllowList\nmetadata: {name: a}\nitems: [x]\n"), "a")
}

func TestSizeLimits(t *testing.T) {
	crd := configMap("large") + "versions:\n" + strings.Repeat("- description: some words, and more\n  type: string\n", 16_000)
	require.Greater(t, len(crd), 800_000)
	requireNames(t, readOne(t, "a.yaml", crd), "large")

	requireFailure(t, readOne(t, "a.yaml", strings.Repeat("#", MaxFileBytes+1)), "a.yaml", "larger than the limit of 16 MiB")
	requireFailure(t, readOne(t, "a.yaml", "["+strings.Repeat("a,", 4*maxValues)+"]"), "a.yaml", "limit of 300000 values")

	many := `{"apiVersion":"v1","kind":"PodList","items":[` + strings.Repeat(`{"metadata":{"name":"a"}},`, MaxObjects) + `{}]}`
	_, err := new(Reader).Read(t.Context(), files{"a.json": many}.fs(), Options{})
	require.ErrorIs(t, err, ErrLimit)
}
