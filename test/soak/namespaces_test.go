package soak_test

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	cleanupv1 "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/test/gitserver"
	"github.com/tenure-operator/tenure/test/soak/audit"
)

var estateKey = audit.Key{Resource: "clustergittracks", Name: "estate"}

// estate is the story of Namespaces. Each step dooms two in the same way, and one of them holds a kept object.
type estate struct {
	*repository

	track gittrackv1.ClusterGitTrack
}

func (s *estate) start(p *player) {
	s.commit()
	p.create(parse(p, &s.track, "{metadata: {name: estate}, spec: {repository: %q, interval: 1s}}", s.HTTPURL()))
}

func (s *estate) steps() []step {
	on := func(do func(p *player, plain, guarded *corev1.Namespace)) func(*player) {
		return func(p *player) {
			do(p, &corev1.Namespace{Name: p.name("plain")}, &corev1.Namespace{Name: p.name("guarded")})
		}
	}
	return []step{{"expire", on(expireNamespaces)}, {"clean up", on(cleanUpNamespaces)}, {"prune", on(s.prune)}}
}

func expireNamespaces(p *player, plain, guarded *corev1.Namespace) {
	p.create(plain, guarded)
	guard := p.guard(guarded)
	p.patch(guarded, "metadata: {labels: {%s: %s}}", shared.TTLLabel, longAgo)
	p.patch(plain, "metadata: {labels: {%s: %s}}", shared.TTLLabel, longAgo)
	p.awaitGone(plain)

	// A new value has it judged again without the wait for a retry.
	p.delete(guard)
	p.patch(guarded, "metadata: {labels: {%s: 2021-01-01T000000Z}}", shared.TTLLabel)
	p.awaitGone(guarded)
}

func cleanUpNamespaces(p *player, plain, guarded *corev1.Namespace) {
	p.create(plain, guarded)
	p.guard(guarded)
	policy := parse(p, &cleanupv1.ClusterCleanupPolicy{Name: p.name("clearance")}, `{metadata: {annotations: {tenure.dev/run: first}},
		spec: {schedule: "0 0 1 1 *", match: {any: [{resources: {kinds: [Namespace], names: [%s, %s]}}]}}}`, plain.Name, guarded.Name)
	p.create(policy)
	p.sweep(policy, []client.Object{plain})
	p.delete(policy, guarded)
}

func (s *estate) prune(p *player, plain, guarded *corev1.Namespace) {
	status := &s.track.Status
	s.commit(plain.Name, guarded.Name)
	p.await(&s.track, "is at the last commit", func() bool { return status.AppliedCommit == s.head().ID })
	p.guard(guarded)
	s.commit()
	p.approveUntilGone(&s.track, func() *shared.Hold { return status.Held }, nil, []client.Object{plain})
	p.await(&s.track, "spares "+guarded.Name, func() bool {
		return slices.ContainsFunc(status.Spared, func(f shared.Finding) bool { return f.Object.Name == guarded.Name && f.Reason == "InUse" })
	})
	p.delete(guarded)
}

// guard puts a kept object in a Namespace.
func (p *player) guard(namespace *corev1.Namespace) client.Object {
	kept := &corev1.ConfigMap{Namespace: namespace.Name, Name: "guard", Labels: map[string]string{shared.KeepLabel: "true"}}
	p.create(kept)
	return kept
}

// commit declares the Namespaces with a ConfigMap in each, and one at home so that the folder is never empty.
func (s *estate) commit(namespaces ...string) {
	files, declared := gitserver.Files{}, map[audit.Key]audit.Manifest{}
	for _, name := range namespaces {
		files[name+".yaml"] = fmt.Sprintf("apiVersion: v1\nkind: Namespace\nmetadata: {name: %s}", name)
		declared[audit.Key{Resource: "namespaces", Name: name}] = audit.Manifest{Owner: estateKey}
	}
	for _, name := range append(namespaces, home) {
		files[name+"-deed.yaml"] = fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {namespace: %s, name: deed}", name)
		declared[audit.Key{Resource: "configmaps", Namespace: name, Name: "deed"}] = audit.Manifest{Owner: estateKey}
	}
	s.record(declared, gitserver.RemoveAll(), files)
}
