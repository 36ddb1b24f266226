package gittrack

import (
	"cmp"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/gitplan"
	"github.com/tenure-operator/tenure/internal/identity"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/manifest"
	"github.com/tenure-operator/tenure/internal/objects"
)

// acquaintance is what may be known of a track outside its own passes.
type acquaintance struct {
	memory *memory

	repository   string
	key, account shared.ObjectRef
}

// remember returns the memory of a track, and notes what is to wake it.
func (r *Tracks) remember(track gittrackv1.Track) *memory {
	account := identity.Resolve(track.GetNamespace(), track.TrackSpec().Account, r.Actors.Admin)
	now := &acquaintance{
		repository: gitplan.Repository(track),
		account:    shared.ObjectRef{Kind: kinds.ServiceAccount.Kind, Namespace: account.Namespace, Name: account.Name},
	}
	now.key, _ = gitplan.DeployKey(track)

	r.mu.Lock()
	defer r.mu.Unlock()
	if before := r.known[track.Ref()]; before != nil && before.memory.uid == track.GetUID() {
		now.memory = before.memory
	} else {
		now.memory = &memory{uid: track.GetUID()}
	}
	r.known[track.Ref()] = now
	return now.memory
}

func (r *Tracks) forget(track shared.ObjectRef) {
	r.Applier.Forget(track)
	r.mu.Lock()
	gone := r.known[track]
	delete(r.known, track)
	r.mu.Unlock()
	// Its objects can now be adopted, and what was left for it can be pruned.
	r.nudgeWhere(func(other *acquaintance) bool { return gone != nil && other.repository == gone.repository })
}

// readerOf returns the Reader that has parsed a track's folder before, if there is one.
func (r *Tracks) readerOf(track shared.ObjectRef) *manifest.Reader {
	r.mu.Lock()
	defer r.mu.Unlock()
	if known := r.known[track]; known != nil {
		return &known.memory.reader
	}
	return new(manifest.Reader)
}

func (r *Tracks) dependencyChanged(before, after *objects.Metadata) {
	changed := cmp.Or(after, before)
	if gvk, ref := changed.GroupVersionKind(), shared.RefTo(changed); gvk == kinds.Secret || gvk == kinds.ServiceAccount {
		r.wakeWhere(func(track *acquaintance) bool { return track.key == ref || track.account == ref })
	}
}

// nudgeWhere wakes tracks, and has them try again what has failed without waiting for their backoff.
func (r *Tracks) nudgeWhere(concerned func(*acquaintance) bool) {
	r.wakeWhere(func(track *acquaintance) bool {
		if !concerned(track) {
			return false
		}
		track.memory.nudged.Store(true)
		return true
	})
}

func (r *Tracks) wakeWhere(concerned func(*acquaintance) bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for ref, track := range r.known {
		if concerned(track) {
			r.waker.Wake(ref)
		}
	}
}
