package manager_test

import (
	"errors"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tenure-operator/tenure/test/sandbox"
)

const passes = "controller_runtime_reconcile_total"

func TestAStandbyServesAdmissionAndTakesOverWhenTheLeaderEnds(t *testing.T) {
	for name, end := range map[string]func(*sandbox.Manager, testing.TB){
		"stopped": (*sandbox.Manager).Stop,
		"killed":  (*sandbox.Manager).Kill,
	} {
		t.Run(name, func(t *testing.T) {
			sb.Manager.Start(t)
			policy := readyPolicy(t, sb.Namespace(t))
			leader := leaseHolder(t)

			standby := sb.Replica(t) // It returns once the replica is ready.
			requireDefaulted(t, review(t, standby, "/mutate-cleanuppolicy"))
			sb.Run(t, policy)
			assert.Equal(t, leader, leaseHolder(t))
			assert.Positive(t, sb.Manager.Metric(t, passes))
			assert.Zero(t, standby.Metric(t, passes))

			end(sb.Manager, t)

			scrap := configMap(policy.GetNamespace(), "scrap")
			sb.Create(t, scrap)
			sb.Run(t, policy)
			sb.AwaitGone(t, scrap)
			assert.NotContains(t, []string{"", leader}, leaseHolder(t))
		})
	}
}

func TestALeaderThatLosesTheLeaseExits(t *testing.T) {
	sb.Manager.Start(t)
	readyPolicy(t, sb.Namespace(t))

	sb.Patch(t, newLease(), "spec: {holderIdentity: another, leaseDurationSeconds: 3600}")

	require.Error(t, sb.Manager.AwaitExit(t))
	assert.NotEmpty(t, sb.Manager.Log(t, "Tenure stopped", "leader election lost"))
	assert.Equal(t, "another", leaseHolder(t))
}

func TestAfterASignalItServesAdmissionForAWhileAndThenGivesUpTheLease(t *testing.T) {
	sb.Manager.Start(t, "--shutdown-delay=5s")
	readyPolicy(t, sb.Namespace(t))

	require.NoError(t, syscall.Kill(sb.Manager.PID(), syscall.SIGTERM))

	sandbox.Until(t, "the webhook asks its client to hang up", func() error {
		got := review(t, sb.Manager, "/mutate-cleanuppolicy")
		requireDefaulted(t, got)
		if !got.hangUp {
			return errors.New("it keeps the connection")
		}
		return nil
	})
	require.NoError(t, sb.Manager.AwaitExit(t))
	assert.Empty(t, leaseHolder(t))
}
