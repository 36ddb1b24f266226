package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/internal/plugin/inspect"
	"github.com/tenure-operator/tenure/internal/plugin/steer"
	"github.com/tenure-operator/tenure/internal/plugin/terminal"
	"github.com/tenure-operator/tenure/internal/resources"
	"github.com/tenure-operator/tenure/internal/status"
)

// Explanation prints who owns an object, what will delete it, and what protects it.
func Explanation(p *terminal.Printer, e *inspect.Explanation) {
	p.Linef(terminal.Bold, "%s", resources.Name(e.Object))
	owner := []string{"none of Tenure's resources"}
	if e.Owner != nil {
		owner = describeOwner(e.Owner)
	}
	threats, urgency := []string{qualified("nothing of Tenure's", &e.Caveats)}, terminal.Plain
	if threats[0] = strings.TrimSuffix(threats[0], "."); len(e.Threats) > 0 {
		threats, urgency = nil, terminal.Yellow
	}
	for _, threat := range e.Threats {
		threats = append(threats, describeThreat(threat))
	}
	protections := e.Protections
	if len(protections) == 0 {
		protections = []string{"nothing"}
	}
	p.Table(slices.Concat(
		section("Owner:", terminal.Plain, owner), section("Managed by:", terminal.Plain, e.ManagedBy),
		section("Deleted by:", urgency, threats), section("Protection:", terminal.Plain, protections),
	))
	Caveats(p, &e.Caveats)
}

func section(title string, style terminal.Style, lines []string) []terminal.Row {
	var rows []terminal.Row
	for _, line := range lines {
		rows, title = append(rows, terminal.Row{Style: style, Cells: []string{"  " + title, line}}), ""
	}
	return rows
}

func describeOwner(owner *inspect.Owner) []string {
	lines := []string{resources.Name(owner.Resource)}
	if owner.Gone {
		lines[0] += ", which no longer exists"
	} else if owner.State != "" {
		lines[0] += " (" + string(owner.State) + ")"
	}
	if owner.Repository != "" {
		lines = append(lines, strings.TrimSuffix("from "+owner.Repository+", path "+owner.SubPath, ", path "))
	}
	if owner.Commit != "" {
		lines = append(lines, "at commit "+owner.Commit)
	}
	if owner.Source.Name != "" {
		lines = append(lines, "a copy of "+owner.Source.String())
	}
	return lines
}

func describeThreat(threat inspect.Threat) string {
	parts := []string{threat.By}
	if !threat.At.IsZero() {
		parts = append(parts, fmt.Sprintf("at %s (%s)", instant(threat.At), relative(threat.At)))
	}
	if threat.Detail != "" {
		parts = append(parts, threat.Detail)
	}
	if threat.With.Name != "" {
		return "with " + resources.Name(threat.With) + ": " + strings.Join(parts, ", ")
	}
	return strings.Join(parts, ", ")
}

// Timeline prints what will be deleted, and when.
func Timeline(p *terminal.Printer, timeline *inspect.Timeline) {
	rows := []terminal.Row{header("WHEN", "TIME", "OBJECT", "DELETED BY")}
	for _, d := range timeline.Deletions {
		by, style := "its TTL", terminal.Plain
		if d.Cause != deletion.TTL {
			by = resources.Name(d.By)
		}
		if d.Hold != "" {
			by, style = by+", if approved", terminal.Yellow
		}
		rows = append(rows, terminal.Row{Style: style, Cells: []string{relative(d.At), instant(d.At), resources.Name(d.Object), by}})
	}
	table(p, rows, "Nothing is due to be deleted until "+instant(timeline.Until), &timeline.Caveats)
	Caveats(p, &timeline.Caveats)
}

// Review prints the whole of a hold.
func Review(p *terminal.Printer, review *steer.Review) {
	p.Linef(terminal.Bold, "%s holds the deletion of %s, because %s:", resources.Name(review.Resource), status.Count(len(review.Objects), "object"), review.Reason)
	for _, ref := range review.Objects {
		p.Linef(terminal.Red, "  - %s", resources.Name(ref))
	}
	if review.Limit > 0 {
		p.Linef(terminal.Plain, "An approval covers one run of at most %s.", status.Count(int(review.Limit), "matching object"))
	}
	Caveats(p, &review.Caveats)
}
