package lifetime

import (
	"errors"
	"regexp"
	"strings"
	"time"
)

// instantLayout is RFC 3339 in UTC without the colons, which a label cannot hold.
const instantLayout = "2006-01-02T150405Z"

var startsWithYear = regexp.MustCompile(`^\d{4}-`)

// TTL is the value of a TTL label: either a duration, or a fixed time.
type TTL struct {
	// After is the duration, or zero for a fixed time.
	After time.Duration
	// At is the fixed time.
	At time.Time
}

// ParseTTL reads a duration, a date (which means its first moment in UTC) or an instant.
func ParseTTL(text string) (TTL, error) {
	if !startsWithYear.MatchString(text) {
		after, err := ParseDuration(text)
		return TTL{After: after}, err
	}
	for _, layout := range []string{time.DateOnly, instantLayout} {
		// The zero time is what a program prints for a time that was never set.
		if at, err := time.Parse(layout, strings.ToUpper(text)); err == nil && at.Unix() > 0 {
			return TTL{At: at}, nil
		}
	}
	return TTL{}, errors.New("not a date or an instant after 1970: write 2027-01-31, or 2027-01-31T093000Z in UTC")
}

// Fixed reports whether the TTL ends at the same time whenever it is first seen.
func (t TTL) Fixed() bool { return t.After == 0 }

// End returns when a TTL that was first seen at the given time ends, rounded up to a whole second.
func (t TTL) End(seen time.Time) time.Time {
	if t.Fixed() {
		return t.At
	}
	return seen.Add(t.After + time.Second - 1).Truncate(time.Second).UTC()
}
