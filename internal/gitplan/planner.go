package gitplan

import (
	"context"
	"fmt"
	"io/fs"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/internal/apply"
	"github.com/tenure-operator/tenure/internal/identity"
	"github.com/tenure-operator/tenure/internal/kinds"
)

// Planner judges one track against one commit. It remembers what it has read, so it must not outlast a pass.
type Planner struct {
	Track gittrackv1.Track
	// Files is the whole commit, and Declared is what the track's folder in it declares.
	Files    fs.FS
	Declared *Declaration
	Served   *kinds.Snapshot

	Applier *apply.Applier
	Actor   identity.Actor
	Roster  *Roster
	// Checkout returns the commit that a reference of the track's repository names now.
	Checkout func(ctx context.Context, reference string) (fs.FS, error)

	siblings siblings
}

// Begin starts a session of the track, which may take over what other tracks have let go of.
func (p *Planner) Begin(dryRun bool) *apply.Session {
	options := ApplyOptions(p.Track, p.Actor)
	options.Yields, options.DryRun = p.yields, dryRun
	return p.Applier.Begin(options)
}

// RecordedKinds returns the kinds in a track's status.
func RecordedKinds(track gittrackv1.Track) sets.Set[schema.GroupKind] {
	recorded := sets.New[schema.GroupKind]()
	for _, kind := range track.TrackStatus().Kinds {
		recorded.Insert(schema.ParseGroupKind(kind))
	}
	return recorded
}

// Index makes the applier's index hold the objects of these kinds, and returns the kinds for which it cannot.
func Index(ctx context.Context, applier *apply.Applier, served *kinds.Snapshot, wanted sets.Set[schema.GroupKind]) map[schema.GroupKind]error {
	list := wanted.UnsortedList()
	errs := applier.Gate.Limiter.Try(ctx, list, func(_ int, gk schema.GroupKind) error {
		switch kind, found := served.Preferred(gk); {
		case found && kind.Supports("list", "watch"):
			return applier.Owned.Ensure(ctx, gk)
		case !found && slices.Contains(served.Unavailable, gk.Group):
			return fmt.Errorf("API group %s does not answer", gk.Group)
		}
		return nil
	})
	unseen := map[schema.GroupKind]error{}
	for i, err := range errs {
		if err != nil {
			unseen[list[i]] = err
		}
	}
	return unseen
}
