package preview

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

func TestDiffShowsNoValueOfASecretHoweverItIsWritten(t *testing.T) {
	bodies := []string{
		"metadata: {name: token}\ndata: {key: hunter2}",
		"metadata: {name: token}\nstringData: {key: hunter2, pin: 31337}",
		"metadata: {name: token}\ndata: hunter2",
		"metadata: {name: token}\ndata: [hunter2]",
		"metadata: {name: token}\nstringdata: {key: hunter2}",
		"metadata: {name: token, annotations: {kapp.k14s.io/original: hunter2, kubectl.kubernetes.io/last-applied-configuration: hunter2, tenure.dev/digest: hunter2}}",
	}
	secret := func(body string) *unstructured.Unstructured {
		obj := &unstructured.Unstructured{}
		require.NoError(t, yaml.Unmarshal([]byte("apiVersion: v1\nkind: Secret\n"+body), obj))
		return obj
	}
	for _, after := range bodies {
		befores := []*unstructured.Unstructured{nil}
		for _, before := range bodies {
			befores = append(befores, secret(before))
		}
		for _, before := range befores {
			diff, err := Diff(before, secret(after))
			require.NoError(t, err)
			assert.NotRegexp(t, "hunter2|aHVudGVyMg|31337", diff)
		}
	}

	diff, err := Diff(secret("data: {same: YQ==, changed: YQ==, gone: YQ==}"), secret("stringData: {same: a, changed: b}"))
	require.NoError(t, err)
	assert.Contains(t, diff, "-  changed: '*** (before)'\n-  gone: '***'\n+  changed: '*** (after)'\n   same: '***'\n")
}
