package ownership_test

import (
	"context"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/ownership"
)

// answers has the result of reading each name.
type answers struct {
	client.Reader

	byName map[string]error
}

func (a answers) Get(_ context.Context, key client.ObjectKey, _ client.Object, _ ...client.GetOption) error {
	if err, known := a.byName[key.Name]; known {
		return err
	}
	return apierrors.NewNotFound(schema.GroupResource{}, key.Name)
}

func TestAnOwnerWhoseKindIsNotServedIsGoneOnlyIfItsCRDIs(t *testing.T) {
	const crd = "gittracks.gittrack.tenure.dev"
	track := shared.ObjectRef{Group: "gittrack.tenure.dev", Kind: "GitTrack", Namespace: "shop", Name: "site"}
	unmapped := &meta.NoKindMatchError{}
	unrouted := apierrors.NewGenericServerResponse(http.StatusNotFound, "get", schema.GroupResource{}, "", "404 page not found", 0, true)
	for name, test := range map[string]struct {
		answers      map[string]error
		alive, doubt bool
	}{
		"it exists":               {answers: map[string]error{"site": nil}, alive: true},
		"it was deleted":          {answers: map[string]error{crd: nil}},
		"its CRD was deleted":     {answers: map[string]error{"site": unmapped}},
		"discovery lacks it":      {answers: map[string]error{"site": unmapped, crd: nil}, doubt: true},
		"discovery lacks CRDs":    {answers: map[string]error{"site": unmapped, crd: unmapped}, doubt: true},
		"its path is not yet set": {answers: map[string]error{"site": unrouted, crd: nil}, doubt: true},
	} {
		alive, err := ownership.NewOwners(answers{byName: test.answers}).Alive(t.Context(), track)
		assert.Equal(t, test.alive, alive, name)
		assert.Equal(t, test.doubt, err != nil, name)
	}
}
