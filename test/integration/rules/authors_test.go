package rules

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/status"
	"github.com/tenure-operator/tenure/test/sandbox"
)

var editTenure = sandbox.Rule("get,create,patch,update,delete", "gittrack.tenure.dev,cleanup.tenure.dev,installer.tenure.dev",
	"gittracks,clustergittracks,cleanuppolicies,distributions,agentactions,agentconfigs,k8sinstallerconfigs,k8sinstallerconfigtemplates")

func refusal(t *testing.T, author *sandbox.Actor, namespace, document string) error {
	t.Helper()
	_, err := author.TryApply(t, namespace, document)
	return err
}

func TestOnlyAClusterAdminMayLeaveTheAccountOut(t *testing.T) {
	t.Parallel()
	namespace := newNamespace(t)
	namespaceAdmin := sb.User(t, namespace, sandbox.Rule("*", "*", "*"))
	for _, document := range []string{
		trackYAML("a", ""),
		"{apiVersion: cleanup.tenure.dev/v1alpha1, kind: CleanupPolicy, metadata: {name: a}, spec: {match: {any: [{resources: {kinds: [Pod], names: [a]}}]}}}",
		"{apiVersion: installer.tenure.dev/v1alpha1, kind: Distribution, metadata: {name: a}, spec: {targetNamespaces: [b], secrets: [{name: c}]}}",
	} {
		require.ErrorContains(t, refusal(t, namespaceAdmin, namespace, document), "name a service account that you may impersonate")
		require.NoError(t, refusal(t, sb.User(t, "", sandbox.Rule("*", "*", "*")), namespace, document))
	}
}

func TestAuthorMustBeAbleToActAsTheAccountAndReadTheKey(t *testing.T) {
	t.Parallel()
	namespace := newNamespace(t)
	tenant := sb.User(t, "", editTenure)
	tenant.Grant(t, namespace, sandbox.Rule("impersonate", "", "serviceaccounts", "mine"), sandbox.Rule("get", "", "secrets", "mine"))
	cluster := func(spec string) string {
		return fmt.Sprintf("{apiVersion: gittrack.tenure.dev/v1alpha1, kind: ClusterGitTrack, metadata: {name: %s}, spec: {repository: 'https://git.example.com/a', %s}}", namespace, spec)
	}

	for document, want := range map[string]string{
		trackYAML("a", "serviceAccountName: theirs"):                                                                                                 `"impersonate"`,
		trackYAML("a", "serviceAccountName: mine, deployKey: {secretName: theirs}"):                                                                  `"get" on that Secret`,
		cluster("serviceAccountName: mine, serviceAccountNamespace: kube-system"):                                                                    "kube-system/mine",
		cluster("serviceAccountName: mine, serviceAccountNamespace: " + namespace + ", deployKey: {secretName: mine, secretNamespace: kube-system}"): "kube-system/mine",
	} {
		require.ErrorContains(t, refusal(t, tenant, namespace, document), want)
	}
	require.NoError(t, refusal(t, tenant, namespace, trackYAML("a", "serviceAccountName: mine, deployKey: {secretName: mine}")))
	require.NoError(t, refusal(t, tenant, namespace, cluster("serviceAccountName: mine, serviceAccountNamespace: "+namespace)))
}

func TestInstallerKindsNeedTheRightsThatTheOperatorUses(t *testing.T) {
	t.Parallel()
	namespace := newNamespace(t)
	tenant := sb.User(t, namespace, editTenure)
	able := sb.User(t, namespace, editTenure, sandbox.Rule("create", ",batch", "secrets,jobs"))
	for kind, c := range map[string]struct{ spec, lacks string }{
		"AgentAction":                {"image: a", "jobs"},
		"AgentConfig":                {"image: a", "jobs"},
		"K8sInstallerConfig":         {"", "secrets"},
		"K8sInstallerConfigTemplate": {"template: {spec: {}}", "secrets"},
	} {
		document := fmt.Sprintf("{apiVersion: installer.tenure.dev/v1alpha1, kind: %s, metadata: {name: a}, spec: {%s}}", kind, c.spec)
		require.ErrorContains(t, refusal(t, tenant, namespace, document), `"create" on `+c.lacks)
		stored := able.Apply(t, namespace, document)[0]
		require.ErrorContains(t, tenant.TryPatch(t, stored, "metadata: {annotations: {byoh.infrastructure.cluster.x-k8s.io/k8sversion: v1.34.3}}"), c.lacks)
	}
}

