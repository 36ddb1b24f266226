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

func TestATrackRunsAJobOnceForEachRevision(t *testing.T) {
	job := at("jobs", "migrate")
	run := func(s *script, revision string) {
		s.write(tenant, job, "metadata: {annotations: {%s, %s: %s}}, spec: {ttlSecondsAfterFinished: 0}", mark(job, "GitTrack", "site"), RevisionAnnotation, revision)
		s.delete(person, job)
	}
	ask := func(s *script, unconfirmed bool) {
		s.write(person, track, "metadata: {annotations: {%s: again}}, status: {runOnce: [{object: {kind: Job, namespace: home, name: migrate}, unconfirmed: %t}]}", runMark, unconfirmed)
	}
	applies := func(s *script, revision string) {
		s.commit("b", map[Key]Manifest{job: {Owner: track, Revision: revision, RunOnce: true}})
		s.write(operator, track, "status: {appliedCommit: b}")
	}
	for name, test := range map[string]struct {
		objection string
		play      func(*script)
	}{
		"a new revision":            {"", func(s *script) { run(s, "two"); applies(s, "two") }},
		"a new one that never runs": {"had not run revision two", func(s *script) { applies(s, "two") }},
		"the same in a new commit":  {"", func(s *script) { applies(s, "one") }},
		"the same again":            {"ran revision one", func(s *script) { run(s, "one") }},
		"asked for, in doubt":       {"", func(s *script) { ask(s, true); run(s, "one") }},
		"asked for, with no doubt":  {"ran revision one", func(s *script) { ask(s, false); run(s, "one") }},
		"twice for one value":       {"ran revision one", func(s *script) { ask(s, true); run(s, "one"); ask(s, true); run(s, "one") }},
	} {
		s := newScript(t)
		s.write(person, track, "")
		run(s, "one")
		test.play(s)

		if violations := s.check().Violations; test.objection == "" {
			assert.Empty(t, violations, name)
		} else if assert.Len(t, violations, 1, name) {
			assert.Contains(t, violations[0], test.objection, name)
		}
	}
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
