package gittrack

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/apply"
	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/internal/gitplan"
	"github.com/tenure-operator/tenure/internal/metrics"
	"github.com/tenure-operator/tenure/internal/status"
)

// deeds are the objects that a pass has written to, by what it did to them.
type deeds map[string][]shared.ObjectRef

func (d deeds) note(ref shared.ObjectRef, result *apply.Result) {
	if result.Wrote() {
		d[string(result.Action)] = append(d[string(result.Action)], ref)
	}
}

func (d deeds) notePrune(results []deletion.Result) {
	for _, result := range results {
		if result.Verdict == deletion.Deleted {
			d[gitplan.Pruned] = append(d[gitplan.Pruned], result.Object)
		}
	}
}

// announce records one event for each thing that the pass did, however many objects it did it to.
func (w *work) announce(ctx context.Context) {
	const shown = 5
	if len(w.done) == 0 {
		return
	}
	metrics.SyncDuration.WithLabelValues(w.pass.Owner.Kind).Observe(time.Since(w.started).Seconds())
	commit := short(w.memory.snapshot.Commit())
	for _, deed := range slices.Sorted(maps.Keys(w.done)) {
		refs := w.done[deed]
		var names []string
		for _, ref := range refs[:min(len(refs), shown)] {
			names = append(names, ref.String())
		}
		if len(refs) > shown {
			names = append(names, "…")
		}
		w.Events.Normal(w.track, deed, fmt.Sprintf("%s %s at commit %s: %s", deed, status.Count(len(refs), "object"), commit, strings.Join(names, ", ")))
		log.FromContext(ctx).Info(deed, "objects", len(refs), "first", names[0], "commit", commit)
	}
}
