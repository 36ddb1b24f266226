package expiry

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/tenure-operator/tenure/apis/shared"
)

const (
	// A record that is lost this soon after it was written, maxLosses times in a row, is being overwritten by a
	// controller, as a Deployment's does to its ReplicaSet's annotations.
	lossWindow = 10 * time.Second
	maxLosses  = 2
)

// Countdown follows one TTL value on one object, and knows what the object alone cannot tell: whether its
// record is older than its label, and whether storing one is any use.
type Countdown struct {
	uid   types.UID
	value string

	// unstored is the expiry for as long as the object does not carry it.
	unstored *Expiry
	// stored is the expiry that was written last, at storedAt.
	stored   Expiry
	storedAt time.Time
	losses   int
}

// Resume returns the Countdown of an object that already had its label when the watch began.
func Resume(obj metav1.Object) *Countdown {
	return &Countdown{uid: obj.GetUID(), value: obj.GetLabels()[shared.TTLLabel]}
}

// Start returns the Countdown of an object that has just been given its label. Any record that it has is from
// an earlier time with the same label, and is not believed.
func Start(obj metav1.Object, now time.Time) *Countdown {
	c := Resume(obj)
	c.unstored = new(Begin(obj, now))
	return c
}

// Follows reports whether obj is still the same object with the same TTL.
func (c *Countdown) Follows(obj metav1.Object) bool {
	return c.uid == obj.GetUID() && c.value == obj.GetLabels()[shared.TTLLabel]
}

// Read returns obj's expiry, and whether its record should now be stored.
func (c *Countdown) Read(obj metav1.Object, now time.Time) (Expiry, bool) {
	record := obj.GetAnnotations()[shared.ExpiryAnnotation]
	if c.unstored != nil && c.unstored.Record != record {
		return *c.unstored, true
	}
	c.unstored = nil
	expiry, _ := Of(obj, now)
	if expiry.Record == record {
		return expiry, false
	}

	if c.losses < maxLosses {
		if c.losses++; now.Sub(c.storedAt) > lossWindow {
			c.losses = 0
		}
	}
	if c.losses == maxLosses {
		return c.stored, false
	}
	c.unstored = &expiry
	return expiry, true
}

// Stored tells the Countdown that the record which Read asked for has been written.
func (c *Countdown) Stored(expiry Expiry, now time.Time) {
	c.unstored, c.stored, c.storedAt = nil, expiry, now
}
