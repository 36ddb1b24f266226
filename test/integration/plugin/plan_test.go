package plugin

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/tenure-operator/tenure/internal/apply"
	"github.com/tenure-operator/tenure/internal/plugin/inspect"
	"github.com/tenure-operator/tenure/internal/plugin/preview"
	"github.com/tenure-operator/tenure/test/gitserver"
	"github.com/tenure-operator/tenure/test/sandbox"
)

func (s shop) plan(code int, stdin string, args ...string) *preview.Plan {
	s.t.Helper()
	plans := *answer[[]*preview.Plan](s, code, stdin, append([]string{"plan"}, args...)...)
	require.Len(s.t, plans, 1)
	return plans[0]
}

func planned(plan *preview.Plan) map[string]apply.Action {
	actions := map[string]apply.Action{}
	for _, change := range plan.Changes {
		actions[change.Object.Name] = change.Action
	}
	return actions
}

// requireDoneAsPlanned compares a plan with the audit log of what the operator then does.
func requireDoneAsPlanned(t *testing.T, plan *preview.Plan, namespaces []string, act func()) {
	t.Helper()
	recording := sb.Record(t)
	act()
	promised, done := sets.New[string](), sets.New[string]()
	for _, change := range plan.Changes {
		object := strings.ToLower(change.Object.Kind) + "s/" + change.Object.Namespace + "/" + change.Object.Name
		switch change.Action {
		case apply.Created:
			promised.Insert("create " + object)
		case preview.Deleted:
			promised.Insert("delete " + object)
		case apply.Recreated:
			promised.Insert("delete "+object, "create "+object)
		default:
			promised.Insert("change " + object)
		}
	}
	for _, request := range recording.Operator(t).In(namespaces...).Writes().Resource("configmaps", "secrets", "rolebindings") {
		verb := "change"
		switch {
		case request.Code >= http.StatusBadRequest:
			continue
		case request.Code == http.StatusCreated:
			verb = "create"
		case request.Verb == "delete":
			verb = "delete"
		}
		done.Insert(verb + " " + request.Resource + "/" + request.Namespace + "/" + request.Name)
	}
	require.NotEmpty(t, done)
	require.Equal(t, sets.List(promised), sets.List(done))
}

func TestPlanNamesExactlyWhatATrackThenDoes(t *testing.T) {
	t.Parallel()
	s, repository := newShop(t), gitserver.New(t).Create("shop")
	frozen := func(value string) string {
		return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: frozen, annotations: {tenure.dev/update-strategy: recreate}}\nimmutable: true\ndata: {value: '" + value + "'}\n"
	}
	files, _ := manifests(6)
	files["frozen.yaml"], files["kept.yaml"] = frozen("1"), configMap("kept", `tenure.dev/keep: "true"`, "1")
	repository.Commit(files)
	s.apply(configMap("item-05", "", "by hand"), configMap("stray", "", "by hand"))

	recording := sb.Record(t)
	first := s.plan(1, track(repository, ""), "-f", "-")
	assert.Empty(t, recording.All(t).In(s.namespace).Writes().Where(func(r sandbox.Request) bool { return r.User == sb.Name }))
	assert.Equal(t, "system:serviceaccount:tenure-system:tenure-admin", first.Account)
	var stored *unstructured.Unstructured
	requireDoneAsPlanned(t, first, []string{s.namespace}, func() { stored = s.ready(track(repository, "")) })
	assert.Empty(t, s.plan(0, "", "gittrack/shop").Changes)

	commit := repository.Commit(gitserver.Remove("item-00.yaml"), gitserver.Remove("kept.yaml"), gitserver.Files{
		"item-01.yaml": configMap("item-01", "", "2"), "new.yaml": configMap("new", "", "1"), "stray.yaml": configMap("stray", "", "1"), "frozen.yaml": frozen("2"),
	})
	second := s.plan(1, "", "gt", "shop")
	assert.Equal(t, map[string]apply.Action{
		"item-00": preview.Deleted, "item-01": apply.Updated, "new": apply.Created, "stray": apply.Adopted, "frozen": apply.Recreated,
	}, planned(second))
	assert.Equal(t, "commit "+commit, second.Source)
	require.Len(t, second.Spared, 1)
	assert.Equal(t, "kept", second.Spared[0].Object.Name)
	text := s.tenure(1, "plan", "gittrack/shop")
	assert.Contains(t, text, "    -  value: \"1\"\n    +  value: \"2\"\n")
	assert.Contains(t, text, "1 to create, 3 to change, 1 to delete, 1 spared, 0 failing.")
	requireDoneAsPlanned(t, second, []string{s.namespace}, func() { sb.Run(t, stored) })
}

