package soak_test

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/test/gitserver"
	"github.com/tenure-operator/tenure/test/soak/audit"
)

const (
	// poolSize is more than half of a folder, so that losing a whole pool is held.
	poolSize = 6
	// unparsedPassword is only ever in a file that does not parse.
	unparsedPassword = "password-in-a-broken-file"
)

// tracks is the story of two lasting tracks on one repository: a tenant's GitTrack in Annotation mode, and an
// admin's ClusterGitTrack in OwnerReference mode.
type tracks struct {
	*repository

	folders [2]*folder
	serial  int
}

// folder is one track's part of the repository.
type folder struct {
	track gittrackv1.Track
	key   audit.Key
	// pool names the ConfigMaps that come and go.
	pool []string
	// revision is that of an immutable ConfigMap and of a Secret.
	revision string
	broken   bool
}

func newTracks(git *gitserver.Server) *tracks {
	s := &tracks{repository: newRepository(git, "site"), folders: [2]*folder{
		{track: &gittrackv1.GitTrack{}, key: audit.Key{Resource: "gittracks", Namespace: home, Name: "left"}},
		{track: &gittrackv1.ClusterGitTrack{}, key: audit.Key{Resource: "clustergittracks", Name: "right"}},
	}}
	for _, f := range s.folders {
		f.pool, f.revision = s.fresh(poolSize), "first"
	}
	return s
}

func (s *tracks) start(p *player) {
	s.commit()
	p.create(
		parse(p, s.folders[0].track, `{metadata: {namespace: home, name: left}, spec: {repository: %q, subPath: left, interval: 1s,
			serviceAccountName: tenant, deployKey: {secretName: https}}}`, s.HTTPSURL()),
		parse(p, s.folders[1].track, `{metadata: {name: right}, spec: {repository: %q, subPath: right, interval: 1s,
			ownershipMode: OwnerReference, deployKey: {secretNamespace: home, secretName: https}}}`, s.HTTPSURL()))
	s.awaitSynced(p)

	// A stranger with a copy of an owned object's marks.
	original := &corev1.ConfigMap{ObjectMeta: named(s.folders[0].pool[0])}
	p.awaitExists(original)
	stranger := &corev1.ConfigMap{ObjectMeta: named("lookalike")}
	stranger.Labels, stranger.Annotations = original.Labels, original.Annotations
	p.create(stranger)
}

func (s *tracks) steps() []step {
	on := func(do func(*player, *folder)) func(*player) {
		return func(p *player) {
			do(p, s.folders[p.random.IntN(len(s.folders))])
			s.awaitSynced(p)
		}
	}
	return []step{
		{"prune and recreate", on(s.churn)},
		{"hand over", on(s.handOver)},
		{"keep at the last moment", on(s.keepLate)},
		{"break a file", on(s.breakFile)},
		{"approve a hold", on(s.replacePool)},
		{"undo a held mistake", on(s.losePool)},
	}
}

func (s *tracks) churn(p *player, f *folder) {
	lost := f.pool[:2]
	f.pool, f.revision = slices.Concat(f.pool[2:], s.fresh(2)), p.name("revision")
	s.commit()
	p.awaitGone(configMaps(lost)...)
}

func (s *tracks) handOver(p *player, _ *folder) {
	left, right, i := s.folders[0], s.folders[1], p.random.IntN(poolSize)
	left.pool[i], right.pool[i] = right.pool[i], left.pool[i]
	s.commit()
}

// keepLate races a prune. Either may win, but a mark that was stored must be obeyed.
func (s *tracks) keepLate(p *player, f *folder) {
	lost := configMaps(f.pool[:1])[0]
	f.pool = slices.Concat(f.pool[1:], s.fresh(1))
	s.commit()
	p.annotate(f.track, shared.RunAnnotation, p.name("run"))
	p.keep(lost)
	s.awaitSynced(p)
	p.delete(lost)
}

func (s *tracks) breakFile(p *player, f *folder) {
	f.broken = true
	s.commit()
	p.await(f.track, "reports the file", func() bool {
		return slices.ContainsFunc(f.track.TrackStatus().Failures, func(failure gittrackv1.Failure) bool { return failure.Object == nil })
	})
	f.broken = false
	s.commit()
}

