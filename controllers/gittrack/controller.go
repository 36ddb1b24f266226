// Package gittrack reconciles GitTracks and ClusterGitTracks.
package gittrack

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/gitplan"
	"github.com/tenure-operator/tenure/internal/gitsource"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/ownership"
	"github.com/tenure-operator/tenure/internal/pass"
	"github.com/tenure-operator/tenure/internal/platform"
)

// +kubebuilder:rbac:groups=gittrack.tenure.dev,resources=gittracks;clustergittracks,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=gittrack.tenure.dev,resources=gittracks/status;clustergittracks/status,verbs=update

// workers is generous because a worker only waits for the API server, and its requests are bounded elsewhere.
const workers = 32

// Tracks is the reconciler of both kinds.
type Tracks struct {
	*platform.Platform

	git    *gitsource.Cache
	roster *gitplan.Roster
	waker  pass.Waker

	mu    sync.Mutex
	known map[shared.ObjectRef]*acquaintance
}

// Register adds the controllers of both kinds to mgr.
func (r *Tracks) Register(mgr manager.Manager) error {
	r.known = map[shared.ObjectRef]*acquaintance{}
	r.roster = &gitplan.Roster{Tracks: r.Operator, ReaderOf: r.readerOf}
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
	r.waker.Watch(b, kind)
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
