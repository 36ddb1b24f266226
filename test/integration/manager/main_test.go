// Package manager_test checks the manager as a program: its command line, endpoints, leadership and shutdown.
// A test that needs a manager starts its own, and so is not parallel.
package manager_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"

	"github.com/tenure-operator/tenure/test/sandbox"
)

var sb = sandbox.New(sandbox.Options{Audit: true, NoManager: true})

func TestMain(m *testing.M) { sb.Main(m) }

const policyJSON = `{
  "apiVersion": "cleanup.tenure.dev/v1alpha1", "kind": "CleanupPolicy", "metadata": {"name": "scraps"},
  "spec": {"match": {"any": [{"resources": {"kinds": ["ConfigMap"], "names": ["scrap"]}}]}}
}`

// readyPolicy makes a policy that deletes the ConfigMap "scrap". Only a leader makes it ready.
func readyPolicy(t *testing.T, namespace string) *unstructured.Unstructured {
	t.Helper()
	policy := sb.Apply(t, namespace, policyJSON)[0]
	sb.AwaitReady(t, policy)
	return policy
}

func newLease() *coordinationv1.Lease {
	return &coordinationv1.Lease{Namespace: sandbox.Namespace, Name: "tenure"}
}

func leaseHolder(t *testing.T) string {
	t.Helper()
	lease := newLease()
	sb.Get(t, lease)
	return ptr.Deref(lease.Spec.HolderIdentity, "")
}

type reply struct {
	code int
	body string
	// hangUp says that the server asked the client to close the connection.
	hangUp bool
}

// call sends a GET, or a POST if there is a body.
func call(t *testing.T, config *rest.Config, url, body string) reply {
	t.Helper()
	client, err := rest.HTTPClientFor(config)
	require.NoError(t, err)
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	require.NoError(t, err)
	request.Header.Set("Content-Type", runtime.ContentTypeJSON)
	response, err := client.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return reply{code: response.StatusCode, body: string(text), hangUp: response.Close}
}

// review sends a new policy to one replica's webhook, as the API server would.
func review(t *testing.T, replica *sandbox.Manager, path string) reply {
	t.Helper()
	webhooks := &registrationv1.MutatingWebhookConfiguration{Name: "tenure-cleanup"}
	sb.Get(t, webhooks)
	body, err := json.Marshal(admissionv1.AdmissionReview{
		APIVersion: admissionv1.SchemeGroupVersion.String(), Kind: "AdmissionReview",
		Request: &admissionv1.AdmissionRequest{
			UID: "review", Operation: admissionv1.Create, Object: runtime.RawExtension{Raw: []byte(policyJSON)},
		},
	})
	require.NoError(t, err)
	trust := rest.TLSClientConfig{CAData: webhooks.Webhooks[0].ClientConfig.CABundle, NextProtos: []string{"http/1.1"}}
	return call(t, &rest.Config{TLSClientConfig: trust}, "https://"+replica.WebhookAddress()+path, string(body))
}

// requireDefaulted checks that a reply admits the policy, with its default schedule.
func requireDefaulted(t *testing.T, got reply) {
	t.Helper()
	var answer admissionv1.AdmissionReview
	require.NoError(t, json.Unmarshal([]byte(got.body), &answer), got.body)
	require.True(t, answer.Response.Allowed, got.body)
	require.Contains(t, string(answer.Response.Patch), "/spec/schedule")
}
