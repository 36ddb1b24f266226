// Package rules tests the code that all groups share, in process and against a real control plane. No manager
// runs, so these tests also show that the admission policies hold without one.
package rules

import (
	"fmt"
	"sync"
	"testing"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/require"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/identity"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/platform"
	"github.com/tenure-operator/tenure/test/sandbox"
)

var (
	sb             = sandbox.New(sandbox.Options{Audit: true, NoManager: true, Types: runtime.NewSchemeBuilder(installer.AddToScheme)})
	removeWebhooks sync.Once
)

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	sb.Main(m)
}

// rig is a namespace, and a freshly started operator's services.
type rig struct {
	*platform.Platform

	manager   manager.Manager
	namespace string
	admin     identity.Actor
}

func newNamespace(t *testing.T) string {
	t.Helper()
	removeWebhooks.Do(func() {
		sb.Kubectl(t, "delete", "mutatingwebhookconfigurations,validatingwebhookconfigurations", "--all")
	})
	return sb.Namespace(t)
}

func newRig(t *testing.T) *rig {
	t.Helper()
	t.Parallel()
	return startRig(t, newNamespace(t))
}

func startRig(t *testing.T, namespace string) *rig {
	t.Helper()
	mgr, err := manager.New(sb.Config, manager.Options{
		Scheme:     sb.Client.Scheme(),
		Metrics:    metricsserver.Options{BindAddress: "0"},
		Controller: config.Controller{SkipNameValidation: new(true)},
	})
	require.NoError(t, err)
	services, err := platform.New(t.Context(), mgr, platform.Options{
		Namespace: sandbox.Namespace, AdminAccount: sandbox.AdminAccount, Concurrency: 8, ProtectedNamespaces: []string{"vault"},
	})
	require.NoError(t, err)

	stopped := make(chan error)
	go func() { stopped <- mgr.Start(t.Context()) }()
	t.Cleanup(func() { require.NoError(t, <-stopped) })
	<-mgr.Elected()

	admin, err := services.Actors.For(t.Context(), namespace, shared.Account{})
	require.NoError(t, err)
	return &rig{Platform: services, manager: mgr, namespace: namespace, admin: admin}
}

// track names a GitTrack, which exists only after livingTrack.
func (r *rig) track(name string) shared.ObjectRef {
	return shared.ObjectRef{Group: "gittrack.tenure.dev", Kind: "GitTrack", Namespace: r.namespace, Name: name}
}

func (r *rig) livingTrack(t *testing.T, name string) shared.ObjectRef {
	t.Helper()
	sb.Apply(t, r.namespace, trackYAML(name, ""))
	return r.track(name)
}

func trackYAML(name, spec string) string {
	return fmt.Sprintf("{apiVersion: gittrack.tenure.dev/v1alpha1, kind: GitTrack, metadata: {name: %s}, spec: {repository: 'https://git.example.com/a.git', %s}}", name, spec)
}

// create applies one object as the cluster's admin.
func (r *rig) create(t *testing.T, document string) *objects.Metadata {
	t.Helper()
	return objects.Slim(sb.Apply(t, r.namespace, document)[0])
}

func (r *rig) configMap(t *testing.T, name, metadata string) *objects.Metadata {
	t.Helper()
	return r.create(t, fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, %s}}", name, metadata))
}

// survives reports whether this very object is still there, and not being deleted.
func survives(t *testing.T, obj *objects.Metadata) bool {
	t.Helper()
	live, err := objects.GetMetadata(t.Context(), sb.Client, obj)
	require.NoError(t, client.IgnoreNotFound(err))
	return live.UID == obj.UID && live.DeletionTimestamp == nil
}

func (r *rig) account(t *testing.T, name string, rules ...rbacv1.PolicyRule) (actor identity.Actor) {
	t.Helper()
	sb.ServiceAccount(t, r.namespace, name, rules...)
	sandbox.Until(t, "the account is known", func() (err error) {
		actor, err = r.Actors.For(t.Context(), r.namespace, shared.Account{ServiceAccountName: name})
		return err
	})
	return actor
}
