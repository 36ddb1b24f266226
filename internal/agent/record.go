// Package agent decides when an AgentAction runs, what a run is made of, and how it went.
package agent

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
)

// Record says that a run was started. It is kept twice, in an annotation and in the status, because a restore
// from backup drops the one and kubectl replace the other.
type Record struct {
	installer.ActionRun

	// Action is the name that the record was written under. A copy with another name has yet to run.
	Action string `json:"action"`
	// Request is the value of the run annotation that the run answers.
	Request string `json:"request,omitempty"`
}

// String gives the value of the annotation.
func (r *Record) String() string {
	encoded, _ := json.Marshal(r) // Strings and numbers always encode.
	return string(encoded)
}

// Latest returns the record of the action's latest run, or nil if it has never been started.
func Latest(action *installer.AgentAction) *Record {
	annotated := annotatedRecord(action)
	run := action.Status.Run
	if run == nil || annotated != nil && annotated.Number > run.Number {
		return annotated
	}
	latest := &Record{ActionRun: *run, Action: action.Name, Request: action.Status.LastHandledRun}
	// Putting back an old export of the action brings an old request with it, which has had its run.
	if annotated != nil && annotated.Request != "" && annotated.Request == action.Annotations[shared.RunAnnotation] {
		latest.Request = annotated.Request
	}
	return latest
}

func annotatedRecord(action *installer.AgentAction) *Record {
	value, present := action.Annotations[shared.StartedAnnotation]
	if !present {
		return nil
	}
	record := &Record{}
	if json.Unmarshal([]byte(value), record) != nil || !record.wellFormed() {
		// Something was started. Not knowing what is no reason to start it again.
		return &Record{Action: action.Name, Request: cmp.Or(action.Status.LastHandledRun, action.Annotations[shared.RunAnnotation])}
	}
	if record.Action != action.Name {
		return nil
	}
	return record
}

func (r *Record) wellFormed() bool {
	const longestDigest, longestRequest = 64, 256
	return r.Action != "" && len(r.SpecDigest) <= longestDigest && len(r.Request) <= longestRequest &&
		(r.Job == "" || len(validation.IsDNS1123Label(r.Job)) == 0)
}

// Due reports whether the action is to run: for the first time, or for a new value of the run annotation.
func Due(action *installer.AgentAction) bool {
	latest, request := Latest(action), action.Annotations[shared.RunAnnotation]
	return latest == nil || request != "" && request != latest.Request
}

// Next returns the record of the run that would follow. Its name depends only on stored facts, so two tries
// at one run can never make two Jobs.
func Next(action *installer.AgentAction) *Record {
	next := &Record{Action: action.Name, Request: action.Annotations[shared.RunAnnotation]}
	next.Number, next.SpecDigest = 1, SpecDigest(action.Spec)
	if latest := Latest(action); latest != nil {
		next.Number = latest.Number + 1
	}
	// A Job's name is also a label value and the start of its pods' host names.
	const readable = 46
	prefix := strings.TrimRight(strings.ReplaceAll(action.Name[:min(len(action.Name), readable)], ".", "-"), "-")
	hash := sha256.Sum256(fmt.Appendf(nil, "%s/%d", action.UID, next.Number))
	next.Job = fmt.Sprintf("%s-%x", prefix, hash[:5])
	return next
}

// SpecDigest identifies what a spec runs. The TTLs are no part of that.
func SpecDigest(spec installer.AgentActionSpec) string {
	spec.Retention = installer.Retention{}
	encoded, _ := json.Marshal(spec) // It was decoded from JSON.
	hash := sha256.Sum256(encoded)
	return fmt.Sprintf("%x", hash[:8])
}
