//go:build bench

package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/apply"
	"github.com/tenure-operator/tenure/internal/identity"
	"github.com/tenure-operator/tenure/internal/ownership"
	"github.com/tenure-operator/tenure/test/sandbox"
)

// The bare client asks for the cheapest replies, as the operator does.
const (
	acceptStatus   = runtime.ContentTypeProtobuf + "," + runtime.ContentTypeJSON
	acceptMetadata = runtime.ContentTypeProtobuf + ";as=PartialObjectMetadata;g=meta.k8s.io;v=v1," + runtime.ContentTypeJSON
	retryDelay     = 50 * time.Millisecond
)

// request is one call of the bare client, ready to send.
type request struct {
	method, path        string
	contentType, accept string
	body                []byte
}

// connect gives the bare client the operator's token, and has it impersonate the admin account.
func (r *run) connect() {
	r.T.Helper()
	config := rest.CopyConfig(r.Operator.Config)
	config.Impersonate.UserName = identity.Account{Namespace: sandbox.Namespace, Name: sandbox.AdminAccount}.Username()
	config.DisableCompression = true
	var err error
	r.bare, err = rest.HTTPClientFor(config)
	require.NoError(r.T, err)
	r.metadata, err = metadata.NewForConfigAndClient(config, r.bare)
	require.NoError(r.T, err)
}

// Applies returns the first applies of the objects, with an owner's marks, on condition that they are absent.
// Each object must have its kind and any namespace. Nothing is sent, so call it before Baseline.
func (r *run) Applies(owner shared.ObjectRef, objects ...client.Object) []request {
	r.T.Helper()
	requests := make([]request, len(objects))
	for i, object := range objects {
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object.DeepCopyObject())
		require.NoError(r.T, err)
		marked := &unstructured.Unstructured{Object: fields}
		ownership.Mark(marked, owner)
		marked.SetResourceVersion("1")
		body, err := json.Marshal(marked)
		require.NoError(r.T, err)

		// The REST mapper cannot know the kinds whose CRDs are among the objects.
		resource, _ := meta.UnsafeGuessKindToResource(marked.GroupVersionKind())
		requests[i] = request{
			method:      http.MethodPatch,
			path:        address(resource, marked) + "?force=true&fieldManager=" + apply.FieldManager,
			contentType: string(types.ApplyPatchType), accept: acceptMetadata, body: body,
		}
	}
	return requests
}

// Deletes lists what a label selector matches, and returns a delete of each, on condition that it is unchanged.
// Call it within Baseline where the operator has to list too, and before it where a watch tells the operator.
func (r *run) Deletes(resource schema.GroupVersionResource, namespace, selector string) []request {
	r.T.Helper()
	list, err := r.metadata.Resource(resource).Namespace(namespace).List(r.T.Context(), metav1.ListOptions{LabelSelector: selector})
	require.NoError(r.T, err)
	require.NotEmpty(r.T, list.Items, "no %s match %s", resource.Resource, selector)
	requests := make([]request, len(list.Items))
	for i := range list.Items {
		item := &list.Items[i]
		body, err := json.Marshal(metav1.DeleteOptions{
			Preconditions:     &metav1.Preconditions{UID: &item.UID, ResourceVersion: &item.ResourceVersion},
			PropagationPolicy: new(metav1.DeletePropagationBackground),
		})
		require.NoError(r.T, err)
		requests[i] = request{
			method: http.MethodDelete, path: address(resource, item),
			contentType: runtime.ContentTypeJSON, accept: acceptStatus, body: body,
		}
	}
	return requests
}

// Send sends each stage's requests, inFlight at a time, and one stage after the other. All must succeed.
func (r *run) Send(stages ...[]request) {
	r.T.Helper()
	for _, requests := range stages {
		require.NoError(r.T, inParallel(requests, r.send))
	}
}

// send tries again when told to slow down, and while a new CRD's kind is not yet served.
func (r *run) send(call request) error {
	for start := time.Now(); ; time.Sleep(retryDelay) {
		code, reply, err := r.roundTrip(call)
		if err != nil || code < http.StatusMultipleChoices {
			return err
		}
		passing := code == http.StatusTooManyRequests || code == http.StatusNotFound && call.method == http.MethodPatch
		if !passing || time.Since(start) > sandbox.Patience {
			return fmt.Errorf("%s %s: %d %q", call.method, call.path, code, reply)
		}
	}
}

func (r *run) roundTrip(call request) (code int, reply []byte, err error) {
	outgoing, err := http.NewRequestWithContext(r.T.Context(), call.method, r.Config.Host+call.path, bytes.NewReader(call.body))
	if err != nil {
		return 0, nil, err
	}
	outgoing.Header.Set("Content-Type", call.contentType)
	outgoing.Header.Set("Accept", call.accept)
	response, err := r.bare.Do(outgoing)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	if response.ProtoMajor != 2 {
		return 0, nil, fmt.Errorf("the reply came over %s, and the operator uses HTTP/2", response.Proto)
	}
	reply, err = io.ReadAll(response.Body)
	return response.StatusCode, reply, err
}

func address(resource schema.GroupVersionResource, object metav1.Object) string {
	parts := []string{"/apis", resource.Group, resource.Version}
	if resource.Group == "" {
		parts[0] = "/api"
	}
	if namespace := object.GetNamespace(); namespace != "" {
		parts = append(parts, "namespaces", namespace)
	}
	return path.Join(append(parts, resource.Resource, object.GetName())...)
}
