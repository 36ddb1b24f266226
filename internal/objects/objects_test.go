package objects_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/internal/objects"
)

// pager serves a number of objects, and notes the limit of each request.
type pager struct {
	client.Reader

	left   int64
	limits []int64
}

func (p *pager) List(_ context.Context, list client.ObjectList, opts ...client.ListOption) error {
	limit, page := new(client.ListOptions).ApplyOptions(opts).Limit, list.(*metav1.PartialObjectMetadataList)
	p.limits, page.Items = append(p.limits, limit), make([]objects.Metadata, min(limit, p.left))
	if p.left -= limit; p.left > 0 {
		page.Continue = "more"
	}
	return nil
}

func TestPagesGrowWithTheListUnlessTheirSizeIsGiven(t *testing.T) {
	limitsFor := func(count int, opts ...client.ListOption) []int64 {
		server := &pager{left: int64(count)}
		for _, err := range objects.ListMetadata(t.Context(), server, schema.GroupVersionKind{Version: "v1", Kind: "Pod"}, opts...) {
			require.NoError(t, err)
			count--
		}
		assert.Zero(t, count)
		return server.limits
	}
	assert.Equal(t, []int64{500, 500, 500, 750, 1125, 1687, 2531, 3796, 5000, 5000}, limitsFor(20_000))
	assert.Equal(t, []int64{700, 700, 700, 700}, limitsFor(2500, client.Limit(700)))
}
