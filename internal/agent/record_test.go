package agent_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/agent"
)

func newAction() *installer.AgentAction {
	return &installer.AgentAction{Name: "migrate", UID: "1", Annotations: map[string]string{}}
}

// store writes a record to both of its places, as a pass does.
func store(action *installer.AgentAction, record *agent.Record) {
	action.Annotations[shared.StartedAnnotation] = record.String()
	action.Status.Run, action.Status.LastHandledRun = &record.ActionRun, record.Request
}

func run(t *testing.T, action *installer.AgentAction, request string) {
	t.Helper()
	action.Annotations[shared.RunAnnotation] = request
	require.True(t, agent.Due(action))
	store(action, agent.Next(action))
	require.False(t, agent.Due(action))
}

func TestNoSingleLossMakesAnActionDue(t *testing.T) {
	for name, lose := range map[string]func(action, earlier *installer.AgentAction){
		"the status":         func(a, _ *installer.AgentAction) { a.Status, a.UID = installer.AgentActionStatus{}, "2" },
		"the last status":    func(a, earlier *installer.AgentAction) { a.Status = earlier.Status },
		"the record":         func(a, _ *installer.AgentAction) { delete(a.Annotations, shared.StartedAnnotation) },
		"the request":        func(a, _ *installer.AgentAction) { delete(a.Annotations, shared.RunAnnotation) },
		"the last metadata":  func(a, earlier *installer.AgentAction) { a.Annotations = earlier.Annotations },
		"the record's sense": func(a, _ *installer.AgentAction) { a.Annotations[shared.StartedAnnotation] = "{" },
	} {
		t.Run(name, func(t *testing.T) {
			action := newAction()
			run(t, action, "a")
			earlier := action.DeepCopy()
			run(t, action, "b")
			latest := *action.Status.Run

			lose(action, earlier)
			assert.False(t, agent.Due(action))
			store(action, agent.Latest(action))
			assert.False(t, agent.Due(action), "once mended")
			assert.Equal(t, latest, *action.Status.Run)

			run(t, action, "c")
			assert.EqualValues(t, 3, action.Status.Run.Number)
		})
	}
}

func TestAnUnreadableRecordStillCountsAsAStart(t *testing.T) {
	for _, value := range []string{"", "yes", "{}", `{"action":"migrate","job":"../secrets"}`} {
		action := newAction()
		action.Annotations[shared.StartedAnnotation], action.Annotations[shared.RunAnnotation] = value, "a"
		assert.False(t, agent.Due(action), value)
		assert.Empty(t, agent.Latest(action).Job, value)
	}
}

func TestTwoTriesAtOneRunHaveOneName(t *testing.T) {
	action := newAction()
	first := agent.Next(action)
	action.Spec.Image, action.Annotations[shared.RunAnnotation] = "edited", "a"
	assert.Equal(t, first.Job, agent.Next(action).Job)
}
