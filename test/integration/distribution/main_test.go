// Package distribution_test runs distributions against the real namespace controller and RBAC.
package distribution_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/test/sandbox"
)

var sb = sandbox.New(sandbox.Options{
	Audit: true,
	Types: runtime.SchemeBuilder{installer.AddToScheme},
	// A manager that follows a killed one need not wait for its lease.
	ManagerFlags: []string{"--leader-elect=false"},
})

func TestMain(m *testing.M) { sb.Main(m) }

// viewers is a role binding for a spec.
const viewers = "{name: viewers, roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: Group, name: ops}]}"

// scene is a namespace with the Secret "token" and the ConfigMap "settings". Its targets are named after it,
// and YAML that goes through it writes @ for its name, so that "@-a" is the target a.
type scene struct {
	t    *testing.T
	home string
}

func newScene(t *testing.T, targets ...string) *scene {
	t.Helper()
	s := &scene{t: t, home: sb.Namespace(t)}
	token, settings := s.secret(""), s.configMap("")
	token.StringData, settings.Data = map[string]string{"key": "one"}, map[string]string{"key": "one"}
	sb.Create(t, token, settings)
	for _, target := range targets {
		s.addTarget(target)
	}
	return s
}

func (s *scene) name(target string) string { return strings.TrimSuffix(s.home+"-"+target, "-") }

func (s *scene) expand(text string) string { return strings.ReplaceAll(text, "@", s.home) }

func (s *scene) namespace(target string) *corev1.Namespace {
	return &corev1.Namespace{Name: s.name(target)}
}

// addTarget makes a namespace with the label scene=@.
func (s *scene) addTarget(target string) {
	s.t.Helper()
	namespace := s.namespace(target)
	namespace.Labels = map[string]string{"scene": s.home}
	sb.Create(s.t, namespace)
}

func (s *scene) secret(target string) *corev1.Secret {
	return &corev1.Secret{Namespace: s.name(target), Name: "token"}
}

func (s *scene) configMap(target string) *corev1.ConfigMap {
	return &corev1.ConfigMap{Namespace: s.name(target), Name: "settings"}
}

func (s *scene) binding(target string) *rbacv1.RoleBinding {
	return &rbacv1.RoleBinding{Namespace: s.name(target), Name: "viewers"}
}

func (s *scene) document(spec string) string {
	return s.expand("apiVersion: installer.tenure.dev/v1alpha1\nkind: Distribution\nmetadata: {name: shared}\nspec: " + spec)
}

func (s *scene) distribute(spec string) *installer.Distribution {
	s.t.Helper()
	return s.distributeFrom("", spec)
}

func (s *scene) distributeFrom(target, spec string) *installer.Distribution {
	s.t.Helper()
	return sandbox.As[installer.Distribution](s.t, sb.Apply(s.t, s.name(target), s.document(spec))[0])
}

// ready makes a distribution, and waits until it is.
func (s *scene) ready(spec string) *installer.Distribution {
	s.t.Helper()
	d := s.distribute(spec)
	sb.AwaitReady(s.t, d)
	return d
}

func (s *scene) edit(obj client.Object, patch string) {
	s.t.Helper()
	sb.Patch(s.t, obj, s.expand(patch))
}

// awaitValue waits until a target's Secret holds this value and no other.
func (s *scene) awaitValue(target, value string) *corev1.Secret {
	s.t.Helper()
	secret := s.secret(target)
	sb.Await(s.t, secret, func() bool { return len(secret.Data) == 1 && string(secret.Data["key"]) == value })
	return secret
}

func awaitProblem(t *testing.T, d *installer.Distribution, reason string) string {
	t.Helper()
	return sb.AwaitCondition(t, d, shared.ConditionReady, metav1.ConditionFalse, reason).Message
}

func approve(t *testing.T, d *installer.Distribution) {
	t.Helper()
	require.NotNil(t, d.Status.Held)
	sb.Patch(t, d, fmt.Sprintf("metadata: {annotations: {%s: %q}}", shared.ApproveAnnotation, d.Status.Held.Digest))
}

func assertAbsent(t *testing.T, objects ...client.Object) {
	t.Helper()
	for _, obj := range objects {
		err := sb.Client.Get(t.Context(), client.ObjectKeyFromObject(obj), obj)
		assert.True(t, apierrors.IsNotFound(err), "%T %s should not exist: %v", obj, client.ObjectKeyFromObject(obj), err)
	}
}

// assertUntouched checks that an object is still at the version that the test last saw.
func assertUntouched(t *testing.T, objects ...client.Object) {
	t.Helper()
	for _, obj := range objects {
		version := obj.GetResourceVersion()
		sb.Get(t, obj)
		assert.Equal(t, version, obj.GetResourceVersion(), "%T %s was written to", obj, client.ObjectKeyFromObject(obj))
	}
}
