package cleanup

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/test/sandbox"
)

func (o *operator) testOutage(t *testing.T) {
	policy := o.settled(t, sb.Namespace(t), everyConfigMap+"schedule: '@daily'")
	target := createConfigMap(t, policy.Namespace, "target")
	var failures atomic.Int32
	o.on(t, http.MethodGet, policy.Namespace+"/configmaps", func() int {
		if failures.Add(1) > 3 {
			return 0
		}
		return http.StatusInternalServerError
	})

	o.reach(t, policy, policy.Status.NextExecutionTime.Time)
	sb.AwaitGone(t, target)
	sb.AwaitReady(t, policy)
}

func (o *operator) testChangesBetweenListAndDelete(t *testing.T) {
	policy := o.settled(t, sb.Namespace(t), only("kinds: [ConfigMap], selector: {matchLabels: {role: build}}"))
	create := func() *corev1.ConfigMap { return createConfigMap(t, policy.Namespace, "target", "role", "build") }
	for name, test := range map[string]struct {
		change   func(target *corev1.ConfigMap)
		deleted  int32
		survives bool
	}{
		"vanishes":       {change: func(target *corev1.ConfigMap) { sb.Delete(t, target) }},
		"is recreated":   {change: func(target *corev1.ConfigMap) { sb.Delete(t, target); create() }, survives: true},
		"gains keep":     {change: func(target *corev1.ConfigMap) { label(t, target, shared.KeepLabel, "true") }, survives: true},
		"stops matching": {change: func(target *corev1.ConfigMap) { label(t, target, "role", "web") }, survives: true},
		"still matches":  {change: func(target *corev1.ConfigMap) { label(t, target, "colour", "red") }, deleted: 1},
	} {
		target := create()
		o.on(t, http.MethodDelete, "/target", sync.OnceValue(func() int { test.change(target.DeepCopy()); return 0 }))
		run(t, policy)
		assert.Equal(t, test.deleted, policy.Status.LastRun.Deleted, name)
		assert.Zero(t, policy.Status.LastRun.Failed, name)
		assert.Equal(t, test.survives, len(remaining(t, policy.Namespace, "ConfigMap")) == 1, name)

		require.NoError(t, client.IgnoreNotFound(sb.Client.Delete(t.Context(), target)))
		create()
		assert.Equal(t, "matched 1, deleted 1, spared 0, failed 0", run(t, policy), "the next run judges a new object")
	}
}

func (o *operator) testLongRun(t *testing.T) {
	huge, small := o.settled(t, sb.Namespace(t), everyConfigMap), o.settled(t, sb.Namespace(t), everyConfigMap)
	var targets []client.Object
	for i := range 40 {
		targets = append(targets, createConfigMap(t, huge.Namespace, fmt.Sprint(i, "-slow")))
	}
	var hanging atomic.Int32
	hang, answer := context.WithCancel(t.Context())
	defer answer()
	o.on(t, http.MethodDelete, "-slow", func() int {
		hanging.Add(1)
		<-hang.Done()
		return 0
	})
	annotate(t, huge, shared.RunAnnotation, "now")
	sandbox.Eventually(t, func(c *assert.CollectT) { assert.Greater(c, hanging.Load(), int32(8), "every slot is taken") })

	sb.Patch(t, huge, "spec: {suspend: true}")
	createConfigMaps(t, small.Namespace, "quick-", 3)
	assert.Equal(t, "matched 3, deleted 3, spared 0, failed 0", run(t, small))

	answer()
	sb.AwaitCondition(t, huge, shared.ConditionReady, metav1.ConditionTrue, shared.ReasonSuspended)
	assert.Equal(t, hanging.Load(), huge.Status.LastRun.Deleted)
	assert.Len(t, remaining(t, huge.Namespace, "ConfigMap"), len(targets)-9)
}

func (o *operator) testStaleCache(t *testing.T) {
	policy := o.settled(t, sb.Namespace(t), everyConfigMap+"schedule: '@every 1s'")
	target := createConfigMap(t, policy.Namespace, "target")
	var checks atomic.Int32
	o.on(t, http.MethodGet, "/cleanuppolicies/policy", func() int { checks.Add(1); return 0 })

	// Another leader has run the next tick, and this one's watch has not heard of it.
	o.watches.Lock()
	defer o.watches.Unlock()
	policy.Status.LastExecutionTime = policy.Status.NextExecutionTime
	require.NoError(t, sb.Client.Status().Update(t.Context(), policy))
	o.clock.SetTime(policy.Status.LastExecutionTime.Time)

	sandbox.Eventually(t, func(c *assert.CollectT) { assert.Greater(c, checks.Load(), int32(1)) })
	requireAlive(t, target)
}

func (o *operator) testShutdownInMidRun(t *testing.T) {
	policy := o.settled(t, sb.Namespace(t), everyConfigMap+"schedule: '@daily'")
	for i := range 40 {
		createConfigMap(t, policy.Namespace, fmt.Sprint(i, "-target"))
	}
	var deletions atomic.Int32
	o.on(t, http.MethodDelete, "-target", func() int {
		if deletions.Add(1) == 5 {
			o.cancel()
		}
		return 0
	})
	tick := policy.Status.NextExecutionTime.Time
	o.clock.SetTime(tick)
	label(t, policy, "clock", "moved")
	sb.Await(t, policy, func() bool { return deletions.Load() >= 5 })
	o.stop()
	require.NotEmpty(t, remaining(t, policy.Namespace, "ConfigMap"))

	o.start(t)
	o.reach(t, policy, tick)
	assert.Empty(t, remaining(t, policy.Namespace, "ConfigMap"))
	assert.EqualValues(t, 40, deletions.Load())
}