func TestPlanNamesExactlyWhatAPolicyThenDeletes(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	sb.ServiceAccount(t, s.namespace, "janitor", sandbox.Rule("list", "", "configmaps"), sandbox.Rule("delete", "", "configmaps", "old", "kept", "young"))
	s.apply(configMap("old", "role: scratch", "done"), configMap("young", "role: scratch", "busy"), configMap("other", "", "done"),
		configMap("kept", `role: scratch, tenure.dev/keep: "true"`, "done"), configMap("beyond-its-rights", "role: scratch", "done"))
	document := policy("scratch", "serviceAccountName: janitor\n  conditions: [{name: done, expression: \"object.data.value == 'done'\"}]")

	plan := s.plan(2, document, "-f", "-")
	assert.Equal(t, map[string]apply.Action{"old": preview.Deleted}, planned(plan))
	require.Len(t, plan.Failures, 1)
	assert.Contains(t, plan.Failures[0].Message, "janitor may not delete it")
	requireDoneAsPlanned(t, plan, []string{s.namespace}, func() { sb.Run(t, s.ready(document)) })
}

func TestPlanNamesExactlyWhatADistributionThenDoes(t *testing.T) {
	t.Parallel()
	s, stays, leaves, joins := newShop(t), sb.Namespace(t), sb.Namespace(t), sb.Namespace(t)
	document := func(targets ...string) string {
		return fmt.Sprintf(`apiVersion: installer.tenure.dev/v1alpha1
kind: Distribution
metadata: {name: token}
spec: {targetNamespaces: [%s], secrets: [{name: token}]}`, strings.Join(targets, ", "))
	}
	s.apply("{apiVersion: v1, kind: Secret, metadata: {name: token}, stringData: {key: hunter2}}")
	s.ready(document(stays, leaves))

	plan := s.plan(1, document(stays, joins), "-f", "-")
	requireDoneAsPlanned(t, plan, []string{stays, leaves, joins}, func() { s.ready(document(stays, joins)) })
	assert.Len(t, plan.Changes, 2)
	assert.Contains(t, s.tenure(0, "why", "secret/token", "--namespace", joins), "a copy of Secret/"+s.namespace+"/token")
	assert.Len(t, answer[inspect.Tree](s, 0, "", "tree", "dist/token").Objects, 2)
}

func TestPlanReadsALocalCheckoutAndMasksSecrets(t *testing.T) {
	t.Parallel()
	s, repository := newShop(t), gitserver.New(t).Create("shop")
	secret := func(name, value string) string {
		return fmt.Sprintf("apiVersion: v1\nkind: Secret\nmetadata: {name: %s, annotations: {backup: %[2]s}}\nstringData: {same: swordfish, changed: %[2]s}\n", name, value)
	}
	_, err := sb.TryKubectl(t, secret("token", "hunter2"), "apply", "--namespace", s.namespace, "-f", "-")
	require.NoError(t, err)
	repository.Commit(gitserver.Files{"deploy/token.yaml": secret("token", "hunter2")})
	s.ready(track(repository, "subPath: deploy"))
	repository.SetFault(gitserver.ServerError)
	assert.Contains(t, s.tenure(2, "plan", "gittrack/shop"), "--from")

	checkout := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(checkout, "deploy"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(checkout, "deploy", "all.yaml"), []byte(secret("token", "letmein")+"---\n"+secret("fresh", "letmein")), 0o600))
	for _, format := range [][]string{nil, {"-o", "json"}, {"-o", "yaml"}} {
		text := s.tenure(1, append([]string{"plan", "gittrack/shop", "--from", checkout}, format...)...)
		assert.Contains(t, text, "changed: '*** (after)'")
		for _, value := range []string{"hunter2", "letmein", "swordfish"} {
			assert.NotContains(t, text, value)
			assert.NotContains(t, text, base64.StdEncoding.EncodeToString([]byte(value)))
		}
	}
}

func TestPlanTakesFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.apply(configMap("old", "role: scratch", "1"))
	file := filepath.Join(t.TempDir(), "policies.YAML")
	documents := "---\n" + policy("first", "") + "---\n# Nothing here.\n---\n" + configMap("bystander", "", "1") + "---\n" + policy("second", "maxDeletions: 0")
	require.NoError(t, os.WriteFile(file, []byte("\ufeff"+strings.ReplaceAll(documents, "\n", "\r\n")), 0o600))

	plans := *answer[[]*preview.Plan](s, 1, "", "plan", "-f", file)
	require.Len(t, plans, 2)
	assert.Equal(t, map[string]apply.Action{"old": preview.Deleted}, planned(plans[0]))
	assert.Empty(t, plans[0].Hold)
	assert.Contains(t, plans[1].Hold, "maxDeletions")
	assert.Contains(t, s.tenure(1, "plan", "-f", filepath.Dir(file)), "ConfigMap bystander is no track, policy or distribution")
	assert.Equal(t, []string{"old"}, s.configMaps())
}

