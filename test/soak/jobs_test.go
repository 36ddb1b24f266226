package soak_test

import (
	"fmt"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/test/gitserver"
	"github.com/tenure-operator/tenure/test/soak/audit"
)

const choreTemplate = `apiVersion: batch/v1
kind: Job
metadata: {name: chore, annotations: {%s: %[2]s}}
spec:
  ttlSecondsAfterFinished: 0
  template:
    spec:
      restartPolicy: Never
      containers: [{name: main, image: "registry.example/tools:%[2]s"}]
`

var choresKey = audit.Key{Resource: "gittracks", Namespace: home, Name: "chores"}

// chores is the story of a lasting track with a Job that removes itself.
type chores struct {
	*repository

	track gittrackv1.GitTrack
}

func (s *chores) start(p *player) {
	s.commit("first")
	p.create(parse(p, &s.track, "{metadata: {namespace: home, name: chores}, spec: {repository: %q, interval: 1s, serviceAccountName: tenant}}", s.HTTPURL()))
}

func (s *chores) steps() []step {
	return []step{
		{"change the Job", func(p *player) {
			s.awaitDone(p)
			s.commit(p.name("revision"))
			s.awaitDone(p)
		}},
		{"sync with the same Job", func(p *player) {
			s.awaitDone(p)
			s.record(nil)
			p.annotate(&s.track, shared.RunAnnotation, p.name("sync"))
			s.awaitDone(p)
		}},
	}
}

func (s *chores) commit(revision string) {
	s.record(map[audit.Key]audit.Manifest{{Resource: "jobs", Namespace: home, Name: "chore"}: {Owner: choresKey, Revision: revision, RunOnce: true}},
		gitserver.Files{"chore.yaml": fmt.Sprintf(choreTemplate, audit.RevisionAnnotation, revision)})
}

// awaitDone plays the kubelet until the last commit is applied and its Job has gone. If a fault has left the track
// in doubt whether the Job ran, it asks for a run.
func (s *chores) awaitDone(p *player) {
	p.Helper()
	job, status := &batchv1.Job{ObjectMeta: named("chore")}, &s.track.Status
	p.await(&s.track, "has run its Job", func() bool {
		p.finishPods(job.Name)
		if status.LastHandledRun != s.track.Annotations[shared.RunAnnotation] || p.gone(job) != nil {
			return false
		}
		if !slices.ContainsFunc(status.RunOnce, func(r gittrackv1.RunRecord) bool { return r.Unconfirmed }) {
			return status.AppliedCommit == s.head().ID && ready(&s.track)
		}
		if slices.ContainsFunc(status.Failures, func(f gittrackv1.Failure) bool { return strings.Contains(f.Message, "may have run") }) {
			p.annotate(&s.track, shared.RunAnnotation, "after-"+s.track.ResourceVersion)
		}
		return false
	})
}

// finishPods plays the kubelet for one poll of a wait.
func (p *player) finishPods(job string) {
	var pods corev1.PodList
	_ = sb.Client.List(p.Context(), &pods, client.InNamespace(home), client.MatchingLabels{batchv1.JobNameLabel: job}) // The next poll tries again.
	for _, pod := range pods.Items {
		if pod.Status.Phase != corev1.PodSucceeded {
			done := pod.DeepCopy()
			done.Status.Phase = corev1.PodSucceeded
			p.write(done, func() error {
				return client.IgnoreNotFound(sb.Client.Status().Patch(p.Context(), done, client.MergeFrom(&pod)))
			})
		}
	}
}
