package gittrack

import (
	"context"
	"errors"
	"io/fs"
	"time"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/gitplan"
	"github.com/tenure-operator/tenure/internal/gitsource"
	"github.com/tenure-operator/tenure/internal/manifest"
	"github.com/tenure-operator/tenure/internal/status"
)

const (
	// patience keeps a worker from ever waiting for a git server. The end of the fetch wakes the track.
	patience = time.Nanosecond
	// forever is the age up to which a track with no interval accepts a listing.
	forever = 100 * 365 * 24 * time.Hour
)

// origin is what a track's memory holds of its repository.
type origin struct {
	selection string
	live      bool

	// request is whole once keyVersion is the version of the deploy key that it was made from.
	request    gitsource.Request
	keyVersion string
	keyErr     error
	// run is the annotation's value that request.NotBefore covers.
	run string
	// owed is true until a listing newer than request.NotBefore has ended, and fetching while any is under way.
	owed, fetching bool
	pollAt         time.Time
	// consulted is when the track began to wait for the references of other tracks.
	consulted time.Time

	// read is what the last good commit, snapshot, declares. It is nil if this selection has had none.
	snapshot  *gitsource.Snapshot
	read      *manifest.Result
	redeclare bool
	// unreadable is a later commit that nothing could be read from, and unreadableErr says why.
	unreadable    string
	unreadableErr error
}

// follow takes up a new spec. The last good commit stays only if the cluster was already being kept equal to it:
// another folder's would prune the wrong objects, and one from before a pause would undo what was done since.
func (o *origin) follow(track gittrackv1.Track, now time.Time) {
	selection, live := gitplan.Selection(track), !track.TrackSpec().Suspend && !track.TrackSpec().DryRun
	if selection != o.selection || !live || !o.live {
		*o = origin{selection: selection, live: live}
	}
	o.keyVersion, o.redeclare, o.pollAt = "", true, time.Time{}
	o.demand(now)
}

// demand asks for a listing that is newer than now.
func (o *origin) demand(now time.Time) {
	o.request.NotBefore, o.owed = now, true
}

