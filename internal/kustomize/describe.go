package kustomize

import (
	"fmt"
	"regexp"
	"strings"
)

var (
	// pluginConfig is the whole configuration of a transformer, which stands between its name and the cause.
	pluginConfig = regexp.MustCompile("(?s) with config: `.*`: ")
	// inlinePatch is the same for a patch.
	inlinePatch = regexp.MustCompile(`\[patch: "(\\.|[^"\\])*"\]`)
	// trail is what kustomize puts before a cause, with one step for each base.
	trail = regexp.MustCompile(`^.*(recursed accumulation of (path|component) '[^']*'|accumulating (resources|components)|accumulateDirectory): "?`)
	// wrongGuess is the error for having tried a folder as a file, or a file as a folder.
	wrongGuess = regexp.MustCompile(`^accumulation err='[^\n]*it is not a file': |^accumulation err='|': must build at directory: .*`)
	// quotation starts where kustomize repeats its input.
	quotation = regexp.MustCompile("(?s)(?:`|map\\[|\\{|\\n|(literal source|\\bvalues?\\b|\\]: line|anchor|\\bkey name\\b|contents)).*")
)

// describe shortens an error of kustomize to its cause, and cuts it before any input, which may be a Secret.
func describe(err error) RefusalError {
	text := err.Error()
	switch {
	case strings.Contains(text, "no 'git' program on path"):
		return ErrRemote
	case strings.Contains(text, "--enable-helm"):
		return "Helm charts are not rendered; commit the output of helm template"
	case strings.Contains(text, "external plugins disabled"):
		return "kustomize plugins and functions are not run; only those of apiVersion builtin are"
	}
	text = inlinePatch.ReplaceAllString(pluginConfig.ReplaceAllString(text, ": "), "an inline patch")
	text = wrongGuess.ReplaceAllString(trail.ReplaceAllString(text, ""), "")
	text = strings.ReplaceAll(text, mountPoint+"/", "")
	return RefusalError(fmt.Sprintf("kustomize: %.500s", quotation.ReplaceAllString(text, "$1 …")))
}
