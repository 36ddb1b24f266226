package gitplan

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
)

type trackLister struct {
	client.Reader

	tracks []gittrackv1.GitTrack
	err    error
}

func (l *trackLister) List(_ context.Context, list client.ObjectList, _ ...client.ListOption) error {
	if local, ok := list.(*gittrackv1.GitTrackList); ok {
		local.Items = l.tracks
	}
	return l.err
}

func TestRosterNeverAnswersFromAListThatBeganBeforeTheQuestion(t *testing.T) {
	track := func(name, repository string) gittrackv1.GitTrack {
		return gittrackv1.GitTrack{Name: name, Spec: gittrackv1.GitTrackSpec{Repository: "https://example.com/" + repository}}
	}
	first, leaving := track("first", "shop"), track("leaving", "shop")
	leaving.DeletionTimestamp = new(metav1.Now())
	lister := &trackLister{tracks: []gittrackv1.GitTrack{first, leaving, track("elsewhere", "billing")}}
	roster := &Roster{Tracks: lister}
	onShop := func() (names []string) {
		found, err := roster.on(t.Context(), Repository(&first))
		require.NoError(t, err)
		for _, other := range found {
			names = append(names, other.GetName())
		}
		return names
	}
	assert.Equal(t, []string{"first"}, onShop())

	lister.tracks = append(lister.tracks, track("new", "shop"))
	assert.Equal(t, []string{"first", "new"}, onShop())

	lister.err = errors.New("unavailable")
	_, err := roster.on(t.Context(), Repository(&first))
	assert.ErrorIs(t, err, lister.err)
}