func TestPlanSeesAnEditAsAdmissionWould(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.apply(configMap("old", "role: scratch", "1"))
	s.ready(policy("scratch", "olderThan: 30d"))
	assert.Empty(t, s.plan(0, "", "cleanup/scratch").Changes)
	assert.Len(t, s.plan(1, policy("scratch", ""), "-f", "-").Changes, 1, "a line that was removed must not be merged back in")
	assert.Len(t, s.plan(1, policy("scratch", "olderThan: 2d"), "-f", "-").Changes, 1, "it is old enough by the next tick")
	assert.Empty(t, s.plan(0, policy("scratch", "olderThan: 2d"), "-f", "-", "--now").Changes)

	for input, cause := range map[string]string{
		policy("scratch", "olderThan: 3 months"): "spec.olderThan",
		policy("other", "olderThen: 2d"):         "olderThen",
		"kind: [CleanupPolicy":                   "invalid YAML",
		"":                                       "no track, policy or distribution",
	} {
		result := s.try(input, "plan", "-f", "-")
		assert.Equal(t, 2, result.code)
		assert.Contains(t, result.stderr, cause)
	}
	s.tenure(2, "plan")
	s.tenure(2, "plan", "--bogus")
}

func TestPlanSaysWhenItCannotActAsTheAccount(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.apply(configMap("old", "role: scratch", "1"))
	s.ready(policy("scratch", ""))
	policies := sandbox.Rule("get", "cleanup.tenure.dev", "cleanuppolicies")

	viewer := s.as(policies, sandbox.Rule("list", "", "configmaps")).plan(1, "", "cleanup/scratch")
	assert.Empty(t, viewer.Account)
	assert.Contains(t, strings.Join(viewer.Notes, " "), "which you may not impersonate")
	assert.Contains(t, s.as(policies).tenure(2, "plan", "cleanup/scratch"), "reading is forbidden: ConfigMap in "+s.namespace)
}

func TestATenantPlansAndApprovesItsOwnTrack(t *testing.T) {
	t.Parallel()
	s, repository := newShop(t), gitserver.New(t).Create("shop")
	sb.ServiceAccount(t, s.namespace, "deployer", sandbox.Rule("*", "", "configmaps"))
	tenant := s.as(sandbox.Rule("*", "gittrack.tenure.dev", "gittracks"), sandbox.Rule("impersonate", "", "serviceaccounts", "deployer"))
	files, _ := manifests(3)
	repository.Commit(files)
	document := track(repository, "serviceAccountName: deployer, maxDeletions: 0")
	assert.Len(t, tenant.plan(1, document, "-f", "-").Changes, 3)
	tenant.ready(document)

	repository.Commit(gitserver.Remove("item-00.yaml"))
	plan := tenant.plan(1, "", "gittrack/shop")
	assert.Equal(t, map[string]apply.Action{"item-00": preview.Deleted}, planned(plan))
	assert.Contains(t, strings.Join(plan.Notes, " "), "You may not list ClusterGitTrack")
	tenant.tenure(1, "run", "gittrack/shop")
	tenant.tenure(0, "approve", "gittrack/shop", "--yes")
	assert.Equal(t, []string{"item-01", "item-02"}, s.configMaps())
}

func TestTracksOnOneRepositoryArePlannedFromOneFetch(t *testing.T) {
	t.Parallel()
	s, repository := newShop(t), gitserver.New(t).Create("shop")
	repository.Commit(gitserver.Files{"a/a.yaml": configMap("a", "", "1"), "b/b.yaml": configMap("b", "", "1")})
	tracks := track(repository, "subPath: a") + "---\n" + strings.Replace(track(repository, "subPath: b"), "name: shop", "name: other", 1)

	plans := *answer[[]*preview.Plan](s, 1, tracks, "plan", "-f", "-")
	require.Len(t, plans, 2)
	assert.Equal(t, map[string]apply.Action{"a": apply.Created}, planned(plans[0]))
	assert.Equal(t, map[string]apply.Action{"b": apply.Created}, planned(plans[1]))
	assert.Equal(t, 1, repository.Fetches())
}
