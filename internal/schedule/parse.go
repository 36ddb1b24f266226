package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

const (
	maxLength = 256
	example   = `write five fields (minute, hour, day, month, weekday) as in "0 3 * * *", or "@daily", or "@every 90m"`
)

var (
	// cronItem is one entry of a field's list. The library passes over empty ones, and reads "*-5" as "*".
	cronItem = regexp.MustCompile(`^([*?]|(\d+|[a-z]{3})(-(\d+|[a-z]{3}))?)(/\d{1,4})?$`)
	// rangeToSunday is a range of weekdays that ends on the Sunday after Saturday, such as "5-7" or "5-0".
	rangeToSunday = regexp.MustCompile(`^(?:([0-7])-7|([1-6])-0)(?:/([1-9]\d*))?$`)

	fieldNames     = []string{"minute", "hour", "day", "month", "weekday"}
	weekdayNumbers = strings.NewReplacer("sun", "0", "mon", "1", "tue", "2", "wed", "3", "thu", "4", "fri", "5", "sat", "6")
)

// Parse reads five cron fields, a descriptor such as "@daily", or "@every" and a duration.
func Parse(text string, zone *time.Location) (Schedule, error) {
	if len(text) > maxLength {
		return nil, fmt.Errorf("a schedule has at most %d characters", maxLength)
	}
	fields := strings.Fields(strings.ToLower(text))
	switch {
	case len(fields) == 0:
		return nil, errors.New("the schedule is empty: " + example)
	case strings.HasPrefix(fields[0], "tz="), strings.HasPrefix(fields[0], "cron_tz="):
		return nil, errors.New("a schedule cannot hold a time zone: put it in spec.timeZone")
	case fields[0] == "@every":
		return parseInterval(strings.Join(strings.Fields(text)[1:], " "))
	case !strings.HasPrefix(fields[0], "@"):
		if err := checkFields(fields); err != nil {
			return nil, fmt.Errorf("%w: %s", err, example)
		}
		fields[4] = sundayAsZero(fields[4])
	}

	parsed, err := cron.ParseStandard(strings.Join(fields, " "))
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, example)
	}
	wall, ok := parsed.(*cron.SpecSchedule)
	if !ok {
		return nil, errors.New("not a schedule: " + example)
	}
	wall.Location = time.UTC
	// The library looks five years ahead, which from here takes in a 29 February.
	if wall.Next(time.Unix(0, 0)).IsZero() {
		return nil, errors.New("no such date exists, so it never fires: to stop a policy, set spec.suspend")
	}
	return calendar{wall: wall, zone: zone}, nil
}

func parseInterval(text string) (Schedule, error) {
	period, err := time.ParseDuration(text)
	switch {
	case err != nil:
		return nil, errors.New(`@every takes a duration in h, m and s: for a day, write "@every 24h" or "@daily"`)
	case period < time.Second || period%time.Second != 0:
		return nil, errors.New("@every takes a whole number of seconds, at least 1s")
	}
	return interval(period), nil
}

func checkFields(fields []string) error {
	if len(fields) != len(fieldNames) {
		return fmt.Errorf("found %d fields where five are needed", len(fields))
	}
	for i, field := range fields {
		for item := range strings.SplitSeq(field, ",") {
			if !cronItem.MatchString(item) {
				return fmt.Errorf("cannot read the %s field %q", fieldNames[i], field)
			}
		}
	}
	return nil
}

// sundayAsZero rewrites a weekday field for the library, which lacks cron's weekday 7.
func sundayAsZero(field string) string {
	var items []string
	for item := range strings.SplitSeq(weekdayNumbers.Replace(field), ",") {
		if item == "7" {
			item = "0"
		}
		parts := rangeToSunday.FindStringSubmatch(item)
		if parts == nil {
			items = append(items, item)
			continue
		}
		// The pattern lets only short numbers through.
		first, _ := strconv.Atoi(parts[1] + parts[2])
		step, _ := strconv.Atoi(cmp.Or(parts[3], "1"))
		for day := first; day <= 7; day += step {
			items = append(items, strconv.Itoa(day%7))
		}
	}
	return strings.Join(items, ",")
}
