package manifest

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"

	yamlv2 "go.yaml.in/yaml/v2"
)

var (
	yamlError = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
	// grammarError matches the errors for which the YAML libraries count lines from zero.
	grammarError = regexp.MustCompile(`^did not find expected (key|node content|'-' indicator|<document start>|',')`)
)

// yamlFailure puts a syntax error on the line where the user has to look.
func yamlFailure(text []byte, err error) *Failure {
	line, problem := splitYAMLError(err)
	// The "anchor" is often an unquoted password, so it is not repeated.
	if anchor, found := strings.CutPrefix(problem, "unknown anchor '"); found {
		offset := bytes.Index(text, []byte("*"+strings.TrimSuffix(anchor, "' referenced")))
		return failureAt(lineAt(text, max(offset, 0)), "invalid YAML: an alias has no anchor; quote a value that starts with *")
	}
	// Our parser names the start of the enclosing block. That suits a bracket or a quote left open, but
	// can be a whole file away from a badly indented line, which the older parser names.
	inGrammar := grammarError.MatchString(problem)
	if inGrammar && !strings.Contains(problem, "','") || strings.Contains(problem, "tab character") {
		if exact, same := splitYAMLError(firstErrorOfV2(text)); same == problem {
			line = exact
		}
	}
	if inGrammar {
		line++
	}
	if strings.Contains(problem, "cannot start any token") {
		problem += "; indent with spaces and not tabs, and quote a value that starts with @, % or `"
	}
	return failureAt(max(line, 1), "invalid YAML: %s", problem)
}

func splitYAMLError(err error) (line int, problem string) {
	parts := yamlError.FindStringSubmatch(err.Error())
	line, _ = strconv.Atoi(parts[1])
	return line, parts[2]
}

func firstErrorOfV2(text []byte) error {
	input := &meter{rest: text}
	for decoder := yamlv2.NewDecoder(input); ; input.values = 0 {
		if err := decoder.Decode(new(discarded)); err != nil {
			return err
		}
	}
}

// discarded decodes nothing, and so expands no alias.
type discarded struct{}

func (*discarded) UnmarshalYAML(func(any) error) error { return nil }

func lineAt(text []byte, offset int) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }
