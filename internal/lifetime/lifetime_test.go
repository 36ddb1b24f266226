package lifetime

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var durations = map[string]time.Duration{
	"1s":     time.Second,
	"90m":    90 * time.Minute,
	"7d":     168 * time.Hour,
	"7D":     168 * time.Hour,
	"2w":     336 * time.Hour,
	"1.5d":   36 * time.Hour,
	"0.1h":   6 * time.Minute,
	"1w2d3h": 219 * time.Hour,
	"1h0m0s": time.Hour,
	"36500d": 876000 * time.Hour,
}

var mistakes = map[string]string{
	"6M":                    "minutes or months",
	"P1M":                   "ISO 8601",
	"1y2d":                  "years vary",
	"3mo":                   "months and years",
	"10ay":                  "not a duration",
	"30":                    "no unit",
	"":                      "not a duration",
	"forever":               "not a duration",
	"-1h":                   "not a duration",
	"500ms":                 "not a duration",
	"1h1d":                  "largest first",
	"1d1d":                  "largest first",
	"1h\n":                  "not a duration",
	"0s":                    "at least 1s",
	"36501d":                "at most 36500d",
	"5214w3d":               "at most 36500d",
	"99999999999999999999w": "at most 36500d",
	"2027-02-30":            "not a date",
	"2027-01-31T0930":       "not a date",
	"2027-01-31T093000":     "in UTC",
	"0001-01-01T000000Z":    "after 1970",
	"1970-01-01":            "after 1970",
	strings.Repeat("1", 64): "at most 63 characters",
}

func TestDurationsAreReadExactly(t *testing.T) {
	for text, want := range durations {
		got, err := ParseDuration(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
}

func TestDoubtfulValuesAreRefusedWithTheCause(t *testing.T) {
	for text, cause := range mistakes {
		_, err := ParseTTL(text)
		assert.ErrorContains(t, err, cause, text)
	}
}

func TestOnlyADurationCountsFromFirstSight(t *testing.T) {
	seen := time.Date(2027, 1, 2, 12, 0, 0, 1, time.UTC)
	for text, want := range map[string]string{
		"1h":                 "2027-01-02T13:00:01Z",
		"2027-01-31":         "2027-01-31T00:00:00Z",
		"2027-01-31T093000Z": "2027-01-31T09:30:00Z",
		"2027-01-31t093000z": "2027-01-31T09:30:00Z",
	} {
		ttl, err := ParseTTL(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, ttl.End(seen).Format(time.RFC3339), text)
	}
}

func FuzzParseTTL(f *testing.F) {
	for text := range durations {
		f.Add(text)
	}
	for text := range mistakes {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		ttl, err := ParseTTL(text)
		if err != nil {
			return
		}
		if ttl.Fixed() {
			require.Equal(t, text[:len(time.DateOnly)], ttl.At.Format(time.DateOnly))
			return
		}
		require.NotContains(t, text, "M")
		require.GreaterOrEqual(t, ttl.After, time.Second)
		require.LessOrEqual(t, ttl.After, maxDuration)
		// Wherever the standard library has an opinion, it is the same, but for its rounding.
		if standard, err := time.ParseDuration(text); err == nil {
			require.InDelta(t, standard, ttl.After, float64(time.Microsecond))
		}
	})
}
