package manager_test

import (
	"net/http"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/test/sandbox"
)

// runWithoutCluster names a kubeconfig that does not exist, so that the manager cannot fall back on the user's.
func runWithoutCluster(t *testing.T, args ...string) (string, error) {
	t.Helper()
	args = append([]string{"--kubeconfig=" + filepath.Join(t.TempDir(), "absent")}, args...)
	out, err := exec.CommandContext(t.Context(), sb.Manager.Program(t), args...).CombinedOutput()
	return string(out), err
}

func TestVersionNeedsNoCluster(t *testing.T) {
	t.Parallel()
	out, err := runWithoutCluster(t, "--version")
	require.NoError(t, err)
	assert.Regexp(t, `^tenure \S+\n$`, out)
}

func TestABadCommandLineIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	for arg, cause := range map[string]string{
		"--no-such-flag":                         "not defined: -no-such-flag",
		"serve":                                  "unexpected argument",
		"--concurrency=0":                        "it must be at least 1",
		"--groups=cleanup,janitor":               "the groups are cleanup, gittrack, installer",
		"--groups=":                              "name at least one",
		"--shutdown-delay=-5s":                   "must not be negative",
		"--protected-namespaces=prod-*":          "would protect nothing",
		"--log-level=loud":                       `invalid value "loud" for flag -log-level`,
		"--webhook-bind-address=9443":            "missing port",
		"--webhook-bind-address=:99999":          "give a port from 1 to 65535",
		"--webhook-bind-address=:0":              "give a port from 1 to 65535",
		"--default-cleanup-schedule=sometimes":   `invalid value "sometimes" for flag -default-cleanup-schedule`,
		"--default-ownership-mode=Shared":        `invalid value "Shared" for flag -default-ownership-mode`,
		"--default-ttl-seconds-after-failure=-1": "give whole seconds",
		"--leader-elect":                         "finding the cluster",
	} {
		t.Run(arg, func(t *testing.T) {
			t.Parallel()
			out, err := runWithoutCluster(t, arg)
			require.Error(t, err)
			assert.Contains(t, out, cause)
		})
	}
}

func TestAGroupThatIsSwitchedOffHasNoWebhookOrController(t *testing.T) {
	const trackController = `controller="gittrack"`
	sb.Manager.Start(t)
	policy := readyPolicy(t, sb.Namespace(t))
	require.Equal(t, http.StatusOK, review(t, sb.Manager, "/mutate-gittrack").code)
	sandbox.Eventually(t, func(c *assert.CollectT) { assert.Contains(c, sb.Manager.Metrics(t), trackController) })

	sb.Manager.Restart(t, "--groups=cleanup")

	sb.Run(t, policy)
	requireDefaulted(t, review(t, sb.Manager, "/mutate-cleanuppolicy"))
	assert.Equal(t, http.StatusNotFound, review(t, sb.Manager, "/mutate-gittrack").code)
	assert.NotContains(t, sb.Manager.Metrics(t), trackController)
}

func TestWithoutElectionItWorksAndTakesNoLease(t *testing.T) {
	sb.Manager.Start(t, "--leader-elect=false")

	readyPolicy(t, sb.Namespace(t))

	lease := newLease()
	assert.True(t, apierrors.IsNotFound(sb.Client.Get(t.Context(), client.ObjectKeyFromObject(lease), lease)))
}
