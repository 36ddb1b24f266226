package match

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// brokenPods has one object of each kind, and promises a second page of pods that then fails.
type brokenPods struct{ client.Reader }

func (brokenPods) List(_ context.Context, list client.ObjectList, options ...client.ListOption) error {
	if new(client.ListOptions).ApplyOptions(options).Continue != "" {
		return apierrors.NewResourceExpired("the list is too old")
	}
	page := list.(*metav1.PartialObjectMetadataList)
	page.Items = []metav1.PartialObjectMetadata{{Namespace: "shop", Name: "web", UID: types.UID(page.Kind)}}
	if page.Kind == "PodList" {
		page.Continue = "more"
	}
	return nil
}

func TestAListThatBreaksOffSelectsNothing(t *testing.T) {
	m, faults := compile(t, "shop", only("kinds: [Secret, Pod, Deployment], names: [web]"))
	require.Empty(t, faults)

	found, err := m.Scan(t.Context(), &Cluster{Reader: brokenPods{}, Protected: func(string) bool { return false }}, created)

	require.NoError(t, err)
	var selected []string
	for _, one := range found.Selected {
		selected = append(selected, one.Object.Kind)
	}
	assert.ElementsMatch(t, []string{"Secret", "Deployment"}, selected)
	require.Len(t, found.Unread, 1)
	assert.Equal(t, "Pod", found.Unread[0].Kind.Kind)
}
