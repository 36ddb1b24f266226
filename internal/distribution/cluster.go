// Package distribution works out which copies a Distribution is to have, and which of its copies are to go.
// Nothing here writes, except through the apply.Session that a caller passes in.
package distribution

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/apply"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/status"
)

// Cluster is what a plan is made from. It answers as the API server would answer the distribution's account.
type Cluster interface {
	// Namespaces returns all of them.
	Namespaces(ctx context.Context) ([]*objects.Metadata, error)
	// Original reads a Secret or a ConfigMap.
	Original(ctx context.Context, ref shared.ObjectRef) (Original, error)
	// Distributions returns all of them. What it returns is never shown.
	Distributions(ctx context.Context) ([]installer.Distribution, error)
}

// Original is one version of a source.
type Original struct {
	Version string
	// Copy is the manifest of all of its copies, and has no namespace.
	Copy apply.Manifest
	// Refusal, if set, says why it has none.
	Refusal error
}

// Live is a Cluster with no cache.
type Live struct {
	Reader client.Reader
	Spec   *installer.DistributionSpec
}

// Namespaces implements Cluster.
func (l Live) Namespaces(ctx context.Context) ([]*objects.Metadata, error) {
	var all []*objects.Metadata
	for namespace, err := range objects.ListMetadata(ctx, l.Reader, kinds.Namespace) {
		if err != nil {
			return nil, err
		}
		all = append(all, objects.Slim(namespace))
	}
	return all, nil
}

// Original implements Cluster.
func (l Live) Original(ctx context.Context, ref shared.ObjectRef) (Original, error) {
	source, err := objects.Get(ctx, l.Reader, objects.Named(kinds.Secret.GroupVersion().WithKind(ref.Kind), ref.Namespace, ref.Name))
	if apierrors.IsNotFound(err) {
		return Original{}, status.Waiting(installer.ReasonSourceNotFound, "it does not exist, so its copies stay as they are: create it, or remove it from the spec")
	}
	if err != nil {
		return Original{}, fmt.Errorf("it cannot be read, so its copies stay as they are: %w", err)
	}
	original := Original{Version: source.GetResourceVersion(), Refusal: refusal(source)}
	if original.Refusal == nil {
		original.Copy, err = copyOf(source, l.Spec)
	}
	return original, err
}

// Distributions implements Cluster.
func (l Live) Distributions(ctx context.Context) ([]installer.Distribution, error) {
	all := &installer.DistributionList{}
	err := l.Reader.List(ctx, all, client.UnsafeDisableDeepCopy)
	return all.Items, err
}
