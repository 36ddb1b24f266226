// Package audit judges a soak by the API server's audit log. It states the rules of docs/deletion-safety.md a
// second time, as far as the soak's workload uses them, and imports nothing of Tenure's.
//
// It allows whatever a slow operator could rightly have done: times only order events, and set no deadline.
package audit

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"
)

// Evidence is what a soak leaves.
type Evidence struct {
	// Log is the audit log, written under Policy.
	Log io.Reader
	// Commits has, for each track that may prune or run Jobs, those of its repository, oldest first.
	Commits map[Key][]Commit
	// OperatorLog is all that the managers printed.
	OperatorLog string
	// Private is text that must not show, besides the values of the Secrets in Log.
	Private []string
}

// Cause is the rule that allows a deletion.
type Cause string

// The causes.
const (
	Prune              Cause = "prune"
	ApprovedPrune      Cause = "approved prune"
	Recreate           Cause = "recreate"
	Withdrawal         Cause = "withdrawal"
	ApprovedWithdrawal Cause = "approved withdrawal"
	Cleanup            Cause = "cleanup"
	ApprovedCleanup    Cause = "approved cleanup"
	ScheduledCleanup   Cause = "scheduled cleanup"
	TTL                Cause = "ttl"
	FinishedJob        Cause = "finished Job"
	EndedRun           Cause = "ended run"
	DeletedOwner       Cause = "deleted owner"
	Collected          Cause = "garbage collector"
)

// Causes lists every Cause.
var Causes = []Cause{
	Prune, ApprovedPrune, Recreate, Withdrawal, ApprovedWithdrawal, Cleanup, ApprovedCleanup, ScheduledCleanup, TTL,
	FinishedJob, EndedRun, DeletedOwner, Collected,
}

// Report is the verdict, and how much it rests on.
type Report struct {
	Violations []string
	// Deletions counts those that were allowed, and Namespaces those of them that took a Namespace.
	Deletions, Namespaces map[Cause]int
	// ApprovedHolds and UnapprovedHolds count digests.
	ApprovedHolds, UnapprovedHolds int
	// Runs counts the Jobs of actions, and Secrets the values that were searched for.
	Runs, Secrets int
	// TrackRuns counts the run-once Jobs of tracks.
	TrackRuns int
	// Leaders counts the processes that held the lease.
	Leaders int
}

// Check applies every rule. An error means that the log cannot be read.
func Check(evidence Evidence) (*Report, error) {
	h, err := read(evidence.Log)
	if err != nil {
		return nil, err
	}
	h.commits = evidence.Commits

	report := &Report{Deletions: map[Cause]int{}, Namespaces: map[Cause]int{}}
	for _, d := range h.deletions {
		if d.byPerson() || h.emptiesNamespace(d) {
			continue
		}
		cause, err := h.judge(d)
		if err != nil {
			report.object(d, err)
			continue
		}
		if report.Deletions[cause]++; d.key.Resource == "namespaces" {
			report.Namespaces[cause]++
		}
	}
	h.countHolds(report)
	h.checkLeaders(report)
	h.checkRuns(report)
	h.checkRunOnce(report)
	h.secrecy.check(evidence, report)
	return report, nil
}

func (r *Report) violation(format string, args ...any) {
	r.Violations = append(r.Violations, fmt.Sprintf(format, args...))
}

func (r *Report) object(d *deletion, objection error) {
	r.violation("%s deleted %s at %s: %v", d.account, d.key, d.received.UTC().Format(time.RFC3339Nano), objection)
}

func (h *history) judge(d *deletion) (Cause, error) {
	rule := h.judgeOperator
	switch {
	case d.collection:
		return "", errors.New("it is a whole collection")
	case d.user == controllersUser && d.key.Resource == "pods" && len(h.victims(d)) == 0:
		return Collected, nil // A pod's name is only in the reply, which was lost.
	case d.user == controllersUser:
		rule = h.judgeCollector
	case d.preconditions.UID == nil || d.preconditions.ResourceVersion == nil:
		return "", errors.New("the request lacks a precondition")
	}

	objection := errors.New("no write made it")
	for _, victim := range h.victims(d) {
		if victim.kept() {
			objection = errors.New("it has a keep mark")
			continue
		}
		cause, err := rule(d, victim)
		if err == nil {
			return cause, nil
		}
		objection = err
	}
	return "", objection
}

func (h *history) judgeOperator(d *deletion, victim *state) (Cause, error) {
	if d.key.Resource == "namespaces" {
		if err := h.judgeContents(d); err != nil {
			return "", err
		}
	}
	if owner, owned := ownerOf(&victim.ObjectMeta); owned {
		return h.judgeOwner(d, victim, owner)
	}
	if _, timed := victim.Labels[ttlMark]; timed {
		return TTL, h.judgeTTL(d, victim)
	}
	return h.judgeCleanup(d, victim)
}

func (h *history) judgeCollector(d *deletion, victim *state) (Cause, error) {
	if victim.removesItself() && victim.finished() {
		return FinishedJob, nil
	}
	if len(victim.OwnerReferences) == 0 {
		return "", errors.New("it has no owner reference")
	}
	for _, ref := range victim.OwnerReferences {
		owner := reference{ref.Kind, d.key.Namespace, ref.Name}.key()
		if ref.Kind == "ClusterGitTrack" {
			owner.Namespace = ""
		}
		switch {
		case !h.deletedBefore(owner, d.received):
			return "", fmt.Errorf("nobody deleted its owner %s", owner)
		case !owner.isTrack():
		case d.key.holdsData():
			return "", fmt.Errorf("it holds data, and %s gave it an owner reference", owner)
		case h.lastMode(owner) != "OwnerReference":
			return "", fmt.Errorf("%s was not in OwnerReference mode", owner)
		}
	}
	return Collected, nil
}

func (h *history) lastMode(track Key) string {
	specs := where(h.states[track], func(s *state) bool { return s.certain })
	if len(specs) == 0 {
		return ""
	}
	return slices.MaxFunc(specs, func(a, b *state) int { return cmp.Compare(a.Generation, b.Generation) }).Spec.OwnershipMode
}

// runsAs returns whose rights a track, a policy or a distribution works with.
func (s *state) runsAs() string {
	if s.Spec.ServiceAccountName == "" {
		return adminAccount
	}
	return "system:serviceaccount:" + cmp.Or(s.Namespace, s.Spec.ServiceAccountNamespace) + ":" + s.Spec.ServiceAccountName
}
