//go:build e2e

// Package install tests how Tenure is installed, upgraded and removed, with the real image and the packaged chart.
package install

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes"

	"github.com/tenure-operator/tenure/test/e2e/node"
)

const (
	// patience is far more than any wait needs, so that a starved machine fails no test.
	patience = 3 * time.Minute
	timeout  = "--timeout=3m"

	inTenure    = "--namespace=" + node.Namespace
	managerPods = "--selector=app.kubernetes.io/name=tenure"
)

var (
	cluster *node.Cluster
	api     kubernetes.Interface
)

func TestMain(m *testing.M) {
	node.Main(func(c *node.Cluster) int {
		cluster, api = c, kubernetes.NewForConfigOrDie(c.Config)
		if err := c.LoadImage(context.Background()); err != nil {
			log.Print(err)
			return 1
		}
		return m.Run()
	})
}

// step runs one part of a story, which ends if that fails.
func step(t *testing.T, name string, run func(t *testing.T)) {
	t.Helper()
	passed := t.Run(name, func(t *testing.T) {
		cluster.LogOnFailure(t)
		run(t)
	})
	if !passed {
		t.FailNow()
	}
}

// startAfresh removes what an earlier test installed, and makes a namespace that admits only restricted pods.
func startAfresh(t *testing.T) {
	t.Helper()
	require.NoError(t, cluster.Purge(t.Context()))
	cluster.Kubectl(t, "create", "namespace", node.Namespace)
	cluster.Kubectl(t, "label", "namespace", node.Namespace, "pod-security.kubernetes.io/enforce=restricted")
}

func eventually(t *testing.T, assertions func(c *assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, assertions, patience, 500*time.Millisecond)
}

// kubectl is Cluster.Kubectl for use inside eventually too.
func kubectl(t require.TestingT, args ...string) string {
	out, err := cluster.Exec(context.Background(), "", "kubectl", args...)
	require.NoError(t, err)
	return out
}

func list(t require.TestingT, args ...string) []unstructured.Unstructured {
	var found unstructured.UnstructuredList
	require.NoError(t, json.Unmarshal([]byte(kubectl(t, append([]string{"get", "--output=json"}, args...)...)), &found))
	return found.Items
}

func field(t require.TestingT, namespace, object, path string) string {
	return kubectl(t, "get", object, "--namespace", namespace, "--output=jsonpath={"+path+"}")
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

// awaitManagers waits until there are exactly two pods, both ready, and returns their names.
func awaitManagers(t *testing.T) (pods []string) {
	t.Helper()
	kubectl(t, "rollout", "status", "deployment/tenure", inTenure, timeout)
	eventually(t, func(c *assert.CollectT) {
		pods = strings.Fields(kubectl(c, "get", "pods", inTenure, managerPods, "--output=jsonpath={.items[*].metadata.name}"))
		require.Len(c, pods, 2)
		kubectl(c, "wait", "pods", inTenure, managerPods, "--for=condition=Ready", "--timeout=0")
	})
	return pods
}

func leader(t require.TestingT) string {
	pod, _, _ := strings.Cut(field(t, node.Namespace, "lease/tenure", ".spec.holderIdentity"), "_")
	return pod
}

func describe(object unstructured.Unstructured) string {
	return fmt.Sprintf("%s %s/%s", object.GetKind(), object.GetNamespace(), object.GetName())
}
