package plugin

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	cleanupv1 "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/plugin/inspect"
	"github.com/tenure-operator/tenure/test/gitserver"
	"github.com/tenure-operator/tenure/test/sandbox"
)

func TestStatusPutsHoldsAndFailuresFirst(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.apply(configMap("old", "role: scratch", "1"))
	s.ready(policy("a-ready", ""))
	s.ready(policy("b-suspended", "suspend: true"))
	sb.AwaitCondition(t, s.apply(policy("c-failed", "serviceAccountName: nobody")), shared.ConditionReady, metav1.ConditionFalse, "")
	sb.Run(t, s.ready(policy("d-held", "maxDeletions: 0")))

	var order []string
	for _, summary := range answer[inspect.Overview](s, 0, "", "status", "-A").Resources {
		if summary.Resource.Namespace == s.namespace {
			order = append(order, summary.Resource.Name+" "+string(summary.State))
		}
	}
	assert.Equal(t, []string{"d-held Held", "c-failed Failed", "b-suspended Suspended", "a-ready Ready"}, order)
	assert.Contains(t, s.tenure(0, "status"), "kubectl tenure approve CleanupPolicy/"+s.namespace+"/d-held")
	assert.Contains(t, s.tenure(1, "approve", "CleanupPolicy/"+s.namespace+"/d-held"), "- ConfigMap/", "a printed name can be pasted")
	assert.Contains(t, s.tenure(0, "status", "-o", "yaml", "--context", "tenure-sandbox"), "state: Held")
	assert.Contains(t, s.tenure(1, "status", "--context", "elsewhere"), "elsewhere")
}

func TestWhatMayNotBeReadIsNeverShownAsEmpty(t *testing.T) {
	t.Parallel()
	s, repository := newShop(t), gitserver.New(t).Create("shop")
	repository.Commit(gitserver.Files{"a.yaml": configMap("web", "", "1")})
	s.ready(track(repository, ""))
	s.apply(configMap("plain", "", "1"))

	tenant := s.as(sandbox.Rule("get,list", "gittrack.tenure.dev", "gittracks"), sandbox.Rule("get", "", "configmaps"))
	assert.Regexp(t, "reading is forbidden: .*CleanupPolicy", tenant.tenure(0, "status"))
	for _, args := range [][]string{{"why", "cm/plain"}, {"tree", "gittrack/shop"}, {"upcoming"}} {
		text := tenant.tenure(0, args...)
		assert.Contains(t, text, "as far as could be read")
		assert.Contains(t, text, "reading is forbidden")
	}
	assert.Contains(t, s.as().tenure(1, "status"), "forbidden")
	assert.Contains(t, s.as().tenure(1, "why", "cm/plain"), "forbidden")
}

func TestWhyNamesTheOwnerTheCommitAndTheProtection(t *testing.T) {
	t.Parallel()
	s, repository := newShop(t), gitserver.New(t).Create("shop")
	commit := repository.Commit(gitserver.Files{"a.yaml": configMap("web", "role: scratch", "1")})
	stored := s.ready(track(repository, ""))
	scratch := s.ready(policy("scratch", ""))

	why := answer[inspect.Explanation](s, 0, "", "why", "configmaps", "web")
	require.NotNil(t, why.Owner)
	assert.Equal(t, commit, why.Owner.Commit)
	assert.Equal(t, []inspect.Threat{{By: "GitTrack/" + s.namespace + "/shop", Detail: "if it leaves git"}}, why.Threats)
	assert.Contains(t, strings.Join(why.Protections, "\n"), "/scratch would delete it, but it has an owner")

	s.Delete(t, stored)
	sb.AwaitGone(t, stored)
	why = answer[inspect.Explanation](s, 0, "", "why", "cm/web")
	assert.True(t, why.Owner.Gone)
	require.Len(t, why.Threats, 1)
	assert.WithinDuration(t, sandbox.As[cleanupv1.CleanupPolicy](t, scratch).Status.NextExecutionTime.Time, why.Threats[0].At, 0)
}

func TestWhySeesWhatTakesAnObjectAlong(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	parent := s.apply(configMap("parent", "tenure.dev/ttl: 2090-01-01", "1"))
	s.apply(fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: child, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: parent, uid: %q}]}}", parent.GetUID()))
	s.Kubectl(t, "label", "namespace", s.namespace, "tenure.dev/ttl=2080-01-01")

	text := s.tenure(0, "why", "secret/child")
	assert.Regexp(t, "(?s)with Namespace/"+s.namespace+": the label tenure.dev/ttl=2080-01-01, at 2080-01-01 00:00:00 UTC.*with ConfigMap/.*/parent: .*2090.*the garbage collector", text)

	s.Kubectl(t, "label", "--namespace", s.namespace, "configmap/parent", "tenure.dev/keep=true")
	assert.Len(t, answer[inspect.Explanation](s, 0, "", "why", "secret/child").Threats, 1, "the keep mark spares the parent and the namespace")
	assert.Contains(t, s.tenure(0, "why", "cm/parent"), "Tenure never deletes it")
	assert.Contains(t, s.tenure(1, "why", "confgmap/parent"), `no kind "confgmap"`)
	assert.Contains(t, s.tenure(1, "why", "cm/absent"), "not found")
}

