package packaging

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/uninstall"
	"github.com/tenure-operator/tenure/test/sandbox"
)

func TestUninstallRemovesOnlyTenuresFinalizerOnceTheManagerHasStopped(t *testing.T) {
	t.Parallel()
	rights, err := os.ReadFile(sb.Root + "/config/uninstall/rbac.yaml")
	require.NoError(t, err)
	sb.Apply(t, "", string(rights))
	step, err := uninstall.New(sb.ServiceAccount(t, sandbox.Namespace, "tenure-uninstall").Config, sandbox.Namespace)
	require.NoError(t, err)
	policy := sb.Apply(t, sb.Namespace(t), `
apiVersion: cleanup.tenure.dev/v1alpha1
kind: CleanupPolicy
metadata: {name: held, finalizers: [example.com/before, tenure.dev/finalizer, example.com/after]}
spec: {suspend: true, match: {any: [{resources: {kinds: [ConfigMap], names: [none]}}]}}
`)[0]
	pod := sb.Apply(t, sandbox.Namespace, `
apiVersion: v1
kind: Pod
metadata: {name: manager, labels: {app.kubernetes.io/name: tenure, cleanup.tenure.dev/served: "true"}}
spec:
  serviceAccountName: tenure
  securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
  containers: [{name: manager, image: localhost/tenure, securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]
`)[0]

	sandbox.Eventually(t, func(c *assert.CollectT) { // Until its rights are in force.
		brief, cancel := context.WithTimeout(t.Context(), 900*time.Millisecond)
		defer cancel()
		assert.ErrorContains(c, step.Run(brief, "cleanup.tenure.dev"), "pod tenure-system/manager has not stopped")
	})
	sb.Get(t, policy)
	assert.Contains(t, policy.GetFinalizers(), shared.Finalizer)
	lease := sb.Apply(t, sandbox.Namespace, `{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: tenure}}`)[0]
	uid := lease.GetUID()
	require.NoError(t, step.DropLease(t.Context(), "tenure"))
	sb.Get(t, lease)
	assert.Equal(t, uid, lease.GetUID(), "the Lease of a manager that still runs")

	sb.Delete(t, pod)
	ctx, cancel := context.WithTimeout(t.Context(), sandbox.Patience)
	defer cancel()
	require.NoError(t, step.Run(ctx, "cleanup.tenure.dev"))
	sb.Get(t, policy)
	assert.Equal(t, []string{"example.com/before", "example.com/after"}, policy.GetFinalizers())
	assert.NoError(t, step.Run(ctx, "absent.tenure.dev"), "a group whose CRDs were never installed")
}
