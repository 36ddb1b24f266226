package cleanup

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	cleanupv1 "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
	"github.com/tenure-operator/tenure/test/sandbox"
)

// send applies a document as Helm 3 does, without strict validation.
func send(t *testing.T, verb, namespace, document string) (string, error) {
	t.Helper()
	return sb.TryKubectl(t, document, verb, "--validate=false", "--namespace", namespace, "--filename=-")
}

func TestDefaultsAreStoredAndSurviveAnUpdateThatDropsThem(t *testing.T) {
	t.Parallel()
	namespace := sb.Namespace(t)
	bare := document("CleanupPolicy", "policy", everyConfigMap)
	policy := sandbox.As[cleanupv1.CleanupPolicy](t, sb.Apply(t, namespace, bare)[0])
	assert.Regexp(t, `^\d+ \* \* \* \*$`, policy.Spec.Schedule)
	assert.Equal(t, "UTC", policy.Spec.TimeZone)
	assert.Equal(t, metav1.DeletePropagationBackground, policy.Spec.DeletionPropagationPolicy)

	sb.Patch(t, policy, "spec: {schedule: '0 3 * * 7', timeZone: Europe/Paris, deletionPropagationPolicy: Orphan}")
	want := policy.Spec
	out, err := send(t, "replace", namespace, bare)
	require.NoError(t, err, out)
	sb.Get(t, policy)
	assert.Equal(t, want, policy.Spec)
}

func TestGeneratedNamesDoNotShareAMinute(t *testing.T) {
	t.Parallel()
	namespace, schedules := sb.Namespace(t), map[string]bool{}
	for range 8 {
		policy := &cleanupv1.CleanupPolicy{Namespace: namespace, GenerateName: "policy-"}
		require.NoError(t, yaml.Unmarshal([]byte(everyConfigMap), &policy.Spec))
		require.NoError(t, sb.Client.Create(t.Context(), policy, client.DryRunAll))
		schedules[policy.Spec.Schedule] = true
	}
	assert.Greater(t, len(schedules), 1)
}

func TestTheDefaultScheduleIsASettingThatLeavesStoredPoliciesAlone(t *testing.T) {
	namespace := sb.Namespace(t)
	apply := func(name string) string {
		return sandbox.As[cleanupv1.CleanupPolicy](t, sb.Apply(t, namespace, document("CleanupPolicy", name, everyConfigMap))[0]).Spec.Schedule
	}
	before := apply("old")
	sb.Manager.Restart(t, "--default-cleanup-schedule=@weekly")
	assert.Equal(t, "@weekly", apply("new"))
	assert.Equal(t, before, apply("old"))
}

