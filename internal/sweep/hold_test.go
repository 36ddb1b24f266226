package sweep

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	cleanupv1 "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/internal/kinds"
)

// stock has a number of objects for each kind of list. Any other list fails.
type stock struct {
	client.Reader

	counts map[string]int
}

func (s stock) List(_ context.Context, list client.ObjectList, _ ...client.ListOption) error {
	page := list.(*metav1.PartialObjectMetadataList)
	count, answers := s.counts[page.Kind]
	if !answers {
		return errors.New("the server is busy")
	}
	for i := range count {
		name := fmt.Sprint(page.Kind, i)
		page.Items = append(page.Items, metav1.PartialObjectMetadata{Namespace: "shop", Name: name, UID: types.UID(name)})
	}
	return nil
}

func TestARunThatSeesOnlyPartOfWhatWasHeldDoesNotClearTheHold(t *testing.T) {
	policy := &cleanupv1.CleanupPolicy{Namespace: "shop", Generation: 1, Spec: cleanupv1.CleanupPolicySpec{Schedule: "@daily"}}
	policy.Spec.Match.Any = []cleanupv1.Filter{{Resources: cleanupv1.Resources{Kinds: []string{"Pod", "Secret"}, Names: []string{"*"}}}}
	plan := func(counts map[string]int, servedKinds ...string) *Plan {
		core, resources := metav1.GroupVersionForDiscovery{GroupVersion: "v1", Version: "v1"}, &metav1.APIResourceList{GroupVersion: "v1"}
		for _, kind := range servedKinds {
			resources.APIResources = append(resources.APIResources, metav1.APIResource{Kind: kind, Namespaced: true, Verbs: []string{"list", "delete"}})
		}
		rule, err := Compile(policy, kinds.NewSnapshot([]*metav1.APIGroup{{PreferredVersion: core}}, []*metav1.APIResourceList{resources}, nil))
		require.NoError(t, err)
		plan, err := rule.Sweep(&deletion.Gate{}, stock{counts: counts}, nil).Plan(t.Context(), time.Now())
		require.NoError(t, err)
		return plan
	}
	both, podsOnly := map[string]int{"PodList": 80, "SecretList": 80}, map[string]int{"PodList": 80}

	assert.Empty(t, plan(podsOnly, "Pod", "Secret").Reason, "with no hold, one failed list stops no other")

	held := plan(both, "Pod", "Secret").Hold(policy, nil)
	require.NotNil(t, held)
	policy.Status.Held, policy.Status.LastRun = held, &cleanupv1.Run{Generation: 1}

	assert.Same(t, held, plan(podsOnly, "Pod", "Secret").Hold(policy, held), "a list fails")
	assert.Same(t, held, plan(both, "Pod").Hold(policy, held), "a kind is not served")
	assert.Empty(t, plan(map[string]int{"PodList": 0}, "Pod", "Secret").Reason, "a reason with nothing to hold would pass for an approval")
	assert.Empty(t, plan(map[string]int{"PodList": 80, "SecretList": 0}, "Pod", "Secret").Reason, "fewer objects match")

	policy.Generation++
	assert.Empty(t, plan(podsOnly, "Pod", "Secret").Reason, "the hold was under another spec")
}
