package preview

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/internal/apply"
	"github.com/tenure-operator/tenure/internal/gitplan"
	"github.com/tenure-operator/tenure/internal/gitsource"
	"github.com/tenure-operator/tenure/internal/manifest"
	"github.com/tenure-operator/tenure/internal/plugin/session"
)

func (p *previewer) track(ctx context.Context, track gittrackv1.Track) error {
	spec, caveats := track.TrackSpec(), &p.plan.Caveats
	source := &repository{track: track, secrets: p.User, git: p.git}
	if p.options.From != "" {
		root, err := os.OpenRoot(p.options.From)
		if err != nil {
			return fmt.Errorf("--from: %w", err)
		}
		defer func() { _ = root.Close() }()
		source.local, p.plan.Source = root.FS(), p.options.From
	}

	roster := &gitplan.Roster{Tracks: p.Narrowing(track.GetNamespace(), caveats)}
	planner := &gitplan.Planner{Track: track, Served: p.served, Roster: roster, Checkout: source.checkout}
	var unlisted, unread error
	// The fetch takes longest, and needs none of the answers about rights.
	session.Together(
		func() { unlisted = p.equip(ctx, planner) },
		func() { unread = p.declare(ctx, planner) },
	)
	if err := cmp.Or(unread, unlisted); err != nil {
		return err
	}
	declared := planner.Declared
	gitplan.Index(ctx, planner.Applier, p.served, declared.Kinds()) // A kind that cannot be listed shows in its objects' results.
	plan := planner.Plan(ctx)

	for _, failure := range declared.Failures {
		at := manifest.Position{File: failure.File, Line: int(failure.Line)}
		p.plan.Failures = append(p.plan.Failures, Failure{Subject: at.String(), Message: failure.Message})
	}
	manifests := make([]apply.Manifest, len(declared.Objects))
	for i := range declared.Objects {
		manifests[i] = declared.Objects[i].Manifest
	}
	p.plan.Spared = plan.Prune.Spared
	for _, finding := range plan.Prune.Failed {
		p.failed(finding)
	}
	if len(plan.Prune.Doomed) > 0 && declared.Blocked(plan.Results) {
		caveats.Notef("Nothing is deleted until the failures are fixed.")
	}
	if len(declared.Objects) == 0 && len(declared.Failures) == 0 {
		caveats.Notef("There is no manifest under subPath %q.", spec.SubPath)
	}
	return errors.Join(p.applied(ctx, manifests, plan.Results), p.deleted(ctx, plan.Prune.Doomed, plan.Prune.Deletions(plan.Results)))
}

// equip gives the planner its rights, and the objects that the track has.
func (p *previewer) equip(ctx context.Context, planner *gitplan.Planner) (err error) {
	if err := p.actAs(ctx, planner.Track); err != nil {
		return err
	}
	planner.Actor = p.actor.Actor
	planner.Applier, err = p.Applier(ctx, planner.Track, &p.plan.Caveats, p.actor)
	return err
}

// declare gives the planner its commit, and what that declares.
func (p *previewer) declare(ctx context.Context, planner *gitplan.Planner) (err error) {
	spec := planner.Track.TrackSpec()
	if planner.Files, err = planner.Checkout(ctx, spec.Reference); err != nil {
		return fmt.Errorf("%w; the repository is read from this machine, and --from takes a local checkout in its place", err)
	}
	if snapshot, fetched := planner.Files.(*gitsource.Snapshot); fetched {
		p.plan.Source = "commit " + snapshot.Commit()
	}
	read, err := new(manifest.Reader).Read(ctx, planner.Files, gitplan.Folder(spec))
	if err == nil {
		planner.Declared = gitplan.Declare(planner.Track, read, p.served, nil)
	}
	return err
}

// repository gives the commits of a track's repository.
type repository struct {
	track   gittrackv1.Track
	secrets client.Reader
	git     *gitsource.Cache
	// local, if set, stands for the track's own reference.
	local fs.FS
}

func (r *repository) checkout(ctx context.Context, reference string) (fs.FS, error) {
	spec := r.track.TrackSpec()
	if r.local != nil && reference == spec.Reference {
		return r.local, nil
	}
	address, err := gitsource.ParseAddress(spec.Repository)
	if err != nil {
		return nil, err
	}
	credentials, err := gitplan.Credentials(ctx, r.secrets, r.track, address)
	if err != nil {
		return nil, err
	}
	snapshot, err := r.git.Get(ctx, gitsource.Request{Address: address, Reference: reference, Credentials: credentials, MaxAge: time.Hour})
	if err != nil {
		return nil, err
	}
	return snapshot, nil
}
