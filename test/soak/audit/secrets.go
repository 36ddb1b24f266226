package audit

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// shortestSecret leaves out values such as a user name, which could be in any text by chance.
const shortestSecret = 16

// secrecy gathers the values of Secrets, and all that was sent for others to read, even if it was refused.
type secrecy struct {
	// values holds which Secret each form of a value is from.
	values map[string]string
	// published has one line for each event and status.
	published strings.Builder
}

func newSecrecy() *secrecy { return &secrecy{values: map[string]string{}} }

func (s *secrecy) note(key Key, subresource string, body []byte) {
	var parts struct {
		Data       map[string][]byte
		StringData map[string]string
		Status     json.RawMessage
	}
	switch {
	case key.Resource == "events":
		fmt.Fprintf(&s.published, "the event %s: %s\n", key, body)
	case key.Resource != "secrets" && subresource != "status", json.Unmarshal(body, &parts) != nil:
	case subresource == "status":
		fmt.Fprintf(&s.published, "the status of %s: %s\n", key, parts.Status)
	default:
		for _, value := range parts.Data {
			s.add(key.String(), string(value))
		}
		for _, value := range parts.StringData {
			s.add(key.String(), value)
		}
	}
}

// add takes a value's longest line to stand for it, as JSON would write it, and the whole of it in base64.
func (s *secrecy) add(source, value string) {
	line := slices.MaxFunc(strings.Split(value, "\n"), func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	if len(line) < shortestSecret {
		return
	}
	quoted, _ := json.Marshal(line) // Strings always encode.
	for _, form := range []string{line, string(quoted[1 : len(quoted)-1]), base64.StdEncoding.EncodeToString([]byte(value))} {
		s.values[form] = source
	}
}

func (s *secrecy) check(evidence Evidence, report *Report) {
	for _, value := range evidence.Private {
		s.add("the test's private text", value)
	}
	report.Secrets = len(s.values)
	for value, source := range s.values {
		if line, found := lineWith(evidence.OperatorLog, value); found {
			report.violation("the operator's log shows a value of %s: %s", source, line)
		}
		if line, found := lineWith(s.published.String(), value); found {
			report.violation("a value of %s shows in %s", source, line)
		}
	}
}

func lineWith(text, value string) (string, bool) {
	before, _, found := strings.Cut(text, value)
	return before[strings.LastIndexByte(before, '\n')+1:] + value, found
}
