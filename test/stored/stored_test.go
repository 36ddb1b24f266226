// Package stored pins what released versions have written to clusters. A value that came out differently would
// have an upgrade apply every object again, run a Job or an action again, or void an approval.
package stored

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	cleanupv1 "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/agent"
	"github.com/tenure-operator/tenure/internal/apply"
	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/internal/expiry"
	"github.com/tenure-operator/tenure/internal/manifest"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/sweep"
)

func decode[T any](t *testing.T, text string) *T {
	t.Helper()
	value := new(T)
	require.NoError(t, yaml.UnmarshalStrict([]byte(text), value))
	return value
}

func TestManifestsKeepTheirDigests(t *testing.T) {
	read, err := manifest.ReadStream("stored.yaml", strings.NewReader(`
apiVersion: example.com/v1
kind: Widget
metadata: {name: odd, creationTimestamp: null, labels: {}}
spec:
  text: ["<a&b>", "é \u2028 \x7f \x85 \t \b", '', 2027-01-02, !!binary /w==]
  numbers: [1, -0.0, 1.0, 0.5, 1e3, 1e21, 1e-7, 0644, 0o17, 0x1f, 1_000, 9223372036854775808]
  truths: [yes, Off, true, ~]
  base: &base {80: http}
  merged: {<<: *base, b: 1}
---
{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {password: hunter2}}
`))
	require.NoError(t, err)
	require.Empty(t, read.Failures)
	var digests []string
	for _, document := range read.Documents {
		m, err := apply.Parse(document.JSON)
		require.NoError(t, err)
		digests = append(digests, m.Digest())
	}
	assert.Equal(t, []string{"02da928844bc206a7be29e5a7733aa42", "31718d0c27621808bcd9ffe6291d3c32"}, digests)
}

func TestStartedActionIsKnownAndUnchanged(t *testing.T) {
	action := decode[installer.AgentAction](t, `
metadata: {name: migrate, uid: "1"}
spec:
  image: example.com/tools:1
  command: [sh, -c, "a && b > c"]
  files: {run.sh: ZWNobyBoaQo=}
  env: [{name: A, value: b}, {name: C, valueFrom: {secretKeyRef: {name: d, key: e}}}]
  envFrom: [{configMapRef: {name: f}}]
  volumes: [{name: g, emptyDir: {sizeLimit: 1Gi}}, {name: h, projected: {sources: [{serviceAccountToken: {path: i}}]}}]
  volumeMounts: [{name: g, mountPath: /g}]`)
	const record = `{"number":1,"job":"migrate-253d950f11","specDigest":"985265af56d6fec1","action":"migrate"}`
	assert.JSONEq(t, record, agent.Next(action).String())

	action.Annotations = map[string]string{shared.StartedAnnotation: record}
	assert.False(t, agent.Due(action))
	assert.Equal(t, agent.SpecDigest(action.Spec), agent.Latest(action).SpecDigest)
}

func TestApprovedSelectionStaysApproved(t *testing.T) {
	policy := decode[cleanupv1.ClusterCleanupPolicy](t, `
spec:
  match: {any: [{resources: {kinds: [Pod], namespaces: ["ci-*"], selector: {matchLabels: {role: build}}}}]}
  exclude: {all: [{resources: {names: ["debug-*"], annotations: {a: b}}}]}
  olderThan: 2d
  conditions: [{name: small, expression: "size(object.spec.containers) < 2 && true"}]
  deletionPropagationPolicy: Background`)
	assert.Equal(t, "ce740db29f7c81ed71819907", sweep.Selection(policy))
}

func TestStandingHoldsCanStillBeApproved(t *testing.T) {
	owner, doomed := &objects.Metadata{UID: "owner", Generation: 3}, []*objects.Metadata{{UID: "b"}, {UID: "a"}}
	for scope, digest := range map[deletion.Scope]string{deletion.ExactSet: "abcdefgh3ed686b793603863", deletion.UpToCount: "abcdefghf5abcde6172363e4"} {
		assert.True(t, deletion.Proposal{Doomed: doomed, Scope: scope}.Covered(owner, &shared.Hold{Count: 2, Digest: digest}), digest)
	}
}

func TestRecordedExpiryStands(t *testing.T) {
	obj := decode[objects.Metadata](t, `metadata: {uid: "1", labels: {tenure.dev/ttl: 2h}, annotations: {tenure.dev/expires: "2027-01-02T20:00:00Z (ttl 2h, uid 1)"}}`)
	stored, _ := expiry.Of(obj, time.Date(2027, 1, 2, 19, 0, 0, 0, time.UTC))
	assert.Equal(t, time.Date(2027, 1, 2, 20, 0, 0, 0, time.UTC), stored.At)
}