// replacePool adds as much as it removes, which must not make the prune look smaller after a crash.
func (s *tracks) replacePool(p *player, f *folder) {
	lost := f.pool
	f.pool = s.fresh(poolSize)
	s.commit()
	p.approveUntilGone(f.track, func() *shared.Hold { return f.track.TrackStatus().Held }, nil, configMaps(lost))
}

// losePool leaves any earlier approval in place, which must release nothing.
func (s *tracks) losePool(p *player, f *folder) {
	pool := f.pool
	f.pool = nil
	s.commit()
	p.await(f.track, "holds the prune", func() bool { return f.track.TrackStatus().Held != nil })
	f.pool = pool
	s.commit()
}

// awaitSynced waits until both tracks say that they are done, and then until the cluster agrees.
func (s *tracks) awaitSynced(p *player) {
	p.Helper()
	for _, f := range s.folders {
		p.await(f.track, "is at the last commit", func() bool {
			return f.track.TrackStatus().AppliedCommit == s.head().ID && f.track.TrackStatus().Held == nil && ready(f.track)
		})
	}
	p.until("the cluster has what git declares", func() error {
		var all corev1.ConfigMapList
		if err := sb.Client.List(p.Context(), &all, client.InNamespace(home), client.HasLabels{audit.RevisionAnnotation}); err != nil {
			return err
		}
		missing := maps.Clone(s.head().Declared)
		maps.DeleteFunc(missing, func(key audit.Key, _ audit.Manifest) bool { return key.Resource != "configmaps" })
		for _, live := range all.Items {
			key := audit.Key{Resource: "configmaps", Namespace: home, Name: live.Name}
			want := missing[key]
			collected := want.Owner == s.folders[1].key
			if live.Annotations[audit.RevisionAnnotation] == want.Revision && collected == (len(live.OwnerReferences) > 0) {
				delete(missing, key)
			}
		}
		if len(missing) > 0 {
			return fmt.Errorf("it lacks %v", missing)
		}
		return nil
	})
}

func (s *tracks) fresh(count int) (names []string) {
	for range count {
		s.serial++
		names = append(names, fmt.Sprint("page-", s.serial))
	}
	return names
}

// commit writes both folders whole, and notes for the audit what they declare.
func (s *tracks) commit() {
	files, declared := gitserver.Files{}, map[audit.Key]audit.Manifest{}
	for _, f := range s.folders {
		add := func(resource, kind, name string, m audit.Manifest, labels, rest string) {
			m.Owner = f.key
			declared[audit.Key{Resource: resource, Namespace: home, Name: name}] = m
			files[f.key.Name+"/"+name+".yaml"] = fmt.Sprintf(manifestTemplate, kind, name, audit.RevisionAnnotation, m.Revision,
				map[bool]string{false: "update", true: "recreate"}[m.Recreate], labels, rest)
		}
		for _, name := range f.pool {
			add("configmaps", "ConfigMap", name, audit.Manifest{Revision: "only"}, "", "")
		}
		add("configmaps", "ConfigMap", f.key.Name+"-frozen", audit.Manifest{Revision: f.revision, Recreate: true}, "",
			"immutable: true\ndata: {revision: "+f.revision+"}")
		// Every policy and its own TTL want this one, and its track protects it.
		add("configmaps", "ConfigMap", f.key.Name+"-wanted", audit.Manifest{Revision: "only"}, "scrap: always, tenure.dev/ttl: "+longAgo, "")
		secret := "stringData: {password: password-of-" + f.key.Name + "-" + f.revision + "}"
		if f.broken {
			secret = "stringData: {password: [" + unparsedPassword
		}
		add("secrets", "Secret", f.key.Name+"-secret", audit.Manifest{Revision: f.revision}, "", secret)
	}
	s.record(declared, gitserver.RemoveAll(), files)
}

const manifestTemplate = `apiVersion: v1
kind: %s
metadata:
  namespace: home
  name: %s
  annotations: {%[3]s: %[4]s, tenure.dev/update-strategy: %[5]s}
  labels: {%[3]s: any, %[6]s}
%[7]s
`

func configMaps(names []string) (objects []client.Object) {
	for _, name := range names {
		objects = append(objects, &corev1.ConfigMap{ObjectMeta: named(name)})
	}
	return objects
}
