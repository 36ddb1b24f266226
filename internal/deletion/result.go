package deletion

import (
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/status"
)

// Verdict is what became of an object at the gate.
type Verdict string

const (
	// Deleted means that the API server accepted the deletion. Finalizers may still hold the object.
	Deleted Verdict = "Deleted"
	// Gone means that the object had vanished already.
	Gone Verdict = "Gone"
	// Spared means that a rule protects the object.
	Spared Verdict = "Spared"
	// Failed means that the deletion was refused, or that there was doubt.
	Failed Verdict = "Failed"
)

// Reasons for sparing an object.
const (
	// ReasonKept means that it has a keep mark.
	ReasonKept = "Kept"
	// ReasonTerminating means that it is being deleted already.
	ReasonTerminating = "Terminating"
	// ReasonProtected means that it is a system namespace, or part of Tenure.
	ReasonProtected = "Protected"
	// ReasonOwned means that a living owner would only make it again.
	ReasonOwned = "Owned"
	// ReasonNotOwned means that it does not belong to the owner that wants it deleted.
	ReasonNotOwned = "NotOwned"
	// ReasonInUse means that it is a Namespace or CRD with a kept object or a track's object under it.
	ReasonInUse = "InUse"
	// ReasonChanged means that it was replaced, or changed so that it is no longer to be deleted.
	ReasonChanged = "Changed"
)

// Reasons for failing to delete an object.
const (
	// ReasonDoubt means that something that might protect it could not be checked.
	ReasonDoubt = "Doubt"
	// ReasonRefused means that the API server refused, or did not answer.
	ReasonRefused = "Refused"
	// ReasonInterrupted means that the run stopped before it came to the object.
	ReasonInterrupted = "Interrupted"
)

// Result is the gate's answer for one object.
type Result struct {
	shared.Finding

	Verdict Verdict
	// Err is set if the verdict is Failed.
	Err error
	// Protector is the owner or the contained object that spared it. It was read by the gate's Inspector,
	// so it is left out of the message.
	Protector shared.ObjectRef
}

func result(obj *objects.Metadata, verdict Verdict, reason, message string) *Result {
	return &Result{Verdict: verdict, Object: shared.RefTo(obj), Reason: reason, Message: message}
}

func spared(obj *objects.Metadata, reason, message string) *Result {
	return result(obj, Spared, reason, message)
}

func failed(obj *objects.Metadata, reason string, err error) *Result {
	failure := result(obj, Failed, reason, status.Bound(err.Error()))
	failure.Err = err
	return failure
}
