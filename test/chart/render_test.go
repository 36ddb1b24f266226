// Package chart tests what `helm template` can show. test/e2e/install runs the chart.
package chart

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"
	sigsyaml "sigs.k8s.io/yaml"
)

const (
	root  = "../.."
	chart = root + "/charts/tenure"
)

// run runs helm or kubectl, from KUBEBUILDER_ASSETS or else from where `make programs` puts them.
func run(t *testing.T, program string, args ...string) (string, error) {
	path, _ := exec.LookPath(filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "/", program))
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), cmp.Or(path, filepath.Join(root, "bin", program)), args...)
	cmd.Env, cmd.Stderr = append(cmd.Environ(), "KUBECONFIG="+os.DevNull), &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, stderr.String())
	}
	return string(out), nil
}

func template(t *testing.T, args ...string) (string, error) {
	return run(t, "helm", append([]string{"template", "tenure", chart, "--namespace=tenure-system"}, args...)...)
}

// objects are manifests by "Kind/name".
type objects map[string]*yaml.RNode

func render(t *testing.T, args ...string) objects {
	t.Helper()
	text, err := template(t, args...)
	require.NoError(t, err)
	return parse(t, text)
}

func parse(t *testing.T, text string) objects {
	t.Helper()
	nodes, err := kio.FromBytes([]byte(text))
	require.NoError(t, err)
	parsed := objects{}
	for _, node := range nodes {
		key := node.GetKind() + "/" + node.GetName()
		require.NotContains(t, parsed, key)
		parsed[key] = node
	}
	return parsed
}

// decode also shows that the manifest has no field that its kind lacks.
func decode[T any](t *testing.T, node *yaml.RNode) (typed T) {
	t.Helper()
	require.NotNil(t, node)
	require.NoError(t, sigsyaml.UnmarshalStrict([]byte(node.MustString()), &typed))
	return typed
}

func (o objects) deployment(t *testing.T) appsv1.Deployment {
	t.Helper()
	return decode[appsv1.Deployment](t, o["Deployment/tenure"])
}
