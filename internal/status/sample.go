package status

import (
	"slices"
	"sort"

	"github.com/tenure-operator/tenure/apis/shared"
)

// Tally counts findings, and keeps only the first in order of their objects, so that the same findings give the
// same status. The zero value is ready to use.
type Tally struct {
	Count  int32
	Sample []shared.Finding
}

// Add takes one more finding.
func (t *Tally) Add(finding shared.Finding) {
	t.Count++
	at := sort.Search(len(t.Sample), func(i int) bool { return t.Sample[i].Object.Compare(finding.Object) > 0 })
	if at < shared.MaxSample {
		finding.Message = Bound(finding.Message)
		t.Sample = slices.Insert(t.Sample[:min(len(t.Sample), shared.MaxSample-1)], at, finding)
	}
}

// Sample returns what a Tally would keep of the findings.
func Sample(findings []shared.Finding) []shared.Finding {
	var tally Tally
	for _, finding := range findings {
		tally.Add(finding)
	}
	return tally.Sample
}