func TestTheOperatorsProtectedNamespacesAreTakenIntoAccount(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.apply(configMap("old", "role: "+s.namespace, "1"))
	document := strings.NewReplacer("kind: CleanupPolicy", "kind: ClusterCleanupPolicy", "role: scratch", "role: "+s.namespace).Replace(policy("wide", ""))
	require.Len(t, s.plan(1, document, "-f", "-").Changes, 1)

	// The sandbox leaves the Deployment out, and would start no pod for it.
	shipped, err := os.ReadFile(filepath.Join(sb.Root, "config/manager/deployment.yaml"))
	require.NoError(t, err)
	s.apply(strings.Replace(string(shipped), "--shutdown-delay=5s", "--protected-namespaces="+s.namespace, 1))
	assert.Empty(t, s.plan(0, document, "-f", "-").Changes)
	assert.Contains(t, s.tenure(0, "why", "cm/old"), "only a policy that names "+s.namespace)
}

func TestUpcomingIsATimelineOfPoliciesAndTTLs(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.apply(configMap("soon", "tenure.dev/ttl: 2h", "1"), configMap("later", "tenure.dev/ttl: 3d, role: scratch", "1"), configMap("swept", "role: scratch", "1"),
		configMap("kept", `tenure.dev/ttl: 1h, tenure.dev/keep: "true", role: scratch`, "1"), configMap("typo", "tenure.dev/ttl: 3months", "1"))
	s.ready(policy("scratch", "olderThan: 12d"))
	s.ready(policy("paused", "suspend: true"))
	s.ready(policy("rehearsal", "dryRun: true"))

	day := answer[inspect.Timeline](s, 0, "", "upcoming")
	require.Len(t, day.Deletions, 1)
	assert.Equal(t, s.ref("ConfigMap", "soon"), day.Deletions[0].Object)
	assert.Contains(t, strings.Join(day.Notes, " "), "typo is ignored")

	var order []string
	for _, d := range answer[inspect.Timeline](s, 0, "", "upcoming", "-A", "--within", "3w").Deletions {
		if d.Object.Namespace == s.namespace {
			order = append(order, fmt.Sprint(d.Object.Name, " ", d.Cause, " ", time.Until(d.At).Round(time.Hour)))
		}
	}
	assert.Equal(t, []string{"soon ttl 2h0m0s", "later ttl 72h0m0s", "swept cleanup 480h0m0s"}, order)
	assert.Contains(t, s.tenure(0, "upcoming", "--within", "1m"), "Nothing is due")
	assert.Contains(t, s.tenure(1, "upcoming", "--within", "24"), "has no unit")
}

func TestTreeShowsHealth(t *testing.T) {
	t.Parallel()
	s, repository := newShop(t), gitserver.New(t).Create("shop")
	repository.Commit(gitserver.Files{"a.yaml": configMap("settings", `tenure.dev/keep: "true"`, "1"), "b.yaml": `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: registry.example.com/web}]}`})
	s.ready(track(repository, ""))
	s.apply(configMap("bystander", "", "1"))

	text := s.tenure(0, "tree", "gittrack/shop")
	assert.Regexp(t, `├── ConfigMap/\S+/settings +Current +Kept by tenure.dev/keep.\n└── Deployment.apps/\S+/web +InProgress`, text)
	assert.NotContains(t, text, "bystander")
	assert.Contains(t, s.tenure(1, "tree", "cm/settings"), "does not work on a ConfigMap")
}

func TestControlCharactersNeverReachTheOutput(t *testing.T) {
	t.Parallel()
	s, repository := newShop(t), gitserver.New(t).Create("shop")
	const name = "a\x1b[2Jb\u009bc\u202ed\ne"
	repository.Commit(gitserver.Files{"a.yaml": fmt.Sprintf("{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: %+q, annotations: {note: %+[1]q}}}", name)})
	outputs := []string{s.try(track(repository, ""), "plan", "-f", "-").stdout}
	s.ready(track(repository, ""))

	for _, format := range [][]string{nil, {"-o", "json"}, {"-o", "yaml"}} {
		outputs = append(outputs, s.tenure(0, append([]string{"tree", "gittrack/shop"}, format...)...), s.tenure(0, append([]string{"why", "role/" + name}, format...)...))
	}
	outputs = append(outputs, s.tenure(1, "why", "role/absent"+name), s.tenure(0, "__complete", "why", "role/"))
	for _, output := range outputs {
		assert.Contains(t, output, `\u202e`)
		assert.False(t, strings.ContainsAny(output, "\x1b\u009b\u202e"), "%+q", output)
	}
	assert.Equal(t, name, answer[inspect.Tree](s, 0, "", "tree", "gittrack/shop").Objects[0].Object.Name)
}

func TestCompletionOffersKindsAndNames(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.ready(policy("scratch", ""))
	assert.Contains(t, s.tenure(0, "__complete", "approve", "clean"), "cleanuppolicy/\n")
	assert.Contains(t, s.tenure(0, "__complete", "why", "depl"), "deployment.apps/\n")
	assert.Contains(t, s.tenure(0, "__complete", "run", "cleanup/s"), "cleanup/scratch\n")

	helper := s.command("suspend", "cleanup", "")
	helper.Args[0] = "kubectl_complete-tenure"
	offers, err := helper.Output()
	require.NoError(t, err)
	assert.Equal(t, "scratch\n:4\n", string(offers))
}
