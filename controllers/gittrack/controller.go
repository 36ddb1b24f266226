// Package gittrack reconciles GitTracks and ClusterGitTracks.
package gittrack

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/gitplan"
	"github.com/tenure-operator/tenure/internal/gitsource"
	"github.com/tenure-operator/tenure/internal/identity"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/manifest"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/ownership"
	"github.com/tenure-operator/tenure/internal/pass"
	"github.com/tenure-operator/tenure/internal/platform"
)

// +kubebuilder:rbac:groups=gittrack.tenure.dev,resources=gittracks;clustergittracks,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=gittrack.tenure.dev,resources=gittracks/status;clustergittracks/status,verbs=update

// workers is generous because a worker only waits for the API server, and its requests are bounded elsewhere.
const workers = 32

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// Tracks is the reconciler of both kinds.
type Tracks struct {
	*platform.Platform

	git *gitsource.Cache

	mu     sync.Mutex
	queues map[string]queue
	known  map[shared.ObjectRef]*acquaintance
}

// acquaintance is what may be known of a track outside its own passes.
type acquaintance struct {
	memory *memory

	repository   string
	key, account shared.ObjectRef
}

// Register adds the controllers of both kinds to mgr.
func (r *Tracks) Register(mgr manager.Manager) error {
	r.queues, r.known = map[string]queue{}, map[shared.ObjectRef]*acquaintance{}
	r.Catalog.OnChange(func(*kinds.Snapshot) { r.wakeWhere(func(*acquaintance) bool { return true }) })
	r.Everything.Subscribe(r.dependencyChanged)
	fetching, stop := context.WithCancel(context.Background())
	r.git = gitsource.NewCache(fetching, gitsource.Options{})
	errs := []error{mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
		<-ctx.Done()
		stop()
		return nil
	}))}
	for _, kind := range []gittrackv1.Track{&gittrackv1.GitTrack{}, &gittrackv1.ClusterGitTrack{}} {
		controller := pass.Controller[gittrackv1.Track]{Kind: kind, Workers: workers, Work: r.reconcile, Forget: r.forget, Watch: r.watch}
		errs = append(errs, controller.Register(mgr, r.Platform))
	}
	return errors.Join(errs...)
}

func (r *Tracks) watch(b *builder.Builder, kind schema.GroupKind) {
	b.WatchesRawSource(r.Owned.OwnerSource(kind))
	b.WatchesRawSource(source.Func(func(_ context.Context, q queue) error {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.queues[kind.Kind] = q
		return nil
	}))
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
	changed := after
	if changed == nil {
		changed = before
	}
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
			r.queues[ref.Kind].Add(reconcile.Request{Namespace: ref.Namespace, Name: ref.Name})
		}
	}
}

func (r *Tracks) reconcile(ctx context.Context, p *pass.Pass, track gittrackv1.Track) (pass.Outcome, error) {
	w := &work{
		Tracks: r, pass: p, track: track, spec: track.TrackSpec(), status: track.TrackStatus(),
		memory: r.remember(track), label: ownership.Label(p.Owner), started: time.Now(), done: deeds{},
	}
	w.memory.begin(track, p.RunRequested(), w.started)
	outcome, err := w.run(ctx)
	switch {
	case w.awaitsGit.Load():
		outcome, err = pass.Outcome{}, w.adjourn(err)
	case ctx.Err() == nil:
		w.memory.consulted = time.Time{}
		p.EchoRun()
		if !w.unfinished {
			w.memory.backoff = 0
		}
	}
	err = cmp.Or(w.finishSwitch(ctx), err)
	outcome.Unobserved = w.owesSwitch()
	outcome.Again = w.memory.end(time.Now(), w.unfinished)
	return outcome, err
}
