package preview

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/apply"
	"github.com/tenure-operator/tenure/internal/manifest"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/plugin/session"
	"github.com/tenure-operator/tenure/internal/resources"
)

// ReadFiles returns the documents in files and folders, with "-" for stdin. One that cannot be read fails them all.
func ReadFiles(ctx context.Context, names []string, stdin io.Reader) ([]manifest.Document, error) {
	var documents []manifest.Document
	var errs []error
	for _, name := range names {
		read, err := readFile(ctx, name, stdin)
		if err != nil {
			return nil, err
		}
		for _, failure := range read.Failures {
			errs = append(errs, failure)
		}
		documents = append(documents, read.Documents...)
	}
	return documents, errors.Join(errs...)
}

func readFile(ctx context.Context, name string, stdin io.Reader) (*manifest.Result, error) {
	if name == "-" {
		return manifest.ReadStream("stdin", stdin)
	}
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return manifest.ReadDir(ctx, name, manifest.Options{})
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return manifest.ReadStream(name, file)
}

// Admit returns the tracks, policies and distributions among documents as the API server would store them, with
// admission's defaults and any stored status. Its error has every refusal. Other documents are never sent.
func Admit(ctx context.Context, s *session.Session, documents []manifest.Document, caveats *session.Caveats) ([]shared.Resource, error) {
	var admitted []shared.Resource
	var errs []error
	for i := range documents {
		document := &documents[i]
		gvk := schema.FromAPIVersionAndKind(document.APIVersion, document.Kind)
		if kind, plannable := resources.Find(resources.Holding, gvk.GroupKind()); plannable {
			resource, err := admit(caveats.Listening(ctx), s, kind, document)
			if admitted = append(admitted, resource); err != nil {
				errs = append(errs, fmt.Errorf("%s: %w", document.Position, err))
			}
		} else {
			caveats.Notef("%s: %s %s is no track, policy or distribution of Tenure's, and is left out.", document.Position, gvk.GroupKind(), document.Name)
		}
	}
	if len(admitted) == 0 {
		errs = append(errs, errors.New("the input has no track, policy or distribution of Tenure's"))
	}
	return admitted, errors.Join(errs...)
}

func admit(ctx context.Context, s *session.Session, kind resources.Kind, document *manifest.Document) (shared.Resource, error) {
	obj := &unstructured.Unstructured{}
	if err := obj.UnmarshalJSON(document.JSON); err != nil {
		return nil, err
	}
	apply.Normalize(obj)
	if kind.Namespaced {
		namespace, err := s.NamespaceOr(document.Namespace)
		if err != nil {
			return nil, err
		}
		obj.SetNamespace(namespace)
	}

	dryRun := client.WithFieldValidation(client.NewDryRunClient(s.User), metav1.FieldValidationStrict)
	_, err := objects.GetMetadata(ctx, s.User, objects.Named(obj.GroupVersionKind(), obj.GetNamespace(), obj.GetName()))
	if apierrors.IsNotFound(err) {
		err = dryRun.Create(ctx, obj)
	} else if err == nil {
		// The file's spec replaces the stored one whole. A merge would keep a line that the user has removed.
		patch, _ := json.Marshal([]operation{{Op: "add", Path: "/spec", Value: obj.Object["spec"]}}) // It came from JSON.
		err = dryRun.Patch(ctx, obj, client.RawPatch(types.JSONPatchType, patch))
	}
	if err != nil {
		return nil, err
	}
	resource := kind.New()
	return resource, runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, resource)
}

// operation is one step of a JSON patch.
type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}
