// Package status turns the outcome of a pass into conditions and events that tell the truth.
package status

import (
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/tenure-operator/tenure/apis/shared"
)

// Outlook says how a problem can end.
type Outlook int

const (
	// Transient problems may pass by themselves, so the work is tried again with backoff.
	Transient Outlook = iota
	// Pending problems end with an event that the reconciler watches for.
	Pending
	// Incurable problems last until someone acts.
	Incurable
)

// Problem is an error that is fit to show to users. Its message names the cause and the next step.
type Problem struct {
	error

	Outlook Outlook
	Reason  string
}

// Unwrap returns the message, and through it any error that it wraps.
func (p *Problem) Unwrap() error { return p.error }

// Retrying returns a Transient problem.
func Retrying(reason, format string, args ...any) error {
	return &Problem{fmt.Errorf(format, args...), Transient, reason}
}

// Waiting returns a Pending problem.
func Waiting(reason, format string, args ...any) error {
	return &Problem{fmt.Errorf(format, args...), Pending, reason}
}

// Stalled returns an Incurable problem.
func Stalled(reason, format string, args ...any) error {
	return &Problem{fmt.Errorf(format, args...), Incurable, reason}
}

// Classify returns the outlook and the reason of any error. One that holds no Problem is Transient.
func Classify(err error) (Outlook, string) {
	if problem, ok := errors.AsType[*Problem](err); ok {
		return problem.Outlook, problem.Reason
	}
	if apierrors.IsForbidden(err) {
		return Transient, shared.ReasonForbidden
	}
	return Transient, shared.ReasonRetrying
}
