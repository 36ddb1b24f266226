// Package schedule reads cron schedules, and says when a run is due. Admission and execution both use it.
package schedule

import (
	"errors"
	"fmt"
	"hash/crc32"
	"regexp"
	"sync"
	"time"
	_ "time/tzdata" // Zones must not depend on what the image or the user's machine holds.

	"github.com/robfig/cron/v3"
)

// Schedule is a series of ticks, each on a whole second.
type Schedule interface {
	// Next returns the first tick after the given time. An interval counts its ticks from origin.
	Next(origin, after time.Time) time.Time
}

// Due returns the tick that the next run answers: the first after the last run, leaving out those that are
// further in the past than the deadline, if there is one. A run is due once that tick is not after now.
func Due(s Schedule, last, now time.Time, deadline *time.Duration) time.Time {
	after := last
	if deadline != nil {
		if missed := now.Truncate(time.Second).Add(-*deadline - time.Second); missed.After(last) {
			after = missed
		}
	}
	return s.Next(last, after)
}

// Hourly returns an hourly schedule whose minute follows from the seed, so that policies do not all run at once.
func Hourly(seed string) string {
	return fmt.Sprintf("%d * * * *", crc32.ChecksumIEEE([]byte(seed))%60)
}

// zones saves reading a zone's file at every reconcile.
var zones sync.Map

// Zone finds an IANA time zone. The empty name is UTC.
func Zone(name string) (*time.Location, error) {
	if known, ok := zones.Load(name); ok {
		return known.(*time.Location), nil //nolint:forcetypeassert // Nothing else is stored.
	}
	zone, err := time.LoadLocation(name)
	if err != nil || zone == time.Local || !zoneName.MatchString(name) {
		return nil, errors.New(`not a time zone: write an IANA name, such as "UTC" or "Europe/Paris"`)
	}
	zones.Store(name, zone)
	return zone, nil
}

// zoneName leaves out what only a file system would find, such as "localtime" and "./UTC".
var zoneName = regexp.MustCompile(`^([A-Z][\w+-]*(/[A-Z][\w+-]*)*)?$`)

// interval is an "@every" schedule.
type interval time.Duration

func (i interval) Next(origin, after time.Time) time.Time {
	period := time.Duration(i)
	origin = origin.Truncate(time.Second)
	return origin.Add(after.Sub(origin).Truncate(period)).Add(period)
}

// calendar is a cron schedule. The library skips a time that a clock change skips, and repeats one that it
// repeats, so it is only asked about wall clock readings, written as UTC.
type calendar struct {
	wall *cron.SpecSchedule
	zone *time.Location
}

// Next treats clock changes as cron does. A schedule for set hours runs once for a time that is repeated, and at
// the change for one that is skipped. A schedule for every hour just follows the clock.
func (c calendar) Next(_, after time.Time) time.Time {
	const everyHour = 1<<24 - 1
	setHours := c.wall.Hour&everyHour != everyHour

	// Each turn looks at one stretch of time in which the zone's offset stays the same.
	for within := after; ; {
		start, end := within.In(c.zone).ZoneBounds()
		if !end.IsZero() && !end.After(within) {
			// Beyond a zone's table, ZoneBounds ends a leap year one day early.
			end = end.Add(24 * time.Hour)
		}
		offset := c.offset(within)
		from := after.Add(offset)
		if !start.IsZero() {
			before := start.Add(-time.Second)
			resumes := before.Add(offset)
			if setHours {
				resumes = before.Add(c.offset(before))
			}
			if start.After(after) || resumes.After(from) {
				from = resumes
			}
		}

		tick := c.nextReading(from).Add(-offset)
		if tick.Before(start) {
			return start.UTC()
		}
		if end.IsZero() || tick.Before(end) {
			return tick
		}
		within = end
	}
}

func (c calendar) nextReading(after time.Time) time.Time {
	next := c.wall.Next(after.UTC())
	if next.IsZero() {
		// The library gives up after five years, and leap days can be eight apart.
		return c.wall.Next(after.UTC().AddDate(4, 0, 0))
	}
	return next
}

func (c calendar) offset(at time.Time) time.Duration {
	_, seconds := at.In(c.zone).Zone()
	return time.Duration(seconds) * time.Second
}
