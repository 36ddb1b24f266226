package sweep

import (
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	cleanupv1 "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/match"
)

// Rule is a compiled policy: when it runs, and what it selects.
type Rule struct {
	Timetable Timetable
	Matcher   *match.Matcher

	policy cleanupv1.Policy
}

// Compile reads a policy, or gives all the reasons why it cannot run.
func Compile(policy cleanupv1.Policy, served *kinds.Snapshot) (*Rule, error) {
	timetable, badSchedule := NewTimetable(policy)
	matcher, badSelection := match.Compile(policy, served)
	if faults := slices.Concat(badSchedule, badSelection); len(faults) > 0 {
		return nil, faults.ToAggregate()
	}
	return &Rule{Timetable: timetable, Matcher: matcher, policy: policy}, nil
}

// Sweep returns a Sweep that reads with the account's rights. If those cover only some namespaces, guide lists
// the ones to try.
func (r *Rule) Sweep(gate *deletion.Gate, account, guide client.Reader) *Sweep {
	return &Sweep{policy: r.policy, matcher: r.Matcher, gate: gate, cluster: &match.Cluster{Reader: account, Protected: gate.SystemNamespace, Guide: guide}}
}
