// Package render puts the plugin's answers into words and tables. It decides nothing.
package render

import (
	"fmt"
	"strings"
	"time"

	kstatus "github.com/fluxcd/cli-utils/pkg/kstatus/status"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/tenure-operator/tenure/internal/plugin/inspect"
	"github.com/tenure-operator/tenure/internal/plugin/session"
	"github.com/tenure-operator/tenure/internal/plugin/terminal"
	"github.com/tenure-operator/tenure/internal/resources"
)

// fewNames is how many unread things are named. A tenant may be denied dozens of kinds.
const fewNames = 8

var stateStyles = map[resources.State]terminal.Style{
	resources.Held: terminal.Yellow, resources.Failed: terminal.Red, resources.Suspended: terminal.Faint,
}

// Caveats prints where an answer falls short.
func Caveats(p *terminal.Printer, caveats *session.Caveats) {
	var forbidden []string
	for _, unread := range caveats.Unread {
		if unread.Forbidden {
			forbidden = append(forbidden, unread.What)
		} else {
			p.Linef(terminal.Red, "Not shown: %s, which could not be read: %s", unread.What, unread.Message)
		}
	}
	if more := len(forbidden) - fewNames; more > 0 {
		forbidden = append(forbidden[:fewNames], fmt.Sprintf("and %d more (see -o yaml)", more))
	}
	if len(forbidden) > 0 {
		p.Linef(terminal.Yellow, "Not shown, since reading is forbidden: %s", strings.Join(forbidden, ", "))
	}
	for _, note := range caveats.Notes {
		p.Linef(terminal.Yellow, "Note: %s", note)
	}
}

// Summary prints how one resource stands.
func Summary(p *terminal.Printer, summary inspect.Summary) {
	p.Linef(stateStyles[summary.State], "%s: %s. %s", resources.Name(summary.Resource), summary.State, summary.Message)
}

// Overview prints a table of resources, and how to release each hold.
func Overview(p *terminal.Printer, overview *inspect.Overview) {
	rows := []terminal.Row{header("STATE", "RESOURCE", "MESSAGE")}
	for _, summary := range overview.Resources {
		message := summary.Message
		if summary.NextRun != nil && summary.State == resources.Ready {
			message += " Next run " + relative(summary.NextRun.Time) + "."
		}
		rows = append(rows, terminal.Row{Style: stateStyles[summary.State], Cells: []string{string(summary.State), resources.Name(summary.Resource), message}})
	}
	table(p, rows, "No resources found", &overview.Caveats)
	if len(overview.Resources) > 0 && overview.Resources[0].State == resources.Held {
		p.Blank()
		p.Linef(terminal.Plain, "To review a hold: kubectl tenure approve %s", resources.Name(overview.Resources[0].Resource))
	}
	Caveats(p, &overview.Caveats)
}

// Tree prints an owner and its objects.
func Tree(p *terminal.Printer, tree *inspect.Tree) {
	Summary(p, tree.Owner)
	var rows []terminal.Row
	for i, leaf := range tree.Objects {
		branch, style, message := "├── ", terminal.Plain, leaf.Message
		if i == len(tree.Objects)-1 {
			branch = "└── "
		}
		if leaf.Health == kstatus.FailedStatus {
			style = terminal.Red
		} else if leaf.Health != kstatus.CurrentStatus {
			style = terminal.Yellow
		}
		if leaf.KeptBy != "" {
			message = strings.TrimSpace("Kept by " + leaf.KeptBy + ". " + message)
		}
		rows = append(rows, terminal.Row{Style: style, Cells: []string{branch + resources.Name(leaf.Object), leaf.Health.String(), message}})
	}
	if p.Table(rows); len(rows) == 0 {
		nothing(p, "It has no objects", &tree.Caveats)
	}
	Caveats(p, &tree.Caveats)
}

func header(cells ...string) terminal.Row { return terminal.Row{Style: terminal.Bold, Cells: cells} }

func table(p *terminal.Printer, rows []terminal.Row, none string, caveats *session.Caveats) {
	if len(rows) > 1 {
		p.Table(rows)
	} else {
		nothing(p, none, caveats)
	}
}

func nothing(p *terminal.Printer, none string, caveats *session.Caveats) {
	p.Linef(terminal.Plain, "%s", qualified(none, caveats))
}

// qualified keeps "there is none" from being said of what could not be read.
func qualified(none string, caveats *session.Caveats) string {
	if len(caveats.Unread) > 0 {
		return none + ", as far as could be read."
	}
	return none + "."
}

func instant(at time.Time) string { return at.Local().Format("2006-01-02 15:04:05 MST") }

func relative(at time.Time) string {
	if left := time.Until(at); left >= time.Second {
		return "in " + duration.HumanDuration(left)
	}
	return "now"
}
