package soak_test

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/test/gitserver"
)

// modeSteps make a track and delete it again. What the garbage collector must leave stays to the end of the soak,
// so that it has every chance to take it.
var modeSteps = []step{
	{"delete in Annotation mode", func(p *player) {
		p.remove(p.sketch(gittrackv1.OwnershipAnnotation))
	}},
	{"delete in OwnerReference mode", func(p *player) {
		p.remove(p.sketch(gittrackv1.OwnershipOwnerReference))
		p.awaitGone(&corev1.ConfigMap{ObjectMeta: named(p.name("sketch") + "-plain")})
	}},
	{"switch to Annotation mode and delete at once", func(p *player) {
		track := p.sketch(gittrackv1.OwnershipOwnerReference)
		p.patch(track, "spec: {ownershipMode: Annotation}")
		p.remove(track)
	}},
}

const sketchTemplate = `
{apiVersion: v1, kind: ConfigMap, metadata: {name: %[1]s-plain}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: %[1]s-kept, labels: {tenure.dev/keep: "true"}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: %[1]s-data}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
`

func (p *player) sketch(mode gittrackv1.OwnershipMode) *gittrackv1.GitTrack {
	name := p.name("sketch")
	commit := p.sketches.Commit(gitserver.RemoveAll(), gitserver.Files{name + "/all.yaml": fmt.Sprintf(sketchTemplate, name)})
	track := parse(p, &gittrackv1.GitTrack{ObjectMeta: named(name)},
		"spec: {repository: %q, subPath: %s, ownershipMode: %s, serviceAccountName: tenant, deployKey: {secretName: ssh}}",
		p.sketches.SSHURL(), name, mode)
	p.create(track)
	p.await(track, "has applied its commit", func() bool { return track.Status.AppliedCommit == commit })
	return track
}

// remove deletes an owner, and waits for its finalizer.
func (p *player) remove(owners ...client.Object) {
	p.Helper()
	p.delete(owners...)
	p.awaitGone(owners...)
}
