package gitplan

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"sync"
	"time"
	"weak"

	"sigs.k8s.io/controller-runtime/pkg/client"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/gitsource"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/manifest"
)

// Roster finds the tracks on a repository, and what their folders declare. Planners share one, so that a commit
// which has hundreds of tracks prune does not have each of them list and read all the others.
type Roster struct {
	// Tracks must have no cache: a track that was just made may claim an object.
	Tracks client.Reader
	// ReaderOf, if set, returns a Reader that may have parsed a track's folder before.
	ReaderOf func(track shared.ObjectRef) *manifest.Reader

	listing      sync.Mutex
	listedAt     time.Time
	byRepository map[string][]sibling

	mu      sync.Mutex
	folders map[folderKey]folderAt
}

// sibling is a track on some repository.
type sibling struct {
	gittrackv1.Track

	selection string
}

// folderKey tells a folder at the latest commit of its own reference from the same at a commit being planned.
type folderKey struct {
	selection string
	latest    bool
}

// folderAt is weak, so that it keeps no old commit's manifests in memory once no Planner needs them.
type folderAt struct {
	names  weak.Pointer[names]
	commit string
}

// on returns the living tracks on a repository, from a list that began after the call. It must not be changed.
func (r *Roster) on(ctx context.Context, repository string) ([]sibling, error) {
	asked := time.Now()
	r.listing.Lock()
	defer r.listing.Unlock()
	if !r.listedAt.After(asked) {
		if err := r.list(ctx); err != nil {
			return nil, err
		}
	}
	return r.byRepository[repository], nil
}

func (r *Roster) list(ctx context.Context) error {
	began := time.Now()
	var local gittrackv1.GitTrackList
	var global gittrackv1.ClusterGitTrackList
	if err := errors.Join(r.Tracks.List(ctx, &local), r.Tracks.List(ctx, &global)); err != nil {
		return fmt.Errorf("listing the tracks: %w", err)
	}
	r.listedAt, r.byRepository = began, map[string][]sibling{}
	add := func(track gittrackv1.Track) {
		if track.GetDeletionTimestamp() != nil {
			return
		}
		track.SetManagedFields(nil)
		repository := Repository(track)
		r.byRepository[repository] = append(r.byRepository[repository], sibling{track, Selection(track)})
	}
	for i := range global.Items {
		add(&global.Items[i])
	}
	for i := range local.Items {
		add(&local.Items[i])
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	maps.DeleteFunc(r.folders, func(_ folderKey, folder folderAt) bool { return folder.names.Value() == nil })
	return nil
}

// folder returns what a track's folder declares in files.
func (r *Roster) folder(ctx context.Context, track sibling, files fs.FS, latest bool, served *kinds.Snapshot) (*names, error) {
	key, commit := folderKey{track.selection, latest}, commitOf(files)
	r.mu.Lock()
	known := r.folders[key]
	r.mu.Unlock()
	if folder := known.names.Value(); folder != nil && commit != "" && known.commit == commit && folder.Fits(served) {
		return folder, nil
	}

	reader := new(manifest.Reader)
	if r.ReaderOf != nil {
		reader = r.ReaderOf(track.Ref())
	}
	read, err := reader.Read(ctx, files, Folder(track.TrackSpec()))
	if err != nil {
		return nil, err
	}
	folder := namesIn(track, read, served)
	// A file that failed may be readable the next time.
	if len(read.Failures) == 0 {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.folders == nil {
			r.folders = map[folderKey]folderAt{}
		}
		r.folders[key] = folderAt{weak.Make(folder), commit}
	}
	return folder, nil
}

// commitOf returns "" for a local checkout, which can change.
func commitOf(files fs.FS) string {
	if snapshot, ok := files.(*gitsource.Snapshot); ok {
		return snapshot.Commit()
	}
	return ""
}
