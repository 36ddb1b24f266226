package preview

import (
	"time"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/apply"
	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/internal/plugin/session"
)

// Deleted is the action, beside those of package apply, of an object that would be deleted.
const Deleted apply.Action = "Deleted"

// Plan is what one resource would do.
type Plan struct {
	Resource shared.ObjectRef `json:"resource"`
	// Account is whose rights it was judged with. It is empty if they were the user's own.
	Account string `json:"account,omitempty"`
	// Source is the commit or the local folder that a track was judged against.
	Source string `json:"source,omitempty"`
	// At is the time of the run that a policy was judged for.
	At      time.Time `json:"at,omitzero"`
	Changes []Change  `json:"changes"`
	// Hold says why the deletions would wait for approval, if they would.
	Hold string `json:"hold,omitempty"`
	// Spared would be deleted but for a rule that protects them.
	Spared []shared.Finding `json:"spared,omitempty"`
	// Failures are the files and objects that the operator would fail on, or that could not be judged.
	Failures []Failure `json:"failures,omitempty"`
	session.Caveats

	// Proposal is what an approval would release.
	Proposal deletion.Proposal `json:"-"`
}

// Change is what would become of one object.
type Change struct {
	Object shared.ObjectRef `json:"object"`
	Action apply.Action     `json:"action"`
	// Diff is in the unified format, with Secret values masked.
	Diff string `json:"diff,omitempty"`
}

// Failure is a file or an object, and what is wrong with it.
type Failure struct {
	Subject string `json:"subject"`
	Message string `json:"message"`
	// Doubt is true if the cause is that something could not be checked.
	Doubt bool `json:"doubt,omitempty"`
}

// Complete reports whether everything could be read, and nothing would fail.
func (p *Plan) Complete() bool { return len(p.Failures)+len(p.Unread) == 0 }
