//go:build bench

package bench

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/byoh"
	"github.com/tenure-operator/tenure/internal/hostscript"
	"github.com/tenure-operator/tenure/internal/status"
	"github.com/tenure-operator/tenure/test/sandbox"
)

// unknownUID stands in a prepared request for the UID of a config that is not made yet.
const unknownUID = "unknown-uid"

func TestInstallerConfigs(t *testing.T) {
	count := scaled(1000)
	configs := func(r *run) []client.Object {
		namespace := r.Namespace(r.T)
		return times(count, func(i int) client.Object {
			return &installer.K8sInstallerConfig{
				ObjectMeta: numbered(namespace, i, nil),
				Spec: installer.K8sInstallerConfigSpec{
					KubernetesVersion: fmt.Sprintf("v1.34.%d", i),
					Host:              &installer.Host{OSImage: "Ubuntu 24.04.1 LTS", Architecture: "amd64"},
				},
			}
		})
	}

	compare(t, scenario{
		Sandbox: sandbox.Options{Types: runtime.SchemeBuilder{installer.AddToScheme}},
		Bare: func(r *run) {
			r.admitOnly()
			var err error
			r.bare, err = rest.HTTPClientFor(r.Operator.Config) // This controller impersonates no one.
			require.NoError(r.T, err)
			var writes []func() error
			for _, config := range configs(r) {
				writes = append(writes, r.configWrites(config.(*installer.K8sInstallerConfig)))
			}
			r.Baseline(func() { require.NoError(r.T, inParallel(writes, func(write func() error) error { return write() })) })
		},
		Operator: func(r *run) {
			wanted := configs(r)
			r.Measure(fmt.Sprintf("%d installer configs are made and become ready", count), target{Ratio: 1.5}, func() {
				r.Seed(wanted...)
				r.AwaitRequests(count, "update", "k8sinstallerconfigs/status")
			})
			var stored installer.K8sInstallerConfigList
			require.NoError(r.T, r.Client.List(r.T.Context(), &stored))
			for i := range stored.Items {
				require.True(r.T, stored.Items[i].Status.Ready, "the time ended before %s was ready", stored.Items[i].Name)
			}
			r.Measure("A deleted installer Secret is back", target{Within: time.Second, Requests: 5}, func() {
				r.Delete(r.T, secret(wanted[0].GetNamespace(), 0, nil))
				r.AwaitRequests(1, "patch", "secrets")
			})
		},
	})
}

// admitOnly starts a manager that serves the webhooks and can never lead, so that both sides pay for admission.
func (r *run) admitOnly() {
	r.Create(r.T, &coordinationv1.Lease{
		// The sandbox deletes the lease before it starts a manager.
		Namespace: sandbox.Namespace, Name: "tenure", Finalizers: []string{"example.com/hold"},
		Spec: coordinationv1.LeaseSpec{
			HolderIdentity: new("the bare client"), LeaseDurationSeconds: new(int32(3600)), RenewTime: new(metav1.NowMicro()),
		},
	})
	require.NoError(r.T, r.Manager.Ensure(r.T.Context()))
}

// configWrites prepares what makes one config ready: the config, its finalizer, its Secret and its status.
func (r *run) configWrites(config *installer.K8sInstallerConfig) func() error {
	scripts, err := hostscript.Render(&config.Spec)
	require.NoError(r.T, err)
	kind := installer.GroupVersion.WithKind("K8sInstallerConfig")
	path := address(installer.GroupVersion.WithResource("k8sinstallerconfigs"), config)
	ready := config.DeepCopy()
	ready.SetGroupVersionKind(kind)
	ready.UID, ready.Generation = unknownUID, 1
	ready.Status.Ready = true
	ready.Status.InstallationSecret = &installer.ScriptSecretRef{Name: config.Name, Namespace: config.Namespace}
	ready.Status.Scripts = &installer.RenderedScripts{Host: *config.Spec.Host, KubernetesVersion: config.Spec.KubernetesVersion, Digest: scripts.Digest()}
	status.Succeed(ready, installer.ReasonScriptsReady, "Secret "+config.Name+" holds the scripts")
	apply := r.Applies(shared.RefTo(ready), &corev1.Secret{
		APIVersion: "v1", Kind: "Secret",
		Namespace: config.Namespace, Name: config.Name, OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(ready, kind)},
		Type: byoh.SecretType,
		Data: map[string][]byte{installer.InstallKey: []byte(scripts.Install), installer.UninstallKey: []byte(scripts.Uninstall)},
	})[0]

	return func() error {
		if err := r.Client.Create(r.T.Context(), config); err != nil {
			return err
		}
		code, reply, err := r.roundTrip(request{
			method: http.MethodPatch, path: path, contentType: string(types.MergePatchType), accept: runtime.ContentTypeJSON,
			body: fmt.Appendf(nil, `{"metadata":{"resourceVersion":%q,"finalizers":[%q]}}`, config.ResourceVersion, shared.Finalizer),
		})
		var held struct {
			Metadata struct {
				ResourceVersion string `json:"resourceVersion"`
			} `json:"metadata"`
		}
		if err = errors.Join(err, json.Unmarshal(reply, &held)); err != nil || code != http.StatusOK {
			return errors.Join(fmt.Errorf("adding the finalizer: status %d", code), err)
		}
		ready.UID, ready.ResourceVersion = config.UID, held.Metadata.ResourceVersion
		apply.body = bytes.Replace(apply.body, []byte(unknownUID), []byte(config.UID), 1)
		body, err := json.Marshal(ready)
		return errors.Join(err, r.send(apply), r.send(request{
			method: http.MethodPut, path: path + "/status", contentType: runtime.ContentTypeJSON, accept: acceptMetadata, body: body,
		}))
	}
}
