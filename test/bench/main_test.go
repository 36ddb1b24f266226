//go:build bench

// Package bench times the operator against a bare client that sends only the unavoidable requests.
//
// A scenario does the same work twice, each time on a control plane of its own, so that neither side meets
// what the other left behind:
//
//	compare(t, scenario{
//		Bare: func(r *run) {
//			r.Seed(...)
//			r.Baseline(func() { r.Send(...) })
//		},
//		Operator: func(r *run) {
//			r.Seed(...)
//			r.Measure("The work", target{Ratio: 1.25}, func() { r.Create(r.T, policy); r.AwaitObject(policy, ...) })
//		},
//	})
//
// A missed target shows in the closing table, and fails nothing. The benchmark reads /proc, so it needs Linux.
package bench

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tenure-operator/tenure/test/sandbox"
)

var (
	scale  = flag.Float64("scale", 1, "The factor by which every scenario's size is multiplied.")
	rounds = flag.Int("rounds", 1, "How often each side runs. The table gives the median times.")
	trace  = flag.Bool("trace", false, "Log when each measured request arrived and was answered.")

	results table
)

func TestMain(m *testing.M) {
	flag.Parse()
	if *scale <= 0 || *rounds < 1 {
		fmt.Fprintln(os.Stderr, "-scale must be above 0, and -rounds at least 1")
		os.Exit(2)
	}
	code := m.Run()
	fmt.Print(results)
	os.Exit(code)
}

// scaled returns a scenario's size under -scale.
func scaled(size int) int {
	return max(1, int(float64(size)**scale))
}

// scenario is one piece of work, done by both sides.
type scenario struct {
	// Sandbox varies both sides' clusters.
	Sandbox sandbox.Options
	// Bare runs with no manager, and calls Baseline once. It may be nil if no target is a ratio.
	Bare func(*run)
	// Operator runs with a fresh manager, and calls Measure for each row of the table.
	Operator func(*run)
}

// compare runs a scenario, and adds its rows to the closing table.
func compare(t *testing.T, s scenario) {
	t.Helper()
	var baselines, measured []sample
	bare := func(t *testing.T) {
		r := newRun(t, s.Sandbox, false)
		s.Bare(r)
		require.Len(t, r.samples, 1, "the bare side must call Baseline once")
		baselines = append(baselines, r.samples...)
	}
	operator := func(t *testing.T) {
		r := newRun(t, s.Sandbox, true)
		s.Operator(r)
		measured = append(measured, r.samples...)
	}

	// The sides take turns to go first, in case the machine slows down as it goes.
	order := []string{"operator"}
	if s.Bare != nil {
		order = []string{"bare", "operator"}
	}
	sides := map[string]func(*testing.T){"bare": bare, "operator": operator}
	for range *rounds {
		for _, name := range order {
			if !t.Run(name, sides[name]) {
				return
			}
		}
		slices.Reverse(order)
	}
	results.add(measured, baselines)
}
