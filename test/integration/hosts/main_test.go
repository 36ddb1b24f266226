package hosts

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/test/sandbox"
)

var sb = sandbox.New(sandbox.Options{Audit: true, Types: runtime.SchemeBuilder{v1alpha1.AddToScheme}})

func TestMain(m *testing.M) { sb.Main(m) }

const (
	standInCRDs = "test/integration/hosts/testdata/byoh.yaml"
	name        = "node-1"

	hostAttached = `status:
  hostinfo: {osimage: Ubuntu 22.04.4 LTS, architecture: arm64}
  conditions: [{type: BYOHostReady, status: "False", reason: InstallationSecretNotAvailable}]`
	machineReady = `status: {ready: true, conditions: [{type: BYOHostReady, status: "True"}]}`
)

func configYAML(spec string) string {
	return "apiVersion: installer.tenure.dev/v1alpha1\nkind: K8sInstallerConfig\nmetadata: {name: " + name + "}\nspec: " + spec
}

func standalone(t *testing.T, namespace, osImage string) *v1alpha1.K8sInstallerConfig {
	t.Helper()
	spec := fmt.Sprintf("{kubernetesVersion: v1.34.3, host: {osImage: %q, architecture: amd64}}", osImage)
	return sandbox.As[v1alpha1.K8sInstallerConfig](t, sb.Apply(t, namespace, configYAML(spec))[0])
}

// fleet plays BYOH's part in one namespace.
type fleet struct {
	namespace        string
	cluster, machine *unstructured.Unstructured
	config           *v1alpha1.K8sInstallerConfig
}

// newFleet makes a machine with no host and no Cluster.
func newFleet(t *testing.T) *fleet {
	t.Helper()
	f := &fleet{namespace: sb.Namespace(t)}
	crds, err := os.ReadFile(filepath.Join(sb.Root, standInCRDs))
	require.NoError(t, err)
	for _, crd := range sb.Apply(t, "", string(crds)) {
		sb.AwaitCondition(t, crd, "Established", metav1.ConditionTrue, "")
	}
	f.machine = sb.Apply(t, f.namespace, `
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: ByoMachine
metadata: {name: node-1, labels: {cluster.x-k8s.io/cluster-name: edge}}`)[0]
	return f
}

// readyFleet goes as far as the Secrets.
func readyFleet(t *testing.T) *fleet {
	t.Helper()
	f := newFleet(t)
	f.addCluster(t)
	sb.Patch(t, f.machine, hostAttached)
	f.clone(t)
	sb.AwaitReady(t, f.config)
	return f
}

func (f *fleet) addCluster(t *testing.T) {
	t.Helper()
	f.cluster = sb.Apply(t, f.namespace, "{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: edge}}")[0]
}

func (f *fleet) clone(t *testing.T) {
	t.Helper()
	f.config = &v1alpha1.K8sInstallerConfig{
		Namespace: f.namespace, Name: name,
		Labels:          map[string]string{"cluster.x-k8s.io/cluster-name": "edge"},
		Annotations:     map[string]string{"byoh.infrastructure.cluster.x-k8s.io/k8sversion": "v1.33.4"},
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(f.machine, f.machine.GroupVersionKind())}}
	sb.Create(t, f.config)
}

func (f *fleet) addHost(t *testing.T, fields string) *unstructured.Unstructured {
	t.Helper()
	return sb.Apply(t, f.namespace, "{apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: ByoHost, metadata: {name: metal}, "+fields+"}")[0]
}

func secretIn(namespace, name string) *corev1.Secret {
	return &corev1.Secret{Namespace: namespace, Name: name}
}

func readSecret(t *testing.T, namespace, name string) *corev1.Secret {
	t.Helper()
	secret := secretIn(namespace, name)
	sb.Get(t, secret)
	return secret
}

// awaitNotReady waits for a reason and a message, and checks that BYOH is told of no Secret.
func awaitNotReady(t *testing.T, config *v1alpha1.K8sInstallerConfig, reason, message string) {
	t.Helper()
	sandbox.Eventually(t, func(c *assert.CollectT) {
		assert.Contains(c, sb.AwaitCondition(t, config, shared.ConditionReady, metav1.ConditionFalse, reason).Message, message)
	})
	assert.False(t, config.Status.Ready)
	assert.Nil(t, config.Status.InstallationSecret)
}

func assertNoSecret(t *testing.T, namespace string) {
	t.Helper()
	err := sb.Client.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, &corev1.Secret{})
	assert.True(t, apierrors.IsNotFound(err), "there is a Secret, or: %v", err)
}
