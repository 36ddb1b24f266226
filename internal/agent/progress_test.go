package agent_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"github.com/tenure-operator/tenure/internal/agent"
)

func TestAFailureInEventsIsAnObstacleUntilProgressFollows(t *testing.T) {
	event := func(version, kind, reason, message string) corev1.Event {
		return corev1.Event{ResourceVersion: version, Type: kind, Reason: reason, Message: message}
	}
	refused := event("9", corev1.EventTypeWarning, "FailedCreate", `Error creating: pods "work-x7k2p" is forbidden: exceeded quota`)
	aside := event("10", corev1.EventTypeWarning, "MissingClusterDNS", "")
	made := event("11", corev1.EventTypeNormal, "SuccessfulCreate", "")

	assert.Empty(t, agent.ObstacleIn(nil))
	assert.Equal(t, "FailedCreate: exceeded quota", agent.ObstacleIn([]corev1.Event{refused, aside}))
	assert.Empty(t, agent.ObstacleIn([]corev1.Event{made, refused, aside}))
}
