package render

import (
	"fmt"
	"strings"

	"github.com/tenure-operator/tenure/internal/apply"
	"github.com/tenure-operator/tenure/internal/plugin/preview"
	"github.com/tenure-operator/tenure/internal/plugin/terminal"
	"github.com/tenure-operator/tenure/internal/resources"
)

var diffStyles = map[byte]terminal.Style{'+': terminal.Green, '-': terminal.Red, '@': terminal.Cyan}

// Plans prints each plan as a diff.
func Plans(p *terminal.Printer, plans []*preview.Plan) {
	for i, plan := range plans {
		if i > 0 {
			p.Blank()
		}
		p.Linef(terminal.Bold, "%s", title(plan))
		counts := changes(p, plan.Changes)
		for _, spared := range plan.Spared {
			p.Linef(terminal.Faint, "= spare %s: %s", resources.Name(spared.Object), spared.Message)
		}
		for _, failure := range plan.Failures {
			p.Linef(terminal.Red, "! fail %s: %s", failure.Subject, failure.Message)
		}
		Caveats(p, &plan.Caveats)
		p.Linef(terminal.Bold, "%s", qualified(fmt.Sprintf("%d to create, %d to change, %d to delete, %d spared, %d failing",
			counts["+"], counts["~"], counts["-"], len(plan.Spared), len(plan.Failures)), &plan.Caveats))
		if plan.Hold != "" {
			p.Linef(terminal.Yellow, "The deletions would wait for approval, because %s.", plan.Hold)
		}
	}
}

func title(plan *preview.Plan) string {
	title := resources.Name(plan.Resource)
	if plan.Source != "" {
		title += ", from " + plan.Source
	}
	if !plan.At.IsZero() {
		title += ", at its run of " + instant(plan.At)
	}
	if plan.Account != "" {
		title += ", as " + plan.Account
	}
	return title
}

var verbs = map[apply.Action]string{
	apply.Created: "create", apply.Updated: "update", apply.Repaired: "repair", apply.Adopted: "adopt", apply.Recreated: "recreate", preview.Deleted: "delete",
}

// changes prints them, and counts them by their signs.
func changes(p *terminal.Printer, all []preview.Change) map[string]int {
	counts := map[string]int{}
	for _, change := range all {
		sign, style := "~", terminal.Yellow
		switch change.Action {
		case apply.Created:
			sign, style = "+", terminal.Green
		case preview.Deleted:
			sign, style = "-", terminal.Red
		}
		counts[sign]++
		p.Linef(style, "%s %s %s", sign, verbs[change.Action], resources.Name(change.Object))
		for line := range strings.Lines(change.Diff) {
			p.Linef(diffStyles[line[0]], "    %s", strings.TrimSuffix(line, "\n"))
		}
	}
	return counts
}
