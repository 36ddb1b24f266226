//go:build e2e

package install

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/rand"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/test/gitserver"
)

// world is a user's part of the cluster: one resource of each kind, and what Tenure makes of them.
type world struct {
	// name is that of its namespace, its repository and each resource.
	name string
	// server is where pods find the repository, and report that they ran.
	server string
	repo   *gitserver.Repository
	runs   atomic.Int32
}

func newWorld(t *testing.T) *world {
	t.Helper()
	require.NotEmpty(t, cluster.HostIP, "set TENURE_E2E_HOST_IP to an address of this machine that pods can reach")
	git := gitserver.New(t)
	w := &world{name: "shop-" + rand.String(5)}
	w.repo = git.Create(w.name)
	w.repo.Commit(gitserver.Files{
		"app/app.yaml":      w.fill(read(t, "testdata/app.yaml")),
		"cluster/role.yaml": w.fill("apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: NAME, labels: {world: NAME}}\n"),
	})

	gitURL, err := url.Parse(git.URL())
	require.NoError(t, err)
	routes := http.NewServeMux()
	routes.Handle("/", httputil.NewSingleHostReverseProxy(gitURL))
	routes.HandleFunc("/ran", func(http.ResponseWriter, *http.Request) { w.runs.Add(1) })
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", net.JoinHostPort(cluster.HostIP, "0"))
	require.NoError(t, err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: routes, ReadHeaderTimeout: patience}}
	server.Start()
	t.Cleanup(server.Close)
	w.server = server.URL

	cluster.Apply(t, w.fill(read(t, "testdata/surroundings.yaml")))
	t.Cleanup(func() {
		_, _ = cluster.Exec(context.Background(), "", "kubectl", "delete", "--wait=false", "namespace/"+w.name, "namespace/"+w.name+"-copies", "clusterrole/"+w.name)
	})
	return w
}

func (w *world) fill(text string) string {
	return strings.NewReplacer("NAME", w.name, "SERVER", w.server, "BUSYBOX", cluster.Busybox).Replace(text)
}

func (w *world) field(t require.TestingT, kind, path string) string {
	return field(t, w.name, kind+"/"+w.name, path)
}

// resources are those of Tenure's kinds.
func (w *world) resources(t require.TestingT) []unstructured.Unstructured {
	return list(t, "tenure", "--namespace", w.name, "--field-selector=metadata.name="+w.name)
}

// managed is what Tenure has made.
func (w *world) managed(t require.TestingT) []unstructured.Unstructured {
	return slices.Concat(
		list(t, "configmaps,deployments,secrets", "--namespace", w.name, "--selector", shared.OwnerLabel),
		list(t, "secrets", "--namespace", w.name+"-copies"),
		list(t, "clusterroles", "--selector=world="+w.name),
	)
}

// awaitWorking waits until every resource has done its job.
func (w *world) awaitWorking(t *testing.T) {
	t.Helper()
	eventually(t, func(c *assert.CollectT) {
		for _, kind := range []string{"gittrack", "clustergittrack", "cleanuppolicy", "clustercleanuppolicy", "k8sinstallerconfig", "distribution"} {
			require.Equal(c, "True", w.field(c, kind, `.status.conditions[?(@.type=="Ready")].status`), "%s: %s", kind, w.field(c, kind, ".status"))
		}
		require.Equal(c, "1", field(c, w.name, "deployment/shop", ".status.availableReplicas"))
		require.NotEmpty(c, field(c, w.name+"-copies", "secret/shared", ".data.greeting"))
		require.NotEmpty(c, field(c, w.name, "secret/"+w.name, ".data.install"))
		require.Contains(c, []string{"Succeeded", "Unknown"}, w.field(c, "agentaction", ".status.phase"))
		require.Empty(c, list(c, "jobs", "--namespace", w.name))
	})
}

// awaitPass waits until a manager has gone over everything once more.
func (w *world) awaitPass(t *testing.T) {
	t.Helper()
	run := rand.String(8)
	for _, kind := range []string{"gittrack", "clustergittrack", "distribution", "k8sinstallerconfig"} {
		kubectl(t, "annotate", "--overwrite", "--namespace", w.name, kind, w.name, shared.RunAnnotation+"="+run)
		kubectl(t, "wait", "--namespace", w.name, kind, w.name, "--for=jsonpath={.status.lastHandledRun}="+run, timeout)
	}
	w.awaitWorking(t)
}

// snapshot changes if a managed object or a pod is made again or written to, or if a resource's spec changes.
func (w *world) snapshot(t *testing.T) map[string]string {
	t.Helper()
	state := map[string]string{}
	for _, object := range slices.Concat(w.managed(t), list(t, "pods", "--namespace", w.name, "--selector=app=shop")) {
		state[describe(object)] = fmt.Sprint(object.GetUID(), " at version ", object.GetResourceVersion())
	}
	for _, resource := range w.resources(t) {
		state[describe(resource)] = fmt.Sprint(resource.GetUID(), " at generation ", resource.GetGeneration())
	}
	require.Len(t, state, 9+6, "the resources; a ConfigMap, a Deployment, its pod, two Secrets and a ClusterRole")
	return state
}

func (w *world) assertUndisturbed(t *testing.T, before map[string]string) {
	t.Helper()
	assert.Equal(t, before, w.snapshot(t))
	assert.EqualValues(t, 1, w.runs.Load(), "runs of the action")
}
