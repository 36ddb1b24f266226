package ownership

import (
	"context"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/once"
)

const ownerVersion = "v1alpha1"

// IsTrack reports whether ref names a GitTrack or a ClusterGitTrack.
func IsTrack(ref shared.ObjectRef) bool {
	return ref.Group == "gittrack.tenure.dev"
}

// Restores reports whether owner makes its objects again when they are deleted.
func Restores(owner shared.ObjectRef) bool {
	return IsTrack(owner) || owner.Kind == "Distribution" || owner.Kind == "K8sInstallerConfig"
}

// Owners tells living owners from vanished ones. It asks once about each, so it is made anew for every pass.
type Owners struct {
	reader client.Reader
	alive  once.Map[shared.ObjectRef, bool]
}

// NewOwners returns an Owners. The reader must have no cache: a stale "not found" would give objects away.
func NewOwners(reader client.Reader) *Owners {
	return &Owners{reader: reader}
}

// Alive reports whether owner exists.
func (o *Owners) Alive(ctx context.Context, owner shared.ObjectRef) (bool, error) {
	return o.alive.Get(owner, func() (bool, error) { return o.exists(ctx, owner) })
}

func (o *Owners) exists(ctx context.Context, owner shared.ObjectRef) (bool, error) {
	address := objects.Named(owner.GroupKind().WithVersion(ownerVersion), owner.Namespace, owner.Name)
	_, err := objects.GetMetadata(ctx, o.reader, address)
	if meta.IsNoMatchError(err) || apierrors.IsUnexpectedServerError(err) && apierrors.IsNotFound(err) {
		// An API server that is starting serves no custom kinds yet. Only the CRD tells whether the kind is gone.
		crd := objects.Named(kinds.CRD, "", strings.ToLower(owner.Kind)+"s."+owner.Group)
		if _, err = objects.GetMetadata(ctx, o.reader, crd); err == nil {
			err = fmt.Errorf("the kind %s is not served just now", owner.Kind)
		}
	}
	if client.IgnoreNotFound(err) != nil {
		return false, fmt.Errorf("checking whether its owner still exists: %w", err)
	}
	return err == nil, nil
}
