//go:build bench

package bench

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/apis/shared"
)

const (
	settleTimeout = 10 * time.Second
	settleWindow  = 500 * time.Millisecond
	// calmShare is how much of the machine's processor time may be in use when a measurement starts.
	calmShare = 0.15
)

// warmUp takes the API server through its first requests of each sort, which build caches and grow its heap.
func (r *run) warmUp() {
	r.T.Helper()
	const count = 200
	namespace := r.Namespace(r.T)
	owner := shared.ObjectRef{Group: "bench.tenure.dev", Kind: "WarmUp", Name: "warm-up"}
	r.Send(r.Applies(owner, times(count, func(i int) client.Object { return configMap(namespace, i, nil) })...))
	r.Send(r.Applies(owner, times(count, func(i int) client.Object { return secret(namespace, i, nil) })...))
	for _, resource := range []string{"configmaps", "secrets"} {
		r.Send(r.Deletes(corev1.SchemeGroupVersion.WithResource(resource), namespace, shared.OwnerLabel))
	}
}

// settle waits until the machine has digested what came before, and reports whether it did so by the deadline.
func settle(t *testing.T, deadline time.Time) bool {
	t.Helper()
	for time.Until(deadline) > 2*settleWindow {
		busyBefore, allBefore := processorTicks(t)
		time.Sleep(settleWindow)
		busy, all := processorTicks(t)
		if busy-busyBefore <= calmShare*(all-allBefore) {
			return true
		}
	}
	return false
}

func processorTicks(t *testing.T) (busy, all float64) {
	t.Helper()
	stat, err := os.ReadFile("/proc/stat")
	require.NoError(t, err)
	var user, nice, system, idle, ioWait, irq, softIRQ float64
	_, err = fmt.Sscanf(string(stat), "cpu %f %f %f %f %f %f %f", &user, &nice, &system, &idle, &ioWait, &irq, &softIRQ)
	require.NoError(t, err)
	busy = user + nice + system + irq + softIRQ
	return busy, busy + idle + ioWait
}