func TestOnlyEditsThatSteerTheOperatorAreChecked(t *testing.T) {
	t.Parallel()
	namespace := newNamespace(t)
	tenant := sb.User(t, namespace, editTenure)
	operator := sb.User(t, namespace, editTenure, sandbox.Rule("update", "gittrack.tenure.dev", "gittracks/status"))
	track := sb.Apply(t, namespace, trackYAML("a", ""))[0]
	operator.Patch(t, track, "metadata: {finalizers: [tenure.dev/finalizer], annotations: {tenure.dev/handled-run: '1'}}")
	sb.Delete(t, track)

	for _, steering := range []string{
		"spec: {subPath: other}",
		"metadata: {annotations: {tenure.dev/run: now}}",
		"metadata: {annotations: {tenure.dev/approve: abc}}",
		"metadata: {annotations: null}",
	} {
		assert.True(t, apierrors.IsForbidden(tenant.TryPatch(t, track, steering)), steering)
	}
	assert.True(t, apierrors.IsForbidden(operator.TryPatch(t, track, "metadata: {annotations: {tenure.dev/run: now}}")))
	tenant.Patch(t, track, "metadata: {labels: {team: shop}, annotations: {note: hello}, finalizers: null}")
	sb.AwaitGone(t, track)
}

func TestMarksThatLeadToDeletionNeedTheRightToDelete(t *testing.T) {
	t.Parallel()
	namespace := newNamespace(t)
	editor := sb.User(t, namespace, sandbox.Rule("get,patch", "", "services,services/status"))
	deleter := sb.User(t, namespace, sandbox.Rule("get,patch,delete", "", "services,services/status"))
	for i, c := range []struct {
		labels, patch string
		guarded       bool
	}{
		{"", `{"labels":{"tenure.dev/ttl":"1h"}}`, true},
		{"tenure.dev/ttl: 9d", `{"labels":{"tenure.dev/ttl":"1h"}}`, true},
		{"tenure.dev/ttl: 9d", `{"annotations":{"tenure.dev/expires":"2000-01-01T00:00:00Z"}}`, true},
		{"", `{"labels":{"tenure.dev/owner":"a"},"annotations":{"tenure.dev/owner-reference":"b"}}`, true},
		{"tenure.dev/owner: a", `{"annotations":{"tenure.dev/owner-reference":"b"}}`, true},
		{"tenure.dev/keep: 'true'", `{"labels":null}`, true},
		{"tenure.dev/keep: 'true'", `{"labels":{"tenure.dev/keep":"False"}}`, true},
		{"tenure.dev/ttl: 9d", `{"labels":null}`, false},
		{"", `{"labels":{"tenure.dev/keep":"true"}}`, false},
		{"tenure.dev/ttl: 9d, tenure.dev/keep: 'true', tenure.dev/owner: a", `{"labels":{"team":"shop"}}`, false},
	} {
		service := sandbox.As[corev1.Service](t, sb.Apply(t, namespace,
			fmt.Sprintf("{apiVersion: v1, kind: Service, metadata: {name: s%d, labels: {%s}}, spec: {clusterIP: None}}", i, c.labels))[0])
		patch := client.RawPatch(types.MergePatchType, []byte(`{"metadata":`+c.patch+`}`))
		assert.Equal(t, c.guarded, apierrors.IsForbidden(editor.Client.Patch(t.Context(), service.DeepCopy(), patch, client.DryRunAll)), c)
		assert.Equal(t, c.guarded, apierrors.IsForbidden(editor.Client.Status().Patch(t.Context(), service.DeepCopy(), patch, client.DryRunAll)), "through status: %v", c)
		require.NoError(t, deleter.Client.Patch(t.Context(), service, patch))
	}
}

func TestWorkRunsWithTheAccountsRightsAlone(t *testing.T) {
	r := newRig(t)
	_, err := r.Actors.For(t.Context(), r.namespace, shared.Account{ServiceAccountName: "reader"})
	_, reason := status.Classify(err)
	assert.Equal(t, shared.ReasonAccountNotFound, reason)

	reader := r.account(t, "reader", sandbox.Rule("list", "", "configmaps"))
	require.NoError(t, reader.List(t.Context(), &corev1.ConfigMapList{}, client.InNamespace(r.namespace)))
	assert.True(t, apierrors.IsForbidden(reader.List(t.Context(), &corev1.SecretList{}, client.InNamespace(r.namespace))))
}
