package hostscript

import (
	"errors"
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// settings is the head of a script. It is the only way into a script for a value, so all of them are quoted here.
type settings struct {
	text strings.Builder
	err  error
}

func (s *settings) set(name, value string) {
	fmt.Fprintf(&s.text, "readonly %s=%s\n", name, s.quote(value))
}

func (s *settings) list(name string, values []string) {
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = s.quote(value)
	}
	fmt.Fprintf(&s.text, "readonly %s=(%s)\n", name, strings.Join(quoted, " "))
}

// entry is one key of a table, with its value.
type entry struct{ key, value string }

func (s *settings) table(name string, entries []entry) {
	fmt.Fprintf(&s.text, "declare -rA %s=(", name)
	for _, e := range entries {
		fmt.Fprintf(&s.text, "\n  [%s]=%s", s.quote(e.key), s.quote(e.value))
	}
	s.text.WriteString(")\n")
}

// quote makes value inert in the shell. The agent's template has no quoting, so its delimiter is refused.
func (s *settings) quote(value string) string {
	quoted, err := syntax.Quote(value, syntax.LangBash)
	if strings.Contains(value, "{{") {
		err = fmt.Errorf("%q would be run as a template by BYOH's agent", value)
	}
	s.err = errors.Join(s.err, err)
	return quoted
}
