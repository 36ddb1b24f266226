package manager_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/test/sandbox"
)

// These tests check the instruments that the other integration tests trust.

func configMap(namespace, name string) *corev1.ConfigMap {
	return &corev1.ConfigMap{Namespace: namespace, Name: name}
}

func TestTheGarbageCollectorTakesDependents(t *testing.T) {
	t.Parallel()
	ns := sb.Namespace(t)
	owner, dependent := configMap(ns, "owner"), configMap(ns, "dependent")
	sb.Create(t, owner)
	dependent.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: "ConfigMap", Name: owner.Name, UID: owner.UID}}
	sb.Create(t, dependent)

	sb.Delete(t, owner)

	sb.AwaitGone(t, dependent)
}

func TestAnActorHasExactlyWhatIsGranted(t *testing.T) {
	t.Parallel()
	ns := sb.Namespace(t)
	for _, actor := range []*sandbox.Actor{sb.User(t, ns), sb.ServiceAccount(t, ns, "robot")} {
		list := func(namespace string) error {
			return actor.Client.List(t.Context(), &corev1.ConfigMapList{}, client.InNamespace(namespace))
		}

		revoke := actor.Grant(t, ns, sandbox.Rule("get,list", "", "configmaps"))
		require.NoError(t, list(ns))
		assert.True(t, apierrors.IsForbidden(list("default")))
		assert.Contains(t, actor.Kubectl(t, "auth", "whoami"), actor.Name)

		revoke()
		assert.True(t, apierrors.IsForbidden(list(ns)))
	}
}

func TestARecordingHoldsTheRequestsSinceItBegan(t *testing.T) {
	t.Parallel()
	ns := sb.Namespace(t)
	sb.Create(t, configMap(ns, "before"))
	recording := sb.Record(t)

	applied := sb.Apply(t, ns, "---\n# nothing\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: after}}")
	require.Len(t, applied, 1)
	require.Len(t, recording.All(t).In(ns).Resource("configmaps"), 1)
	object := sandbox.As[corev1.ConfigMap](t, applied[0])
	sb.Patch(t, object, "data: {a: b}")
	sb.Get(t, object)

	requests := recording.All(t).In(ns).Resource("configmaps")
	assert.Len(t, requests.Named("after"), 3)
	assert.Len(t, requests.Writes(), 2)
	assert.Empty(t, requests.Named("before"))
	assert.Empty(t, recording.Operator(t))
}

func TestObjectsOutliveARestartOfTheControlPlane(t *testing.T) {
	object := configMap(sb.Namespace(t), "lasting")
	sb.Create(t, object)
	uid := object.UID

	sb.RestartEtcd(t)
	sb.RestartAPIServer(t)

	sb.Get(t, object)
	assert.Equal(t, uid, object.UID)
}
