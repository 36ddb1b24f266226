package kinds

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/discovery/fake"
	clienttesting "k8s.io/client-go/testing"
)

func TestAGroupThatLeavesDiscoveryIsUnavailableWhileItHasACRD(t *testing.T) {
	core := &metav1.APIResourceList{GroupVersion: "v1", APIResources: []metav1.APIResource{{Name: "pods", Kind: "Pod"}}}
	custom := &metav1.APIResourceList{GroupVersion: "example.com/v1", APIResources: []metav1.APIResource{{Name: "widgets", Kind: "Widget"}}}
	server, defined := &fake.FakeDiscovery{Fake: &clienttesting.Fake{}}, true
	catalog := NewCatalog(memory.NewMemCacheClient(server))
	catalog.Defined = func(group string) bool { return defined && group == "example.com" }
	unavailable := func(served ...*metav1.APIResourceList) []string {
		server.Resources = served
		snapshot, err := catalog.Refresh(t.Context())
		require.NoError(t, err)
		return snapshot.Unavailable
	}

	assert.Empty(t, unavailable(core, custom))
	assert.Empty(t, catalog.nudges)
	assert.Equal(t, []string{"example.com"}, unavailable(core))
	assert.Len(t, catalog.nudges, 1, "it is read again soon")
	assert.Equal(t, []string{"example.com"}, unavailable(core), "for as long as it lasts")
	assert.Empty(t, unavailable(core, custom))

	defined = false
	assert.Empty(t, unavailable(core))
}
