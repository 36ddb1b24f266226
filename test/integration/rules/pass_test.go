package rules

import (
	"context"
	"crypto/rand"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/pass"
	"github.com/tenure-operator/tenure/test/sandbox"
)

var done = pass.Outcome{Reason: "Done"}

// control reconciles a new resource with work. Any kind would do.
func (r *rig) control(t *testing.T, work func(context.Context, *pass.Pass, *installer.Distribution) (pass.Outcome, error)) *installer.Distribution {
	t.Helper()
	require.NoError(t, pass.Controller[*installer.Distribution]{
		Kind: &installer.Distribution{},
		Work: func(ctx context.Context, p *pass.Pass, obj *installer.Distribution) (pass.Outcome, error) {
			if obj.Namespace != r.namespace {
				return pass.Outcome{}, nil
			}
			return work(ctx, p, obj)
		},
	}.Register(r.manager, r.Platform))
	return sandbox.As[installer.Distribution](t, sb.Apply(t, r.namespace,
		"{apiVersion: installer.tenure.dev/v1alpha1, kind: Distribution, metadata: {name: a}, spec: {targetNamespaces: [b], secrets: [{name: c}]}}")[0])
}

func TestStatusIsWrittenOnlyWhenItChanges(t *testing.T) {
	r := newRig(t)
	recording := sb.Record(t)
	var passes atomic.Int32
	obj := r.control(t, func(context.Context, *pass.Pass, *installer.Distribution) (pass.Outcome, error) {
		passes.Add(1)
		return pass.Outcome{Again: time.Microsecond}, errors.New("still broken")
	})
	sb.AwaitCondition(t, obj, shared.ConditionReconciling, metav1.ConditionTrue, shared.ReasonRetrying)
	sandbox.Eventually(t, func(c *assert.CollectT) { assert.Greater(c, passes.Load(), int32(50), "the timer outranks backoff") })
	assert.Len(t, recording.All(t).In(r.namespace).Resource("distributions/status"), 1)
}

func TestSpecChangeEndsTheRunningPass(t *testing.T) {
	r := newRig(t)
	started, recorded := make(chan struct{}), make(chan error, 1)
	obj := r.control(t, func(ctx context.Context, p *pass.Pass, obj *installer.Distribution) (pass.Outcome, error) {
		if obj.Generation == 1 {
			close(started)
			<-ctx.Done()
			recorded <- p.Record(context.WithoutCancel(ctx), shared.HandledRunAnnotation, "stale")
		}
		return done, nil
	})
	<-started
	sb.Patch(t, obj, "spec: {targetNamespaces: [c]}")
	sb.AwaitReady(t, obj)
	require.ErrorIs(t, <-recorded, pass.ErrSuperseded)
}

func TestApprovalIsRecordedFirstAndIsGoodOnce(t *testing.T) {
	r := newRig(t)
	proposal := deletion.Proposal{Doomed: []*objects.Metadata{r.configMap(t, "a", "")}, Reason: "it is a test"}
	released := make(chan string, 10)
	obj := r.control(t, func(ctx context.Context, p *pass.Pass, obj *installer.Distribution) (pass.Outcome, error) {
		if err := p.Release(ctx, &obj.Status.Held, proposal); err != nil {
			return pass.Outcome{}, err
		}
		stored := &installer.Distribution{}
		err := sb.Client.Get(ctx, client.ObjectKeyFromObject(obj), stored)
		released <- stored.Annotations[shared.UsedApprovalAnnotation]
		return done, err
	})
	message := sb.AwaitCondition(t, obj, shared.ConditionStalled, metav1.ConditionTrue, shared.ReasonHeld).Message
	digest := obj.Status.Held.Digest
	assert.Contains(t, message, shared.ApproveAnnotation+"="+digest)

	sb.Patch(t, obj, "metadata: {annotations: {tenure.dev/approve: '"+digest+"'}}")
	sb.Await(t, obj, func() bool { return obj.Status.Held != nil && obj.Status.Held.Digest != digest })
	require.Len(t, released, 1)
	assert.Equal(t, digest, <-released)
}

func TestClaimedRunSurvivesTheLossOfStatus(t *testing.T) {
	r := newRig(t)
	var runs atomic.Int32
	obj := r.control(t, func(ctx context.Context, p *pass.Pass, _ *installer.Distribution) (pass.Outcome, error) {
		if !p.RunRequested() {
			return done, nil
		}
		err := p.ClaimRun(ctx)
		if err == nil {
			runs.Add(1)
		}
		return done, err
	})
	sb.Run(t, obj)
	r.kubectl(t, "patch", "distribution/a", "--subresource=status", "--type=json", "--patch", `[{"op":"remove","path":"/status"}]`)
	sb.AwaitReady(t, obj)
	assert.Equal(t, obj.Annotations[shared.RunAnnotation], obj.Status.LastHandledRun)
	assert.EqualValues(t, 1, runs.Load())
}

// It is not parallel, because it takes a policy from the whole cluster.
func TestNoWorkIsDoneWhileAnAdmissionPolicyIsMissing(t *testing.T) {
	r := startRig(t, newNamespace(t))
	sb.Kubectl(t, "delete", "validatingadmissionpolicybinding", "tenure-marks-ttl")
	var passes atomic.Int32
	obj := r.control(t, func(context.Context, *pass.Pass, *installer.Distribution) (pass.Outcome, error) {
		passes.Add(1)
		return done, nil
	})
	assert.Contains(t, sb.AwaitCondition(t, obj, shared.ConditionStalled, metav1.ConditionTrue, shared.ReasonAdmissionPolicyMissing).Message, "tenure-marks-ttl")
	assert.Zero(t, passes.Load())

	sb.Kubectl(t, "apply", "--server-side", "--kustomize", "config/policy")
	sb.AwaitReady(t, obj)

	sb.Kubectl(t, "delete", "validatingadmissionpolicybinding", "tenure-marks-ttl")
	sb.AwaitCondition(t, obj, shared.ConditionStalled, metav1.ConditionTrue, shared.ReasonAdmissionPolicyMissing) // Nothing else wakes it.
	sb.Kubectl(t, "apply", "--server-side", "--kustomize", "config/policy")
	sb.AwaitReady(t, obj)
	editor, target := sb.User(t, r.namespace, sandbox.Rule("patch", "", "configmaps")), r.configMap(t, "a", "")
	sandbox.Eventually(t, func(c *assert.CollectT) {
		assert.Error(c, editor.TryPatch(t, target, "metadata: {labels: {tenure.dev/ttl: '"+rand.Text()+"'}}"), "the binding is in force again")
	})
}
