package gitplan

import (
	"context"
	"errors"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/sets"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/gitsource"
	"github.com/tenure-operator/tenure/internal/manifest"
	"github.com/tenure-operator/tenure/internal/once"
	"github.com/tenure-operator/tenure/internal/ownership"
)

// A track never asks another what it declares. It reads the other's folder itself, with its own credentials,
// so the answer is the same whether the other is suspended, in a dry run, failing or behind.

// siblings is what one Planner has found out about the tracks on its repository.
type siblings struct {
	listing sync.Once
	tracks  []sibling
	err     error

	folders once.Map[folderKey, *names]
}

// neighbours returns the tracks on the repository, the planned one among them.
func (p *Planner) neighbours(ctx context.Context) ([]sibling, error) {
	s := &p.siblings
	s.listing.Do(func() { s.tracks, s.err = p.Roster.on(ctx, Repository(p.Track)) })
	return s.tracks, s.err
}

// folderOf reads another track's folder: at the latest commit of its reference, or else at the planned commit.
func (p *Planner) folderOf(ctx context.Context, other sibling, latest bool) (*names, error) {
	return p.siblings.folders.Get(folderKey{other.selection, latest}, func() (_ *names, err error) {
		files := p.Files
		if latest {
			if files, err = p.Checkout(ctx, other.TrackSpec().Reference); err != nil {
				return nil, err
			}
		}
		return p.Roster.folder(ctx, other, files, latest, p.Served)
	})
}

// yields reports whether owner is a track on this repository whose folder has certainly lost the object.
func (p *Planner) yields(ctx context.Context, owner, object shared.ObjectRef) bool {
	if !ownership.IsTrack(owner) {
		return false
	}
	others, _ := p.neighbours(ctx) // With no answer, the conflict stands.
	at := slices.IndexFunc(others, func(other sibling) bool { return other.Ref() == owner })
	if at < 0 {
		return false
	}
	lacks := func(latest bool) bool {
		folder, err := p.folderOf(ctx, others[at], latest)
		return err == nil && !folder.Declares(object) && !folder.Doubts(object)
	}
	// The planned commit can say no, but not yes: it may be older than the one that gave the owner the object.
	return (!p.sharesReference(others[at]) || lacks(false)) && lacks(true)
}

func (p *Planner) sharesReference(other sibling) bool {
	return other.TrackSpec().Reference == p.Track.TrackSpec().Reference
}

// claim is another track's interest in an object. If doubt is set, it could not be ruled out.
type claim struct {
	by    shared.ObjectRef
	doubt error
}

// claims finds the objects that another track on the repository declares, or will once it has the planned commit.
func (p *Planner) claims(ctx context.Context, refs []shared.ObjectRef) (map[shared.ObjectRef]claim, error) {
	others, err := p.neighbours(ctx)
	if err != nil {
		return nil, err
	}
	namespaces := sets.New("")
	for _, ref := range refs {
		namespaces.Insert(ref.Namespace)
	}
	found := map[shared.ObjectRef]claim{}
	asked := sets.New(Selection(p.Track))
	// A preview's spec may not be the stored one.
	others = slices.DeleteFunc(slices.Clone(others), func(other sibling) bool { return other.Ref() == p.Track.Ref() })
	for queue := slices.Concat(others, p.tracksIn(p.Declared.names)); len(queue) > 0; queue = queue[1:] {
		other := queue[0]
		if asked.Has(other.selection) || !namespaces.Has(other.GetNamespace()) {
			continue
		}
		asked.Insert(other.selection)
		for _, latest := range slices.Compact([]bool{false, !p.sharesReference(other)}) {
			folder, err := p.folderOf(ctx, other, latest)
			if isAbsent(err) {
				continue
			}
			noteClaims(found, refs, other, folder, err)
			if err == nil {
				queue = append(queue, p.tracksIn(folder)...)
			}
		}
	}
	return found, nil
}

// isAbsent reports whether a track's reference or folder does not exist, and so declares nothing.
func isAbsent(err error) bool {
	return errors.Is(err, manifest.ErrSubPath) || gitsource.KindOf(err) == gitsource.NotFound
}

var errBrokenFile = errors.New("a file in its folder cannot be read")

func noteClaims(found map[shared.ObjectRef]claim, refs []shared.ObjectRef, other sibling, folder *names, unread error) {
	for _, ref := range refs {
		earlier, claimed := found[ref]
		switch reach := other.GetNamespace(); {
		case claimed && earlier.doubt == nil, reach != "" && reach != ref.Namespace:
		case unread != nil:
			found[ref] = claim{other.Ref(), unread}
		case folder.Declares(ref):
			found[ref] = claim{by: other.Ref()}
		case folder.Doubts(ref):
			found[ref] = claim{other.Ref(), errBrokenFile}
		}
	}
}

// tracksIn returns the tracks on this repository that a folder declares. The commit that moves a manifest may
// also be the one that makes its new track.
func (p *Planner) tracksIn(folder *names) []sibling {
	var tracks []sibling
	for _, document := range folder.tracks {
		ref := folder.refTo(document)
		var track gittrackv1.Track = &gittrackv1.GitTrack{}
		if ref.Kind == gittrackv1.ClusterGitTrackKind {
			track = &gittrackv1.ClusterGitTrack{}
		}
		if json.Unmarshal(document.JSON, track) == nil && Repository(track) == Repository(p.Track) {
			track.SetNamespace(ref.Namespace)
			tracks = append(tracks, sibling{track, Selection(track)})
		}
	}
	return tracks
}
