package schedule

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var refused = map[string]string{
	"0 0 31 2 *":                    "never fires: to stop a policy, set spec.suspend",
	"banana":                        "found 1 fields",
	"":                              "empty",
	"TZ=UTC":                        "spec.timeZone",
	"CRON_TZ=UTC 0 3 * * *":         "spec.timeZone",
	", * * * *":                     "the minute field",
	"1,,2 * * * *":                  "the minute field",
	"* *-5 * * *":                   "the hour field",
	"@every 0s":                     "at least 1s",
	"@every -1h":                    "at least 1s",
	"@every 1500ms":                 "whole number of seconds",
	"@every 1d":                     "@every 24h",
	"@every 6M":                     "in h, m and s",
	"@every":                        "in h, m and s",
	"@reboot":                       "unrecognized descriptor",
	"0 0 3 * * *":                   "found 6 fields",
	"60 * * * *":                    "above maximum",
	"* * * * 8":                     "above maximum",
	"*/0 * * * *":                   "positive",
	"*/9223372036854775807 * * * *": "the minute field",
}

func at(t testing.TB, text string) time.Time {
	t.Helper()
	parsed, err := time.Parse(time.RFC3339, text)
	require.NoError(t, err)
	return parsed
}

func parse(t testing.TB, text, zoneName string) Schedule {
	t.Helper()
	zone, err := Zone(zoneName)
	require.NoError(t, err)
	s, err := Parse(text, zone)
	require.NoError(t, err, text)
	return s
}

func TestBadSchedulesAreRefusedWithTheCause(t *testing.T) {
	for text, cause := range refused {
		_, err := Parse(text, time.UTC)
		assert.ErrorContains(t, err, cause, text)
	}
}

func TestOnlyIANAZonesAreFound(t *testing.T) {
	for _, name := range []string{"Local", "localtime", "./UTC", "Mars/Olympus", "+02:00"} {
		_, err := Zone(name)
		assert.ErrorContains(t, err, "IANA", name)
	}
}

func TestSpellingsOfOneSchedule(t *testing.T) {
	for text, same := range map[string]string{
		"0 0 * * 7":       "0 0 * * 0",
		"0 0 * * 5-7":     "0 0 * * 0,5,6",
		"0 0 * * FRI-SUN": "0 0 * * 0,5,6",
		"0 0 * * 1-7/2":   "0 0 * * 0,1,3,5",
		"0 0 * * 2-7/2":   "0 0 * * 2,4,6",
		"0 0 * * 0-7":     "0 0 * * 0-6",
		"0 0 * * sun-sun": "0 0 * * 0",
		" 0\t3 * * *\r\n": "0 3 * * *",
		"@Daily":          "0 0 * * *",
	} {
		assert.Equal(t, parse(t, same, "UTC"), parse(t, text, "UTC"), text)
	}
}

