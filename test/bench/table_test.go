//go:build bench

package bench

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// maxMiB is every row's target for the manager's peak resident memory.
func maxMiB() float64 {
	if *scale > 1 {
		return 256
	}
	return 85
}

// target is what a row must stay within. A field that is zero sets no bound.
type target struct {
	// Ratio bounds the operator's time, as a multiple of the scenario's baseline.
	Ratio    float64
	Within   time.Duration
	Requests int
}

// sample is one timing of one side.
type sample struct {
	name     string
	target   target
	start    time.Time
	took     time.Duration
	requests int
	peakMiB  float64
	// noisy says that the machine was still busy at the start.
	noisy bool
}

// summarize gives the median time of the rounds, and the worst of everything else.
func summarize(samples []sample) sample {
	if len(samples) == 0 {
		return sample{}
	}
	sorted := slices.SortedFunc(slices.Values(samples), func(a, b sample) int { return cmp.Compare(a.took, b.took) })
	summary := sorted[0]
	summary.took = (sorted[(len(sorted)-1)/2].took + sorted[len(sorted)/2].took) / 2
	for _, s := range sorted {
		summary.requests = max(summary.requests, s.requests)
		summary.peakMiB = max(summary.peakMiB, s.peakMiB)
		summary.noisy = summary.noisy || s.noisy
	}
	return summary
}

type row struct{ operator, bare sample }

type table []row

// add makes one row of all the measurements that have the same name.
func (t *table) add(measured, baselines []sample) {
	byName := map[string][]sample{}
	for _, s := range measured {
		byName[s.name] = append(byName[s.name], s)
	}
	for _, s := range measured {
		if samples, first := byName[s.name]; first {
			*t = append(*t, row{operator: summarize(samples), bare: summarize(baselines)})
			delete(byName, s.name)
		}
	}
}

func (t table) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "\nScale %g, median of %d, %d cores. Every row must also stay within %g MiB.\n\n", *scale, *rounds, runtime.NumCPU(), maxMiB())
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, "WORK\tOPERATOR\tBARE\tRATIO\tTARGET\tREQUESTS\tMiB\tMET")
	for _, r := range t {
		fmt.Fprintln(columns, r)
	}
	_ = columns.Flush() // A Builder takes every write.
	return text.String()
}

func (r row) String() string {
	var bounds, misses []string
	bound := func(what, limit string, met bool) {
		bounds = append(bounds, "≤ "+limit)
		if !met {
			misses = append(misses, what)
		}
	}
	operator, goal := r.operator, r.operator.target
	bare, ratio := "-", "-"
	if goal.Ratio > 0 {
		times := operator.took.Seconds() / r.bare.took.Seconds()
		bare, ratio = seconds(r.bare.took), fmt.Sprintf("%.2f", times)
		bound("ratio", fmt.Sprintf("%g ×", goal.Ratio), times <= goal.Ratio)
	}
	if goal.Within > 0 {
		bound("time", goal.Within.String(), operator.took <= goal.Within)
	}
	if goal.Requests > 0 {
		bound("requests", fmt.Sprintf("%d requests", goal.Requests), operator.requests <= goal.Requests)
	}
	if operator.peakMiB > maxMiB() {
		misses = append(misses, "memory")
	}

	met := "yes"
	if len(misses) > 0 {
		met = "NO: " + strings.Join(misses, ", ")
	}
	if operator.noisy || r.bare.noisy {
		met += " (the machine was busy)"
	}
	return fmt.Sprintf("%s\t%s\t%s\t%s\t%s\t%d\t%.0f\t%s",
		operator.name, seconds(operator.took), bare, ratio, strings.Join(bounds, ", "), operator.requests, operator.peakMiB, met)
}

func seconds(d time.Duration) string {
	return fmt.Sprintf("%.4g s", d.Seconds())
}
