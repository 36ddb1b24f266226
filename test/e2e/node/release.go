//go:build e2e

package node

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tenure-operator/tenure/apis/shared"
)

// Namespace is where Install puts Tenure.
const Namespace = "tenure-system"

// Artifact returns what `make test-e2e` built and named in TENURE_E2E_<name>: the CHART, the plain
// MANIFESTS, the IMAGE, or the image's ARCHIVE.
func Artifact(name string) string {
	value := os.Getenv("TENURE_E2E_" + name)
	if value == "" {
		panic("TENURE_E2E_" + name + " is not set: run this test with `make test-e2e`")
	}
	return value
}

// LoadImage gives a private node Tenure's image. A named cluster pulls it.
func (c *Cluster) LoadImage(ctx context.Context) error {
	if !c.private {
		return nil
	}
	_, err := c.Exec(ctx, "", "ctr", "--namespace=k8s.io", "images", "import", Artifact("ARCHIVE"))
	return err
}

// ImageValues are Helm's arguments for the image under test.
func ImageValues() []string {
	image := Artifact("IMAGE")
	colon := strings.LastIndex(image, ":")
	return []string{"--set-string=image.repository=" + image[:colon], "--set-string=image.tag=" + image[colon+1:]}
}

// Install installs or upgrades the packaged chart with the real image, and waits until Tenure is ready.
func (c *Cluster) Install(ctx context.Context, helmArgs ...string) error {
	if err := c.LoadImage(ctx); err != nil {
		return err
	}
	install := []string{"upgrade", "--install", "tenure", Artifact("CHART"), "--namespace", Namespace, "--create-namespace", "--wait"}
	_, err := c.Exec(ctx, "", "helm", slices.Concat(install, ImageValues(), helmArgs)...)
	return err
}

// Purge removes Tenure with its CRDs and its namespace.
func (c *Cluster) Purge(ctx context.Context) error {
	_, err := c.Exec(ctx, "", "helm", "uninstall", "tenure", "--namespace", Namespace, "--ignore-not-found")
	if err != nil {
		return err
	}
	installed, err := c.hasCRDs(ctx)
	if installed { // On Kubernetes 1.30, kubectl fails to delete an empty list of policies.
		_, err = c.Exec(ctx, "", "kubectl", "delete", "crds,validatingadmissionpolicies,validatingadmissionpolicybindings",
			"--selector="+shared.InstallationLabel, "--timeout=2m")
	}
	if err != nil {
		return err
	}
	_, err = c.Exec(ctx, "", "kubectl", "delete", "namespace", Namespace, "--ignore-not-found", "--timeout=2m")
	return err
}

func (c *Cluster) hasCRDs(ctx context.Context) (bool, error) {
	names, err := c.Exec(ctx, "", "kubectl", "get", "crds", "--selector="+shared.InstallationLabel, "--output=name")
	return names != "", err
}

// Apply gives manifests to `kubectl apply`, which must succeed.
func (c *Cluster) Apply(t testing.TB, manifests string) {
	t.Helper()
	_, err := c.Exec(t.Context(), manifests, "kubectl", "apply", "--filename=-")
	require.NoError(t, err)
}

// LogOnFailure shows the pods, Tenure's resources, the warnings and the operator's log if the test fails.
func (c *Cluster) LogOnFailure(t testing.TB) {
	t.Cleanup(func() {
		if !t.Failed() {
			return
		}
		for _, args := range [][]string{
			{"get", "pods", "--all-namespaces"},
			{"get", "tenure", "--all-namespaces", `--output=jsonpath={range .items[*]}{.kind} {.metadata.name} {.status}{"\n"}{end}`},
			{"get", "events", "--all-namespaces", "--field-selector=type=Warning,reason!=MissingClusterDNS"},
			{"logs", "--namespace", Namespace, "--selector=app.kubernetes.io/name=tenure", "--prefix", "--tail=20"},
		} {
			out, err := c.Exec(context.Background(), "", "kubectl", args...)
			t.Logf("kubectl %s (%v)\n%s", args[0], err, out)
		}
	})
}
