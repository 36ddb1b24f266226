// Package lifetime reads durations and TTL values. It is strict, since a value that is misread deletes early.
package lifetime

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
)

const (
	day  = 24 * time.Hour
	week = 7 * day

	// maxDuration is about a century, and far from overflowing a time.Duration.
	maxDuration = 36500 * day
	// maxLength is that of a label's value.
	maxLength = 63
)

// units are in the order that a duration must give them.
var units = []time.Duration{week, day, time.Hour, time.Minute, time.Second}

const number = `(\d+(?:\.\d{1,9})?)`

var (
	// A capital M is left out: it is months to some, and minutes to others.
	durationPattern = regexp.MustCompile(
		`^(?:` + number + `[wW])?(?:` + number + `[dD])?(?:` + number + `[hH])?(?:` + number + `m)?(?:` + number + `[sS])?$`)
	bareNumber  = regexp.MustCompile(`^` + number + `$`)
	iso8601     = regexp.MustCompile(`^PT?\d`)
	capitalM    = regexp.MustCompile(`\dM([^A-Za-z]|$)`)
	monthOrYear = regexp.MustCompile(`(?i)\d(mo|y)`)
)

// ParseDuration reads a duration of at least a second, such as "90m", "1.5d" or "1w2d". A day is 24 hours.
func ParseDuration(text string) (time.Duration, error) {
	if len(text) > maxLength {
		return 0, fmt.Errorf("a duration has at most %d characters", maxLength)
	}
	amounts := durationPattern.FindStringSubmatch(text)
	if text == "" || amounts == nil {
		return 0, explainDuration(text)
	}

	var total time.Duration
	for i, unit := range units {
		if amounts[i+1] == "" {
			continue
		}
		// Read as seconds and then scaled, a decimal fraction stays exact.
		amount, err := time.ParseDuration(amounts[i+1] + "s")
		scale := unit / time.Second
		if err != nil || amount > (maxDuration-total)/scale {
			return 0, fmt.Errorf("a duration is at most %dd", maxDuration/day)
		}
		total += amount * scale //nolint:durationcheck // scale is a plain number.
	}
	if total < time.Second {
		return 0, errors.New("a duration is at least 1s")
	}
	return total, nil
}

func explainDuration(text string) error {
	switch {
	case bareNumber.MatchString(text):
		return fmt.Errorf("the number has no unit: write %[1]ss, %[1]sm, %[1]sh, %[1]sd or %[1]sw", text)
	case iso8601.MatchString(strings.ToUpper(text)):
		return errors.New("ISO 8601 durations are not read: write one such as 90m, 7d or 2w")
	case capitalM.MatchString(text):
		return errors.New("a capital M could mean minutes or months: write m for minutes, or give days, such as 30d")
	case monthOrYear.MatchString(text):
		return errors.New("months and years vary in length: give days or weeks, such as 365d")
	default:
		return errors.New("not a duration: use the units w, d, h, m and s, largest first, as in 90m, 7d or 1d12h")
	}
}
