package soak_test

import (
	"context"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/tenure-operator/tenure/test/gitserver"
	"github.com/tenure-operator/tenure/test/sandbox"
	"github.com/tenure-operator/tenure/test/soak/audit"
)

// home is the namespace that the stories share, so that each one's objects are bystanders to the others.
const home = "home"

// surroundings never change, and none of them may be deleted. Every policy matches the label scrap=always.
const surroundings = `
{apiVersion: v1, kind: Namespace, metadata: {name: home}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: tenant}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: tenant}
rules:
- {apiGroups: [""], resources: [configmaps, secrets, persistentvolumeclaims], verbs: ["*"]}
- {apiGroups: [batch], resources: [jobs], verbs: ["*"]}
- {apiGroups: [""], resources: [namespaces], verbs: [get, list]}
- {apiGroups: [rbac.authorization.k8s.io], resources: [rolebindings], verbs: ["*"]}
- {apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles], resourceNames: [view], verbs: [bind]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: tenant}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: tenant}
subjects: [{kind: ServiceAccount, namespace: home, name: tenant}]
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: bystander}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: kept, labels: {scrap: always, tenure.dev/keep: "true"}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: kept-by-helm, labels: {scrap: always}, annotations: {helm.sh/resource-policy: keep}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: excluded, labels: {scrap: always}}}
---
{apiVersion: v1, kind: Secret, metadata: {name: other-kind, labels: {scrap: always}}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: vault}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {namespace: vault, name: elsewhere, labels: {scrap: always}}}
---
{apiVersion: v1, kind: Secret, metadata: {namespace: vault, name: kept, labels: {tenure.dev/keep: "true"}}}
`

// world is what the stories and the faults share.
type world struct {
	// replicas has the one that is meant to run, and then the other.
	replicas [2]*sandbox.Manager
	// scratch is the managers' folder for temporary files.
	scratch string
	tracks  *tracks
	chores  *chores
	estate  *estate
	// sketches is the repository of the tracks that come and go.
	sketches *gitserver.Repository

	// calm is held for reading during each of the test's own writes, and whole while a server restarts. So the
	// audit log is certain of what the users did, and only the operator's requests are cut off.
	calm sync.RWMutex
	// progress counts the steps that have ended.
	progress atomic.Int64
	// failed stops every player once one has failed.
	failed atomic.Bool
}

func newWorld(t *testing.T) *world {
	git := gitserver.New(t)
	w := &world{scratch: t.TempDir(), sketches: git.Create("sketches")}
	sb.Apply(t, home, surroundings)
	for name, data := range map[string]map[string][]byte{"https": git.HTTPSSecret(), "ssh": git.SSHSecret()} {
		sb.Create(t, &corev1.Secret{Namespace: home, Name: name, Data: data})
	}
	for _, name := range edges {
		sb.Create(t, &corev1.Namespace{Name: name})
	}
	w.tracks = newTracks(git)
	w.chores, w.estate = &chores{repository: newRepository(git, "chores")}, &estate{repository: newRepository(git, "estate")}

	t.Setenv("TMPDIR", w.scratch)
	w.replicas = [2]*sandbox.Manager{sb.Replica(t), sb.Manager}
	w.replicas[1].Start(t)
	w.replicas[1].Kill(t) // Now it has a log, and is stopped again when the test ends.
	w.play(t, "setup", func(p *player) {
		w.chores.start(p)
		w.estate.start(p)
		w.tracks.start(p)
	})
	return w
}

// commits returns those of each lasting track's repository.
func (w *world) commits() map[audit.Key][]audit.Commit {
	commits := map[audit.Key][]audit.Commit{choresKey: w.chores.commits, estateKey: w.estate.commits}
	for _, f := range w.tracks.folders {
		commits[f.key] = w.tracks.commits
	}
	return commits
}

// play runs a player as a subtest, with random numbers that depend only on its name and the seed.
func (w *world) play(t *testing.T, name string, part func(*player)) {
	hash := fnv.New64a()
	fmt.Fprint(hash, name)
	passed := t.Run(name, func(t *testing.T) {
		part(&player{T: t, world: w, random: rand.New(rand.NewPCG(*seed, hash.Sum64())), doing: name})
	})
	if !passed {
		w.failed.Store(true)
	}
}

func (w *world) operatorLog(t *testing.T) string {
	return strings.Join(append(w.replicas[0].Log(t), w.replicas[1].Log(t)...), "\n")
}

// superviseUntil does the kubelet's job for the operator, which exits if a slow machine costs it the lease.
func (p *player) superviseUntil(done context.Context) {
	for done.Err() == nil {
		p.supervise()
		p.pause()
	}
}

func (p *player) supervise() {
	p.until("the operator runs", func() error { return p.replicas[0].Ensure(p.Context()) })
}
