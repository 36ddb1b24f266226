// Package expiry decides when an object's TTL ends. It only reads, so that previews and the operator agree.
package expiry

import (
	"errors"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/lifetime"
)

// Expiry is the state of one object's TTL.
type Expiry struct {
	// At is when the TTL ends. It is zero if Err is set.
	At time.Time
	// Err says why the label cannot be obeyed. Such an object is never deleted.
	Err error
	// Record is what the expiry annotation should hold. It is empty for a fixed time, which the label shows by
	// itself.
	Record string
}

// Of returns obj's expiry, and false if it has no TTL. A duration that has no record counts from now.
func Of(obj metav1.Object, now time.Time) (Expiry, bool) {
	if _, labelled := obj.GetLabels()[shared.TTLLabel]; !labelled {
		return Expiry{}, false
	}
	fresh := Begin(obj, now)
	record := obj.GetAnnotations()[shared.ExpiryAnnotation]
	if stamp, ours := strings.CutSuffix(record, subject(obj)); ours && fresh.Err == nil && fresh.Record != "" {
		if at, err := time.Parse(time.RFC3339, stamp); err == nil {
			return Expiry{At: at, Record: record}, true
		}
	}
	return fresh, true
}

// Begin returns the expiry of a TTL that is first seen now, whatever has been recorded on obj.
func Begin(obj metav1.Object, now time.Time) Expiry {
	ttl, err := lifetime.ParseTTL(obj.GetLabels()[shared.TTLLabel])
	// Such a label comes from a template, and each deletion would bring another object that has expired already.
	if err == nil && ttl.Fixed() && metav1.GetControllerOfNoCopy(obj) != nil && ttl.At.Before(obj.GetCreationTimestamp().Time) {
		err = errors.New("its controller made it after this time, and would only make it again: take the label out of the template")
	}
	switch {
	case err != nil:
		return Expiry{Err: err, Record: fmt.Sprintf("never: %s%s", err, subject(obj))}
	case ttl.Fixed():
		return Expiry{At: ttl.At}
	}
	at := ttl.End(now)
	return Expiry{At: at, Record: at.Format(time.RFC3339) + subject(obj)}
}

// subject ties a record to one value on one object. Controllers, backups and people copy annotations, and a
// copy must not cut another object's life short.
func subject(obj metav1.Object) string {
	return fmt.Sprintf(" (ttl %s, uid %s)", obj.GetLabels()[shared.TTLLabel], obj.GetUID())
}
