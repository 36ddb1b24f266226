package rules

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/internal/apply"
	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/internal/objects"
)

// failingOn cannot read one object.
type failingOn struct {
	client.Client

	name string
}

func (f failingOn) Get(ctx context.Context, key client.ObjectKey, obj client.Object, options ...client.GetOption) error {
	if key.Name == f.name {
		return apierrors.NewServiceUnavailable("try again")
	}
	return f.Client.Get(ctx, key, obj, options...)
}

func TestAFailedReadDoesNotBringARemovalUnderTheLimitForAHold(t *testing.T) {
	r := newRig(t)
	var unwanted []*objects.Metadata
	for i := range 5 {
		unwanted = append(unwanted, r.expect(t, apply.Created, r.manifest(t, fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: page-%d}}", i))).Live)
	}
	r.Applier.Forget(r.track("shop")) // As after a restart, each object must be read again.

	session := r.Applier.Begin(r.options(func(o *apply.Options) { o.Actor.Client = failingOn{o.Actor.Client, "page-0"} }))
	proposal, stopped := session.Propose(t.Context(), deletion.Prune, deletion.Removal{Doomed: unwanted, Owned: 8})

	assert.Len(t, stopped, 1)
	assert.Len(t, proposal.Doomed, 4)
	assert.Equal(t, "it would take more than half of what is managed here", proposal.Reason)
}
