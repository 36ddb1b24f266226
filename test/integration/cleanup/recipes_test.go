package cleanup

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/test/sandbox"
)

func applySample(t *testing.T, namespace, name string) *unstructured.Unstructured {
	t.Helper()
	sample, err := os.ReadFile(filepath.Join(sb.Root, "config/samples/cleanup", name+".yaml"))
	require.NoError(t, err)
	return sb.Apply(t, namespace, string(sample))[0]
}

// testRecipes runs each sample as it ships. The clock is well ahead by now, so every object is old enough.
func (o *operator) testRecipes(t *testing.T) {
	o.clock.Step(30 * 24 * time.Hour)
	create := func(t *testing.T, object client.Object) client.Object {
		t.Helper()
		sb.Create(t, object)
		return object
	}
	pod := func(namespace, name string) *corev1.Pod {
		return &corev1.Pod{ObjectMeta: named(namespace, name), Spec: podSpec()}
	}
	replicaSet := func(namespace string, replicas int32) *appsv1.ReplicaSet {
		template := corev1.PodTemplateSpec{ObjectMeta: named("", "", "app", "web"), Spec: podSpec()}
		template.Spec.RestartPolicy = corev1.RestartPolicyAlways
		return &appsv1.ReplicaSet{ObjectMeta: named(namespace, fmt.Sprint("web-", replicas)),
			Spec: appsv1.ReplicaSetSpec{Replicas: &replicas, Selector: metav1.SetAsLabelSelector(template.Labels), Template: template}}
	}

	for name, prepare := range map[string]func(t *testing.T, namespace string) (goes, stays client.Object){
		"finished-pods": func(t *testing.T, namespace string) (client.Object, client.Object) {
			finished := pod(namespace, "finished")
			sb.Create(t, finished)
			finishPod(t, finished)
			return finished, create(t, pod(namespace, "pending"))
		},
		"bare-pods": func(t *testing.T, namespace string) (client.Object, client.Object) {
			owner, owned := createConfigMap(t, namespace, "owner"), pod(namespace, "owned")
			owned.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: "ConfigMap", Name: owner.Name, UID: owner.UID}}
			return create(t, pod(namespace, "bare")), create(t, owned)
		},
		"empty-replicasets": func(t *testing.T, namespace string) (client.Object, client.Object) {
			return create(t, replicaSet(namespace, 0)), create(t, replicaSet(namespace, 1))
		},
		"old-jobs": func(t *testing.T, namespace string) (client.Object, client.Object) {
			running := &batchv1.Job{ObjectMeta: named(namespace, "running"), Spec: batchv1.JobSpec{Template: corev1.PodTemplateSpec{Spec: podSpec()}}}
			return finishJob(t, namespace, "finished"), create(t, running)
		},
		"preview-namespaces": func(t *testing.T, namespace string) (client.Object, client.Object) {
			return create(t, &corev1.Namespace{ObjectMeta: named("", "preview-"+namespace, "environment", "preview")}),
				create(t, &corev1.Namespace{ObjectMeta: named("", "preview-tool-"+namespace)})
		},
	} {
		t.Run(name, func(t *testing.T) {
			namespace := sb.Namespace(t)
			goes, stays := prepare(t, namespace)
			sb.AwaitReady(t, applySample(t, namespace, name))
			sandbox.Eventually(t, func(c *assert.CollectT) {
				err := sb.Client.Get(t.Context(), client.ObjectKeyFromObject(goes), goes)
				assert.True(c, apierrors.IsNotFound(err) || goes.GetDeletionTimestamp() != nil)
			})
			requireAlive(t, stays)
		})
	}
}
