package manifest

import (
	"encoding/json"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kubectl "sigs.k8s.io/yaml"
)

// FuzzParse checks that any input is accounted for, and that each document is what it says it is.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		configMap("a") + "  labels: {a: b}\n---\n" + configMap("b"), sopsSecret, aliasBomb(), "\xff\xfea\x00",
		`{"apiVersion":"v1","kind":"PodList","items":[{"metadata":{"name":"a","namespace":"b"}}]}`,
	} {
		f.Add([]byte(seed), seed[0] == '{')
	}
	f.Fuzz(func(t *testing.T, data []byte, isJSON bool) {
		found := parse(data, format{json: isJSON})
		require.True(t, len(found.documents)+len(found.failures) > 0 || found.skipped != "")
		for _, document := range found.documents {
			var object unstructured.Unstructured
			require.NoError(t, json.Unmarshal(document.JSON, &object.Object))
			require.NotEmpty(t, document.Name)
			require.Equal(t, []string{document.APIVersion, document.Kind, document.Namespace, document.Name},
				[]string{object.GetAPIVersion(), object.GetKind(), object.GetNamespace(), object.GetName()})
			require.Positive(t, document.Line)
		}
	})
}

// FuzzAgainstKubectl checks that a value which both readers accept means the same to both.
func FuzzAgainstKubectl(f *testing.F) {
	for _, scalar := range scalars {
		f.Add(scalar)
	}
	// kubectl's function reads one document, and our parser drops the tag that is a lone "!".
	incomparable := regexp.MustCompile(`---|!([^!\w]|$)`)
	f.Fuzz(func(t *testing.T, value string) {
		text := []byte(configMap("a") + "value: " + value + "\n")
		found := parse(text, format{})
		want, err := kubectl.YAMLToJSON(text)
		if err == nil && len(found.documents) == 1 && len(found.failures) == 0 && !incomparable.MatchString(value) {
			require.JSONEq(t, string(want), string(found.documents[0].JSON))
		}
	})
}
