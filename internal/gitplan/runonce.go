package gitplan

import (
	"errors"
	"slices"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/apply"
)

var errMayHaveRun = errors.New("Tenure was interrupted while it made this Job, which may have run and gone: " + //nolint:staticcheck // It starts with a name.
	"to run it anyway, change the track's annotation " + shared.RunAnnotation)

// AlreadyRan returns the result for a run-once object that must not be sent again, and false for any other.
func (p *Planner) AlreadyRan(object *Object) (apply.Result, bool) {
	if !object.RunOnce {
		return apply.Result{}, false
	}
	records, ref := p.Track.TrackStatus().RunOnce, object.Ref()
	at := slices.IndexFunc(records, func(r gittrackv1.RunRecord) bool { return r.Object == ref && r.Digest == object.Digest() })
	switch {
	case at >= 0 && !records[at].Unconfirmed:
		return apply.Result{Action: apply.Unchanged}, true
	case at >= 0 && p.Applier.Owned.Get(ref) == nil:
		return apply.Result{Action: apply.Failed, Err: errMayHaveRun}, true
	}
	return apply.Result{}, false
}

// WithRun returns records with one more, in place of any for the same object. Records of objects that have left
// git stay until their room is needed, so that undoing a mistake runs nothing again. It is false if there is no room.
func (d *Declaration) WithRun(records []gittrackv1.RunRecord, record gittrackv1.RunRecord) ([]gittrackv1.RunRecord, bool) {
	records = slices.DeleteFunc(slices.Clone(records), func(r gittrackv1.RunRecord) bool { return r.Object == record.Object })
	if len(records) >= gittrackv1.MaxRunOnce {
		oldest := slices.IndexFunc(records, func(r gittrackv1.RunRecord) bool { return !d.Declares(r.Object) && !d.Doubts(r.Object) })
		if oldest < 0 {
			return records, false
		}
		records = slices.Delete(records, oldest, oldest+1)
	}
	return append(records, record), true
}