// refresh takes up the latest commit that the git cache has, and starts a fetch if one is due. It returns why
// the commit in memory may not be the one that the spec names.
func (w *work) refresh(ctx context.Context) error {
	m := w.memory
	snapshot, err := w.fetch(ctx)
	if gitsource.KindOf(err) == gitsource.Pending {
		if m.owed || m.read == nil && m.unreadable == "" {
			w.awaitsGit.Store(true)
			return status.Waiting(gittrackv1.ReasonFetching, "%w", err)
		}
		return m.unreadableErr
	}
	if err == nil {
		err = w.render(ctx, snapshot)
		w.unfinished = w.unfinished || mayPass(err)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if m.owed && w.pass.RunRequested() {
		m.recheck(w.started)
		w.forgetUnconfirmedRuns()
	}
	m.owed = false
	return err
}

func (w *work) fetch(ctx context.Context) (*gitsource.Snapshot, error) {
	m := w.memory
	if err := w.address(ctx); err != nil {
		return nil, err
	}
	snapshot, err := w.git.Get(ctx, m.request)
	pending := gitsource.KindOf(err) == gitsource.Pending
	if !pending && (m.pollAt.IsZero() || m.fetching) && m.request.MaxAge != forever {
		m.pollAt = time.Now().Add(m.request.MaxAge)
	}
	if m.fetching = pending; pending {
		return nil, err
	}
	return snapshot, fetchProblem(err)
}

// address makes the request from the spec and the deploy key, which it reads only when it has changed.
func (w *work) address(ctx context.Context) error {
	m, version := w.memory, "none"
	if ref, named := gitplan.DeployKey(w.track); named {
		if err := w.Everything.Ensure(ctx, ref.GroupKind()); err != nil {
			return err
		}
		secret := w.Everything.Get(ref)
		if secret == nil {
			m.keyVersion = ""
			return status.Waiting(gittrackv1.ReasonAuthenticationFailed, "Secret %s/%s does not exist: create it, or change spec.deployKey", ref.Namespace, ref.Name)
		}
		version = secret.ResourceVersion
	}
	if version == m.keyVersion {
		return m.keyErr
	}

	address, badAddress := gitsource.ParseAddress(w.spec.Repository)
	interval, badInterval := gitplan.Interval(w.spec)
	if err := errors.Join(badAddress, badInterval); err != nil {
		return status.Stalled(shared.ReasonInvalidSpec, "spec.repository or spec.interval: %w", err)
	}
	credentials, err := gitplan.Credentials(ctx, w.Operator, w.track, address)
	if _, unusable := errors.AsType[*gitsource.Error](err); err != nil && !unusable {
		return err
	}
	if m.keyVersion, m.keyErr = version, nil; err != nil {
		m.keyErr = status.Stalled(gittrackv1.ReasonAuthenticationFailed, "spec.deployKey: %w", err)
		return m.keyErr
	}
	if interval == 0 {
		interval = forever
	}
	m.demand(w.started)
	tracks := w.Tracks
	m.request = gitsource.Request{
		Address: address, Reference: w.spec.Reference, Credentials: credentials, MaxAge: interval, NotBefore: m.request.NotBefore,
		Patience: patience, Done: func() { tracks.wakeWhere(func(track *acquaintance) bool { return track.memory == m }) },
	}
	return nil
}

func fetchProblem(err error) error {
	switch gitsource.KindOf(err) {
	case "":
		return nil
	case gitsource.Invalid:
		return status.Stalled(gittrackv1.ReasonFetchFailed, "%w", err)
	case gitsource.Limit:
		return status.Stalled(gittrackv1.ReasonLimitExceeded, "%w", err)
	case gitsource.Auth:
		return status.Retrying(gittrackv1.ReasonAuthenticationFailed, "%w", err)
	default:
		return status.Retrying(gittrackv1.ReasonFetchFailed, "%w", err)
	}
}

// render reads the track's folder from a commit that it has not seen yet.
func (w *work) render(ctx context.Context, snapshot *gitsource.Snapshot) error {
	m, commit := w.memory, snapshot.Commit()
	if retry := mayPass(m.unreadableErr) && m.retryAt.IsZero(); commit == m.unreadable && !m.owed && !retry {
		return m.unreadableErr
	}
	m.unreadable, m.unreadableErr = "", nil
	if m.read != nil && commit == m.snapshot.Commit() {
		return nil
	}
	read, err := m.reader.Read(ctx, snapshot, gitplan.Folder(w.spec))
	switch {
	case err == nil:
	case errors.Is(err, manifest.ErrLimit):
		m.unreadableErr = status.Stalled(gittrackv1.ReasonLimitExceeded, "commit %s: %w", short(commit), err)
	case errors.Is(err, manifest.ErrSubPath):
		m.unreadableErr = status.Stalled(gittrackv1.ReasonRenderFailed, "commit %s: %w", short(commit), err)
	default:
		m.unreadableErr = status.Waiting(gittrackv1.ReasonRenderFailed, "commit %s: %w", short(commit), err)
	}
	if err != nil {
		m.unreadable = commit
		return m.unreadableErr
	}
	if m.read != nil {
		// The others on the repository can have this commit with no request, and it may hand objects over.
		repository := gitplan.Repository(w.track)
		w.nudgeWhere(func(track *acquaintance) bool { return track.repository == repository && track.memory != m })
	}
	m.snapshot, m.read, m.redeclare = snapshot, read, true
	return nil
}

func mayPass(err error) bool {
	outlook, _ := status.Classify(err)
	return err != nil && outlook != status.Incurable
}

// checkout returns another track's commit, from a listing that is newer than the question.
func (w *work) checkout(ctx context.Context, reference string) (fs.FS, error) {
	m, tracks := w.memory, w.Tracks
	request := m.request
	request.Reference, request.MaxAge = reference, forever
	if request.NotBefore = m.consulted; m.consulted.IsZero() {
		request.NotBefore = w.started
	}
	request.Done = func() { tracks.nudgeWhere(func(track *acquaintance) bool { return track.memory == m }) }
	snapshot, err := w.git.Get(ctx, request)
	if gitsource.KindOf(err) == gitsource.Pending {
		w.awaitsGit.Store(true)
	}
	if err != nil {
		return nil, err
	}
	return snapshot, nil
}

func short(commit string) string {
	const digits = 12
	return commit[:min(len(commit), digits)]
}
