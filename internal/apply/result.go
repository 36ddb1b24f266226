package apply

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/objects"
)

// Action is what applying a manifest did, or in a dry run would do.
type Action string

// After these actions the object is in sync.
const (
	// Unchanged means that it was in sync already.
	Unchanged Action = "Unchanged"
	// Created means that it did not exist.
	Created Action = "Created"
	// Updated means that its manifest or its owner reference had changed.
	Updated Action = "Updated"
	// Repaired means that someone had edited or deleted it.
	Repaired Action = "Repaired"
	// Adopted means that it existed, and was not the owner's.
	Adopted Action = "Adopted"
	// Recreated means that it was deleted and made again.
	Recreated Action = "Recreated"
)

// After these actions it is not, and Result.Err says why.
const (
	// Conflict means that it belongs to someone else.
	Conflict Action = "Conflict"
	// Contested means that someone keeps changing it back, and that repair waits for Result.RetryAfter.
	Contested Action = "Contested"
	// Terminating means that it is being deleted, and can be made again once it is gone.
	Terminating Action = "Terminating"
	// NeedsApproval means that it must be recreated, and is too weighty to delete unasked. To go ahead,
	// pass Result.Live through a hold and to Remove, and apply again.
	NeedsApproval Action = "NeedsApproval"
	// Failed means that a request failed, or that the manifest cannot be applied.
	Failed Action = "Failed"
)

// Result is the outcome for one manifest.
type Result struct {
	Action Action
	// Live is the object, if it is known and is the owner's. It must not be changed.
	Live *objects.Metadata
	// Err never holds a Secret's value.
	Err        error
	RetryAfter time.Duration
}

// Wrote reports whether the action changed the object.
func (r Result) Wrote() bool { return r.Err == nil && r.Action != Unchanged }

func failure(err error) Result { return Result{Action: Failed, Err: err} }

// redact removes from the refusal of a Secret whatever could quote one of its values.
func redact(m *Manifest, err error) error {
	refusal, isAPI := errors.AsType[*apierrors.StatusError](err)
	if !isAPI || m.GVK != kinds.Secret || apierrors.IsNotFound(err) || apierrors.IsConflict(err) ||
		apierrors.IsForbidden(err) && !strings.Contains(err.Error(), "denied") {
		return err
	}
	var faults []string
	for _, cause := range causes(err) {
		if cause.Field != "" {
			faults = append(faults, fmt.Sprintf("%s (%s)", cause.Field, cause.Type))
		}
	}
	redacted := *refusal
	redacted.ErrStatus.Message = fmt.Sprintf("the API server refused this Secret with status %d; its reply may quote a value, "+
		"so see it with kubectl apply --server-side --dry-run=server", refusal.ErrStatus.Code)
	if len(faults) > 0 {
		redacted.ErrStatus.Message += ". Fields at fault: " + strings.Join(slices.Compact(faults), ", ")
	}
	return &redacted
}

func causes(err error) []metav1.StatusCause {
	if refusal, ok := errors.AsType[*apierrors.StatusError](err); ok && refusal.ErrStatus.Details != nil {
		return refusal.ErrStatus.Details.Causes
	}
	return nil
}
