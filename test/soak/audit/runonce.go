package audit

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// checkRunOnce holds tracks to one Job for each revision of a manifest with a TTL.
func (h *history) checkRunOnce(report *Report) {
	for key, states := range h.states {
		// The reply to an apply has only metadata, so the TTL shows in later writes.
		if track, owned := ownerOf(&states[0].ObjectMeta); owned && track.isTrack() && slices.ContainsFunc(states, (*state).removesItself) {
			h.checkRepeats(key, track, report)
		}
	}
	for track, commits := range h.commits {
		for _, commit := range commits {
			h.checkRan(track, commit, report)
		}
	}
}

func (h *history) checkRepeats(job, track Key, report *Report) {
	seen, lastRun := map[types.UID]bool{}, map[string]time.Time{}
	// If the reply to its creation was lost, a Job shows in the writes of its status.
	for _, s := range h.states[job] {
		if !s.certain || seen[s.UID] {
			continue
		}
		revision := s.Annotations[RevisionAnnotation]
		if last, ran := lastRun[revision]; ran && !h.askedInDoubt(track, job, last, s.received) {
			report.violation("%s ran revision %s of %s again at %s, unasked", track, revision, job, s.received.UTC().Format(time.RFC3339Nano))
		}
		seen[s.UID], lastRun[revision] = true, s.received
		report.TrackRuns++
	}
}

// askedInDoubt reports whether, between two instants, someone gave a new run value to a track that did not know
// whether it had made the Job.
func (h *history) askedInDoubt(track, job Key, from, to time.Time) bool {
	given := map[string]bool{"": true}
	for _, s := range where(h.before(track, to), (*state).byPerson) {
		inDoubt := slices.ContainsFunc(s.Status.RunOnce, func(r runRecord) bool { return r.Unconfirmed && r.Object.key() == job })
		if inDoubt && s.received.After(from) && !given[s.Annotations[runMark]] {
			return true
		}
		given[s.Annotations[runMark]] = true
	}
	return false
}

// checkRan objects if a track calls a commit applied before it has made that commit's Jobs.
func (h *history) checkRan(track Key, commit Commit, report *Report) {
	for job, manifest := range commit.Declared {
		if !manifest.RunOnce || manifest.Owner != track {
			continue
		}
		applied := slices.IndexFunc(h.states[track], func(s *state) bool { return s.Status.AppliedCommit == commit.ID })
		if applied >= 0 && !slices.ContainsFunc(h.before(job, h.states[track][applied].received), func(s *state) bool {
			return s.Annotations[RevisionAnnotation] == manifest.Revision
		}) {
			report.violation("%s called commit %s applied, and had not run revision %s of %s", track, commit.ID, manifest.Revision, job)
		}
	}
}