func TestBadPoliciesAreRefusedWithPathCauseAndHint(t *testing.T) {
	t.Parallel()
	namespace := sb.Namespace(t)
	const filter = "spec.match.any[0].resources"
	for spec, want := range map[string][]string{
		everyConfigMap + "schedule: 0 0 31 2 *":                                             {"spec.schedule", "never fires", "spec.suspend"},
		everyConfigMap + "schedule: banana":                                                 {"spec.schedule", "five fields"},
		everyConfigMap + "schedule: TZ=UTC":                                                 {"spec.schedule", "spec.timeZone"},
		everyConfigMap + "schedule: ', * * * *'":                                            {"spec.schedule", "minute field"},
		everyConfigMap + "schedule: '@every 0s'":                                            {"spec.schedule", "at least 1s"},
		everyConfigMap + "schedule: '@every 1d'":                                            {"spec.schedule", "@every 24h"},
		everyConfigMap + "schedule: 0 0 3 * * *":                                            {"spec.schedule", "6 fields"},
		everyConfigMap + "timeZone: Mars/Olympus":                                           {"spec.timeZone", "IANA"},
		everyConfigMap + "olderThan: 6M":                                                    {"spec.olderThan", "minutes or months"},
		everyConfigMap + "olderThan: 30":                                                    {"spec.olderThan", "must be text"},
		everyConfigMap + "olderThan: ''":                                                    {"spec.olderThan"},
		everyConfigMap + "exclude: {}":                                                      {"spec.exclude", "empty"},
		only("kinds: [Pod]"):                                                                {filter, `names: ["*"]`},
		only("kinds: [Node], names: ['*']"):                                                 {filter + ".kinds[0]", "ClusterCleanupPolicy"},
		only("kinds: Pod, names: ['*']"):                                                    {filter + ".kinds", "must be a list"},
		everyConfigMap + "conditions: [{name: a, expression: 'object.kind.startsWith(1)'}]": {"spec.conditions[0].expression", "no matching overload"},

		// Each of these would leave a wider match if it were dropped.
		everyConfigMap + "olderthan: 2d":                                                           {"spec.olderthan", "did you mean olderThan?"},
		everyConfigMap + "dryrun: true":                                                            {"spec.dryrun", "did you mean dryRun?"},
		everyConfigMap + "olderThan:":                                                              {"spec.olderThan", "empty"},
		everyConfigMap + "exclude:":                                                                {"spec.exclude", "empty"},
		everyConfigMap + "context: [{name: a}]":                                                    {"spec.context", "Kyverno"},
		everyConfigMap + "conditions: {all: [{key: a}]}":                                           {"spec.conditions", "Kyverno", "CEL"},
		everyConfigMap + "conditions: [{name: a, expression: 'true', not: b}]":                     {"spec.conditions[0].not", "expression, name"},
		only("kinds: [Pod], names: [a], selecter: {matchLabels: {a: b}}"):                          {filter + ".selecter", "did you mean selector?"},
		only("kinds: [Pod], namespaces: ['*'], name: a"):                                           {filter + ".name", "did you mean names?"},
		only("kinds: [Pod], names: [a], operations: [CREATE]"):                                     {filter + ".operations", "remove it"},
		only("kinds: [Pod], names: [a], namespaces: []"):                                           {filter + ".namespaces", "empty"},
		only("kinds: [Pod], names: [a], namespaces: null"):                                         {filter + ".namespaces", "empty"},
		only("kinds: [Pod], selector: {matchLabels: {a: b, c: null}}"):                             {filter + ".selector.matchLabels[c]", "empty"},
		only("kinds: [Pod], selector: {matchLabels: {a: true}}"):                                   {filter + ".selector.matchLabels[a]", "quotes"},
		only("kinds: [Pod], selector: {matchLabels: {a: b}, matchExpression: []}"):                 {"did you mean matchExpressions?"},
		only("kinds: [Pod], selector: {matchExpressions: [{key: a, operator: Exists, value: b}]}"): {"did you mean values?"},
		"match: {any: [{resources: {kinds: [Pod], names: [a]}, subjects: [{name: a}]}]}":           {"spec.match.any[0].subjects", "remove it"},
		"match: {any: [{resources: {kinds: [Pod], names: [a]}}], exclude: {}}":                     {"spec.match.exclude", "all, any"},
	} {
		data, err := yaml.YAMLToJSON([]byte(document("CleanupPolicy", "policy", spec)))
		require.NoError(t, err, spec)
		policy := &unstructured.Unstructured{}
		require.NoError(t, policy.UnmarshalJSON(data))
		policy.SetNamespace(namespace)
		err = sb.Client.Create(t.Context(), policy, client.FieldValidation(metav1.FieldValidationIgnore))
		for _, part := range want {
			assert.ErrorContains(t, err, part, spec)
		}
	}
}

func TestAFieldThatSlipsOutOfTheSpecIsRefused(t *testing.T) {
	t.Parallel()
	namespace := sb.Namespace(t)
	good := document("CleanupPolicy", "policy", unscheduled(everyConfigMap))
	for _, step := range []string{"on create", "on update"} {
		out, err := send(t, "apply", namespace, good+"\ndryRun: true\n")
		require.Error(t, err, step)
		assert.Contains(t, out, "dryRun: Forbidden: unknown field: a policy's settings go under spec", step)
		out, err = send(t, "apply", namespace, good)
		require.NoError(t, err, out)
	}
}

func TestAnEditThatMakesThePolicyDueIsWarnedOfAndTakesEffectAtOnce(t *testing.T) {
	t.Parallel()
	namespace := sb.Namespace(t)
	policy := applyPolicy(t, namespace, everyConfigMap)
	target := createConfigMap(t, namespace, "target")
	sb.Await(t, policy, func() bool { return time.Since(policy.CreationTimestamp.Time) > time.Second })
	edit := func(schedule string) string {
		return sb.Kubectl(t, "patch", "cleanup", "policy", "-n", namespace, "--type=merge", "-p", `{"spec":{"schedule":"`+schedule+`"}}`)
	}

	assert.Contains(t, edit("@every 1s"), "makes the policy run now")
	sb.AwaitGone(t, target)

	assert.NotContains(t, edit("@every 100h"), "Warning")
	sb.AwaitReady(t, policy)
	assert.Equal(t, 100*time.Hour, policy.Status.NextExecutionTime.Sub(policy.Status.LastExecutionTime.Time))
}
