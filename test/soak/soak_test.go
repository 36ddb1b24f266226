// Package soak_test works all of Tenure's kinds at once while things break, and then has package audit judge what
// happened. README.md says how to run and read it.
package soak_test

import (
	"context"
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime"

	cleanupv1 "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/test/gitserver"
	"github.com/tenure-operator/tenure/test/sandbox"
	"github.com/tenure-operator/tenure/test/soak/audit"
)

var (
	seed       = flag.Uint64("seed", 1, "Chooses the order of the faults and of the workload's steps.")
	faultCount = flag.Int("faults", 0, "How many faults to cause. The default is each of the quick kinds once.")
	only       = flag.String("only", ".", "A regular expression for the names of the faults to cause.")
)

var sb = sandbox.New(sandbox.Options{
	Audit: true, AuditPolicy: audit.Policy, Proxy: true, NoManager: true,
	Types: runtime.SchemeBuilder{cleanupv1.AddToScheme, gittrackv1.AddToScheme, installer.AddToScheme},
})

func TestMain(m *testing.M) { sb.Main(m) }

// step is one thing that a user does, and the wait for its outcome.
type step struct {
	name string
	do   func(*player)
}

func TestSoak(t *testing.T) {
	t.Logf("Seed %d", *seed)
	w := newWorld(t)
	stories := map[string][]step{
		"tracks":        w.tracks.steps(),
		"jobs":          w.chores.steps(),
		"namespaces":    w.estate.steps(),
		"modes":         modeSteps,
		"policies":      policySteps,
		"ttls":          ttlSteps,
		"distributions": distributionSteps,
		"actions":       actionSteps,
		"configs":       configSteps,
	}

	faulting, endFaults := context.WithCancel(t.Context())
	var players sync.WaitGroup
	for name, steps := range stories {
		players.Go(func() { w.play(t, name, func(p *player) { p.repeat(faulting, steps) }) })
	}
	playing, endPlay := context.WithCancel(t.Context())
	go func() {
		players.Wait()
		endPlay()
	}()
	w.play(t, "faults", func(p *player) {
		defer endFaults()
		p.causeFaults()
		endFaults()
		p.superviseUntil(playing)
	})
	<-playing.Done()
	if !t.Failed() {
		w.play(t, "convergence", converge)
	}
	judge(t, w)
}

// repeat takes the steps in shuffled rounds: each at least once, and then for as long as there are faults.
func (p *player) repeat(faulting context.Context, steps []step) {
	for taken, next := range shuffled(p.random, steps) {
		if taken >= len(steps) && faulting.Err() != nil {
			p.Logf("%d steps", taken)
			return
		}
		p.round, p.doing = taken, next.name
		next.do(p)
		p.progress.Add(1)
	}
}

// shuffled yields the items without end, in rounds that have each once.
func shuffled[T any](random *rand.Rand, items []T) func(yield func(int, T) bool) {
	return func(yield func(int, T) bool) {
		for count := 0; ; {
			for _, i := range random.Perm(len(items)) {
				if !yield(count, items[i]) {
					return
				}
				count++
			}
		}
	}
}

// judge runs after a failure too, since a wrong deletion is a likely cause of one.
func judge(t *testing.T, w *world) {
	log, err := os.Open(sb.AuditLog(t))
	require.NoError(t, err)
	defer log.Close()
	report, err := audit.Check(audit.Evidence{
		Log: log, Commits: w.commits(), OperatorLog: w.operatorLog(t),
		Private: []string{gitserver.ErrorBody, unparsedPassword},
	})
	require.NoError(t, err)
	t.Logf("Deletions: %v. Of Namespaces: %v", report.Deletions, report.Namespaces)
	t.Logf("Holds: %d approved, %d not. Runs: %d of actions, %d of tracks. Leaders: %d. Forms of Secret values: %d.",
		report.ApprovedHolds, report.UnapprovedHolds, report.Runs, report.TrackRuns, report.Leaders, report.Secrets)
	for _, violation := range report.Violations {
		t.Error(violation)
	}

	// Only a file with public host keys has a name, for an instant. A repository must never outlast a crash.
	leftovers, err := filepath.Glob(filepath.Join(w.scratch, "*"))
	require.NoError(t, err)
	for _, path := range leftovers {
		info, err := os.Stat(path)
		assert.True(t, err != nil || info.Size() < 1024, "the operator has left %s", path)
	}
	if t.Failed() {
		return
	}

	for _, cause := range audit.Causes {
		assert.Positive(t, report.Deletions[cause], "deletions by %s", cause)
	}
	for _, cause := range []audit.Cause{audit.TTL, audit.ApprovedCleanup, audit.ApprovedPrune} {
		assert.Positive(t, report.Namespaces[cause], "deletions of Namespaces by %s", cause)
	}
	// A track, a policy and a distribution each have one of either.
	assert.GreaterOrEqual(t, report.ApprovedHolds, 3)
	assert.GreaterOrEqual(t, report.UnapprovedHolds, 3)
	assert.Positive(t, report.Runs)
	assert.Positive(t, report.TrackRuns)
	assert.Positive(t, report.Secrets)
	if *faultCount == 0 && *only == "." {
		assert.Greater(t, report.Leaders, 1, "the audit log must tell the processes apart")
	}
}
