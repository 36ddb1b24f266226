package chart

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	rbacv1 "k8s.io/api/rbac/v1"
)

func TestBadValuesAreRefusedByName(t *testing.T) {
	t.Parallel()
	for value, named := range map[string]string{
		"replica=3":                            "replica",
		"groups.gitrack=false":                 "gitrack",
		"groups.cleanup=no":                    "cleanup",
		"defaults.ownershipMode=annotation":    "ownershipMode",
		"defaults.ttlSecondsAfterFinished=-1":  "ttlSecondsAfterFinished",
		"defaults.ttlSecondsAfterFailure=null": "ttlSecondsAfterFailure",
		"protectedNamespaces={prod-*}":         "protectedNamespaces",
		"concurrency=0":                        "concurrency",
		"adminAccount.name=tenure":             "adminAccount",
		"resources.limit.memory=1Gi":           "limit",
		"groups.cleanup=false,groups.gittrack=false,groups.installer=false": "at least one",
	} {
		_, err := template(t, "--set="+value)
		assert.ErrorContains(t, err, named, value)
	}
}

func TestValuesReachTheManager(t *testing.T) {
	t.Parallel()
	// Helm reads numbers in JSON and YAML as floats, which it would print as 2.592e+06.
	manager := render(t, `--set-json=defaults={"ttlSecondsAfterFinished": 0, "ttlSecondsAfterFailure": 2592000, "schedule": "@every 1h # x: y", "ownershipMode": "OwnerReference"}`,
		"--set=protectedNamespaces={prod,vault},concurrency=8,image.tag=v1,image.digest=sha256:"+strings.Repeat("a", 64),
		"--set=extraEnv[0].name=HTTPS_PROXY,extraEnv[0].value=http://proxy,tolerations[0].operator=Exists,resources=null",
	).deployment(t).Spec.Template.Spec
	assert.Subset(t, manager.Containers[0].Args, []string{
		"--default-ttl-seconds-after-finished=0", "--default-ttl-seconds-after-failure=2592000",
		"--default-cleanup-schedule=@every 1h # x: y", "--default-ownership-mode=OwnerReference",
		"--protected-namespaces=prod,vault", "--concurrency=8",
	})
	assert.Equal(t, "localhost/tenure:v1@sha256:"+strings.Repeat("a", 64), manager.Containers[0].Image)
	assert.Equal(t, "HTTPS_PROXY", manager.Containers[0].Env[1].Name)
	assert.Len(t, manager.Tolerations, 1)
	assert.Empty(t, manager.Containers[0].Resources)
}

func TestAGroupThatIsOffLeavesNoRightWebhookOrCRD(t *testing.T) {
	t.Parallel()
	for _, group := range []string{"installer", "gittrack", "cleanup"} {
		rendered := render(t, "--set=groups."+group+"=false")
		for key, object := range rendered {
			if !strings.HasPrefix(key, "ValidatingAdmissionPolicy") && !strings.Contains(key, "uninstall") {
				assert.NotContains(t, key, group)
				assert.NotContains(t, object.MustString(), group+".tenure.dev", key)
			}
		}
		assert.Contains(t, decode[batchv1.Job](t, rendered["Job/tenure-uninstall-groups"]).Spec.Template.Spec.Containers[0].Args, "--groups="+group)
	}
}

func TestAnotherNamespaceReplacesEveryMentionOfTheUsualOne(t *testing.T) {
	t.Parallel()
	for _, namespace := range []string{"--namespace=123", "--set-string=namespaceOverride=123"} {
		text, err := template(t, namespace, "--set=certManager.enabled=true")
		require.NoError(t, err)
		assert.Zero(t, strings.Count(text, "tenure-system"))
		assert.Equal(t, "123", decode[rbacv1.ClusterRoleBinding](t, parse(t, text)["ClusterRoleBinding/tenure-core"]).Subjects[0].Namespace)
	}
}

func TestTheAdminAccountCanBeRenamedAndNarrowed(t *testing.T) {
	t.Parallel()
	rendered := render(t, "--set=adminAccount.name=janitor,adminAccount.clusterRole=edit")
	assert.Contains(t, rendered, "ServiceAccount/janitor")
	assert.Contains(t, rendered.deployment(t).Spec.Template.Spec.Containers[0].Args, "--admin-account=janitor")
	binding := decode[rbacv1.ClusterRoleBinding](t, rendered["ClusterRoleBinding/tenure-admin:edit"])
	assert.Equal(t, []string{"edit", "janitor"}, []string{binding.RoleRef.Name, binding.Subjects[0].Name})

	for _, role := range []string{"edit", ""} {
		text, err := template(t, "--set=adminAccount.clusterRole="+role)
		require.NoError(t, err)
		assert.Zero(t, strings.Count(text, "name: cluster-admin"))
	}
}

func TestAccessForOthersCanBeChanged(t *testing.T) {
	t.Parallel()
	binding := decode[rbacv1.ClusterRoleBinding](t, render(t, "--set=byoh.serviceAccount.namespace=capi")["ClusterRoleBinding/tenure-byoh"])
	assert.Equal(t, []rbacv1.Subject{{Kind: "ServiceAccount", Namespace: "capi", Name: "byoh-controller-manager"}}, binding.Subjects)

	text, err := template(t, "--set=byoh.enabled=false,rbac.aggregate=false")
	require.NoError(t, err)
	assert.Zero(t, strings.Count(text, "tenure-byoh")+strings.Count(text, "aggregate-to"))
}

func TestCertManagerTakesOverTheCertificateAndItsRights(t *testing.T) {
	t.Parallel()
	rendered := render(t, "--set=certManager.enabled=true")
	assert.NotContains(t, rendered, "ClusterRole/tenure-certificates")
	assert.NotContains(t, rendered, "Role/tenure-certificates")
	for key, object := range rendered {
		if strings.Contains(key, "WebhookConfiguration/") {
			assert.Equal(t, "tenure-system/tenure-webhook", object.GetAnnotations()["cert-manager.io/inject-ca-from"], key)
		}
	}
	secret, err := rendered["Certificate/tenure-webhook"].GetString("spec.secretName")
	require.NoError(t, err)
	pod := rendered.deployment(t).Spec.Template.Spec
	assert.Equal(t, secret, pod.Volumes[1].Secret.SecretName)
	assert.Contains(t, pod.Containers[0].Args, "--webhook-cert-dir="+pod.Containers[0].VolumeMounts[1].MountPath)

	assert.NotContains(t, render(t, "--set=certManager.enabled=true,certManager.issuerRef.name=corporate"), "Issuer/tenure-ca")
}
