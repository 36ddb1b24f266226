package audit

import (
	"encoding/base64"
	"fmt"
	"go/build"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

func TestAnActionRunsOnceForEachRequest(t *testing.T) {
	s, action := newScript(t), at("agentactions", "migrate")
	run := func(job string) { s.make(operator, at("jobs", job), "AgentAction", "migrate") }
	s.write(person, action, "")
	run("first")
	s.write(person, action, "metadata: {annotations: {%s: again}}", runMark)
	run("second")
	run("third")
	s.delete(person, at("jobs", "first"))
	run("first")

	assert.ElementsMatch(t, []string{
		"jobs/home/third is run 3 of agentactions/home/migrate, which had asked for 2",
		"jobs/home/first was made 2 times",
	}, s.check().Violations)
}

func TestASecretsValueMayShowOnlyInSecretsAndSpecs(t *testing.T) {
	const value = "correct horse battery staple"
	encoded, owner := base64.StdEncoding.EncodeToString([]byte(value)), at("agentactions", "migrate")
	for place, leak := range map[string]func(*script){
		"":                   func(*script) {},
		"the operator's log": func(s *script) { s.OperatorLog = "Starting\nbad value " + value + "\n" },
		"the event":          func(s *script) { s.write(operator, at("events", "e"), "note: bad value %s", encoded) },
		"the status":         func(s *script) { s.write(operator, owner, "status: {message: %s}", value) },
		"private text":       func(s *script) { s.Private, s.OperatorLog = []string{"words of a server"}, "500: words of a server" },
	} {
		s := newScript(t)
		s.write(person, at("secrets", "key"), "data: {password: %s}", encoded)
		s.write(person, owner, "")
		s.write(operator, owner, "spec: {files: {a: %s}}, status: {phase: Running}", encoded)
		leak(s)

		if violations := s.check().Violations; place == "" {
			assert.Empty(t, violations)
		} else if assert.Len(t, violations, 1, place) {
			assert.Contains(t, violations[0], place)
		}
	}
}

func TestOnlyTracksAndKeepMarksLeaveObjectsBehind(t *testing.T) {
	var remaining []metav1.PartialObjectMetadata
	for name, marks := range map[string]string{
		"stranger": "",
		"page":     mark(at("", "page"), "GitTrack", "site"),
		"kept":     mark(at("", "kept"), "Distribution", "ca") + ", " + keepMark + `: "true"`,
		"copy":     mark(at("", "copy"), "Distribution", "ca"),
		"files":    mark(at("", "files"), "AgentAction", "migrate"),
	} {
		var obj metav1.PartialObjectMetadata
		require.NoError(t, yaml.Unmarshal(fmt.Appendf(nil, "{kind: Secret, metadata: {namespace: home, name: %s, annotations: {%s}}}", name, marks), &obj))
		remaining = append(remaining, obj)
	}
	assert.ElementsMatch(t, []string{"Secret/home/copy", "Secret/home/files"}, Leaks(remaining))
}

func TestALogThatCannotBeReadIsNoPass(t *testing.T) {
	_, err := Check(Evidence{Log: strings.NewReader("{\n")})
	assert.Error(t, err)
}

func TestTheAuditSharesNoCodeWithTenure(t *testing.T) {
	self, err := build.ImportDir(".", 0)
	require.NoError(t, err)
	for _, path := range self.Imports {
		assert.NotContains(t, path, "tenure")
	}
}