func TestTicks(t *testing.T) {
	const newYork = "America/New_York"
	for name, test := range map[string]struct {
		schedule, zone, after string
		want                  []string
	}{
		"a skipped time runs at the change": {"30 2 * * *", newYork, "2027-03-13T12:00:00-05:00",
			[]string{"2027-03-14T03:00:00-04:00", "2027-03-15T02:30:00-04:00"}},
		"a time before the skip runs once": {"30 1 * * *", newYork, "2027-03-13T12:00:00-05:00",
			[]string{"2027-03-14T01:30:00-05:00", "2027-03-15T01:30:00-04:00"}},
		"a repeated time runs once": {"30 1 * * *", newYork, "2027-11-06T12:00:00-04:00",
			[]string{"2027-11-07T01:30:00-04:00", "2027-11-08T01:30:00-05:00"}},
		"a run late in the repeated hour does not bring it back": {"30 1 * * *", newYork, "2027-11-07T01:10:00-05:00",
			[]string{"2027-11-08T01:30:00-05:00"}},
		"a time after the repeat runs once": {"30 2 * * *", newYork, "2027-11-06T12:00:00-04:00",
			[]string{"2027-11-07T02:30:00-05:00", "2027-11-08T02:30:00-05:00"}},
		"hourly goes on through the repeat": {"30 * * * *", newYork, "2027-11-07T01:00:00-04:00",
			[]string{"2027-11-07T01:30:00-04:00", "2027-11-07T01:30:00-05:00", "2027-11-07T02:30:00-05:00"}},
		"hourly adds no run for the skip": {"30 * * * *", newYork, "2027-03-14T01:00:00-05:00",
			[]string{"2027-03-14T01:30:00-05:00", "2027-03-14T03:30:00-04:00"}},
		"a skipped midnight": {"@daily", "America/Havana", "2027-03-13T12:00:00-05:00",
			[]string{"2027-03-14T01:00:00-04:00", "2027-03-15T00:00:00-04:00"}},
		"leap days eight years apart": {"0 0 29 2 *", "UTC", "2096-03-01T00:00:00Z", []string{"2104-02-29T00:00:00Z"}},
		"the end of a leap year":      {"@yearly", newYork, "2040-12-30T00:00:00Z", []string{"2041-01-01T00:00:00-05:00"}},
		"an interval": {"@every 90m", "UTC", "2027-01-01T00:00:07.5Z",
			[]string{"2027-01-01T01:30:07Z", "2027-01-01T03:00:07Z"}},
	} {
		t.Run(name, func(t *testing.T) {
			s, tick := parse(t, test.schedule, test.zone), at(t, test.after)
			for _, want := range test.want {
				tick = s.Next(tick, tick)
				assert.Equal(t, at(t, want).UTC(), tick.UTC())
			}
		})
	}
}

func TestADailyScheduleRunsOnceOnEveryDayOfTheYear(t *testing.T) {
	for _, name := range []string{"America/New_York", "Europe/London", "Australia/Lord_Howe", "Africa/Casablanca"} {
		zone, err := Zone(name)
		require.NoError(t, err)
		for hour := range 4 {
			s := parse(t, fmt.Sprintf("15 %d * * *", hour), name)
			tick := time.Date(2027, 1, 1, 0, 0, 0, 0, zone)
			for day := 1; day <= 365; day++ {
				tick = s.Next(tick, tick)
				require.Equal(t, day, tick.In(zone).YearDay(), "%s at %d:15", name, hour)
			}
		}
	}
}

func TestMissedTicksAreDueUntilTheirDeadline(t *testing.T) {
	last, minute := at(t, "2027-01-01T00:00:00Z"), time.Minute
	for _, text := range []string{"@hourly", "@every 1h"} {
		due := func(now string, deadline *time.Duration) string {
			return Due(parse(t, text, "UTC"), last, at(t, now), deadline).Format(time.TimeOnly)
		}
		assert.Equal(t, "01:00:00", due("2027-01-01T00:30:00Z", &minute), text)
		assert.Equal(t, "01:00:00", due("2027-01-01T03:30:00Z", nil), text)
		assert.Equal(t, "03:00:00", due("2027-01-01T03:01:00.9Z", &minute), text)
		assert.Equal(t, "04:00:00", due("2027-01-01T03:01:01Z", &minute), text)
	}
}

func TestHourlySpreadsPoliciesOverTheHour(t *testing.T) {
	seen := map[string]bool{}
	for i := range 1000 {
		seen[Hourly(fmt.Sprint("policy-", i))] = true
	}
	assert.Len(t, seen, 60)
}

func FuzzParse(f *testing.F) {
	for text := range refused {
		f.Add(text, uint32(0))
	}
	for _, text := range []string{"30 2 * * *", "*/7 1-3 29 feb 5-7", "@every 1h", "@weekly"} {
		f.Add(text, uint32(1805007000))
	}
	zone, err := Zone("America/New_York")
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, text string, unix uint32) {
		s, err := Parse(text, zone)
		if err != nil {
			return
		}
		origin := time.Unix(int64(unix), 0)
		tick := s.Next(origin, origin)
		require.True(t, tick.After(origin), "an accepted schedule always has a next tick")
		require.True(t, tick.Equal(s.Next(origin, tick.Add(-time.Second))), "waking early must not move the tick")
	})
}
