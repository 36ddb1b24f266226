//go:build e2e

// Package node gives end-to-end tests a Kubernetes cluster that runs real pods: a single node in private
// namespaces, which needs root but no Docker, or the cluster that TENURE_E2E_KUBECONFIG names.
package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// Cluster is a running cluster, with an admin's credentials.
type Cluster struct {
	Kubeconfig string
	Config     *rest.Config
	// HostIP is the address at which pods reach a server that a test runs.
	HostIP string
	// Busybox is an image with a shell and the usual commands. It runs as any user.
	Busybox string

	// private is set on the node that this package started, which can pull no image.
	private bool
}

// Main is the body of a TestMain. It calls run with a cluster, and exits with run's result.
//
// For a private node the test program starts itself again inside the node's namespaces, so Main must come
// first. Whatever the tests start there ends with them.
func Main(run func(*Cluster) int) {
	log.SetLogger(logr.Discard())
	code, err := dispatch(run)
	if err != nil {
		fmt.Fprintln(os.Stderr, "e2e:", err)
		code = 1
	}
	os.Exit(code)
}

func dispatch(run func(*Cluster) int) (int, error) {
	kubeconfig := os.Getenv("TENURE_E2E_KUBECONFIG")
	if kubeconfig == "" {
		return runPrivately(run)
	}
	cluster, err := connect(kubeconfig)
	if err != nil {
		return 0, err
	}
	cluster.HostIP = os.Getenv("TENURE_E2E_HOST_IP")
	cluster.Busybox = cmp.Or(os.Getenv("TENURE_E2E_BUSYBOX"), "docker.io/library/busybox:1.37")
	// The tests end by deleting Tenure's CRDs, and with them every resource of its kinds.
	ctx := context.Background()
	if installed, err := cluster.hasCRDs(ctx); err != nil || installed {
		return 0, cmp.Or(err, errors.New("this cluster has Tenure's CRDs, which the tests would delete: name one without"))
	}
	code := run(cluster)
	return code, cluster.Purge(ctx)
}

func connect(kubeconfig string) (*Cluster, error) {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return nil, err
	}
	config.QPS = -1
	return &Cluster{Kubeconfig: kubeconfig, Config: config}, nil
}

// Exec runs a program from PATH against the cluster and returns its output. An error holds its stderr.
func (c *Cluster) Exec(ctx context.Context, stdin, program string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+c.Kubeconfig)
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	stdout, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s %s: %w: %s", program, strings.Join(args, " "), err, stderr.String())
	}
	return strings.TrimSpace(string(stdout)), err
}

// Kubectl runs kubectl, which must succeed, and returns its output.
func (c *Cluster) Kubectl(t testing.TB, args ...string) string {
	t.Helper()
	out, err := c.Exec(context.WithoutCancel(t.Context()), "", "kubectl", args...)
	require.NoError(t, err)
	return out
}
