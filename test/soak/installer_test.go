package soak_test

import (
	"encoding/base64"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
)

// edges are the namespaces that distributions copy to. Losing one is a small withdrawal, and losing three is held.
var edges = []string{"edge-0", "edge-1", "edge-2", "edge-3"}

var distributionSteps = []step{
	{"rotate, withdraw and delete", distribute(func(p *player, d *installer.Distribution) {
		password := p.password()
		p.patch(&corev1.Secret{ObjectMeta: named(d.Name)}, "stringData: {password: %s}", password)
		p.retarget(d, edges[:3])
		p.awaitGone(copies(d, edges[3:])...)
		rotated := copies(d, edges[:1])[0].(*corev1.Secret)
		p.await(rotated, "has the new password", func() bool { return string(rotated.Data["password"]) == password })
	})},
	{"approve a hold", distribute(func(p *player, d *installer.Distribution) {
		p.retarget(d, edges[:1])
		p.approveUntilGone(d, func() *shared.Hold { return d.Status.Held }, nil, copies(d, edges[1:]))
	})},
	{"undo a held mistake", distribute(func(p *player, d *installer.Distribution) {
		p.retarget(d, edges[:1])
		p.await(d, "holds the withdrawal", func() bool { return d.Status.Held != nil })
		p.retarget(d, edges)
		p.await(d, "is ready", func() bool { return ready(d) })
	})},
	{"meet a stranger", distribute(func(p *player, d *installer.Distribution) {
		stranger := &corev1.Secret{Namespace: "vault", Name: d.Name}
		p.create(stranger)
		p.retarget(d, append([]string{"vault"}, edges...))
		p.awaitExists(copies(d, []string{"vault"})[1])
		p.remove(d)
		p.delete(stranger)
	})},
}

// distribute makes a distribution for a step, and afterwards deletes it.
func distribute(change func(*player, *installer.Distribution)) func(*player) {
	return func(p *player) {
		name := p.name("shared")
		source := &corev1.Secret{ObjectMeta: named(name), StringData: map[string]string{"password": p.password()}}
		d := parse(p, &installer.Distribution{ObjectMeta: named(name)}, `spec: {serviceAccountName: tenant, targetNamespaces: [%s],
			secrets: [{name: %[2]s}], roleBindings: [{name: %[2]s, subjects: [{kind: ServiceAccount, namespace: home, name: default}],
			roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}}]}`, strings.Join(edges, ","), name)
		p.create(source, d)
		p.await(d, "is ready", func() bool { return ready(d) })
		change(p, d)
		p.remove(d)
		p.delete(source)
	}
}

func (p *player) retarget(d *installer.Distribution, namespaces []string) {
	p.patch(d, "spec: {targetNamespaces: [%s]}", strings.Join(namespaces, ","))
}

func copies(d *installer.Distribution, namespaces []string) (objects []client.Object) {
	for _, namespace := range namespaces {
		meta := metav1.ObjectMeta{Namespace: namespace, Name: d.Name}
		objects = append(objects, &corev1.Secret{ObjectMeta: meta}, &rbacv1.RoleBinding{ObjectMeta: meta})
	}
	return objects
}

var actionSteps = []step{
	{"run, run again and delete", func(p *player) {
		action := parse(p, &installer.AgentAction{ObjectMeta: named(p.name("action"))},
			"spec: {image: registry.example/tools, command: [sh, run.sh], files: {run.sh: %s}, ttlSecondsAfterFinished: 0, ttlSecondsAfterFailure: 0}",
			base64.StdEncoding.EncodeToString([]byte(p.password())))
		p.create(action)
		// An action runs at most once, so a fault can cost a run. Its outcome is then Unknown.
		for request := ""; request == "" || action.Status.Phase != installer.PhaseSucceeded; {
			p.finishRun(action, request)
			request = "after-" + action.ResourceVersion
			p.annotate(action, shared.RunAnnotation, request)
			p.finishRun(action, request)
		}
		p.delete(action)
	}},
}

// finishRun plays the kubelet until the run has ended, and waits until its parts have been removed.
func (p *player) finishRun(action *installer.AgentAction, request string) {
	p.await(action, "has ended", func() bool {
		run := action.Status.Run
		if run == nil || action.Status.LastHandledRun != request {
			return false
		}
		p.finishPods(run.Job)
		return action.Status.Phase.Ended()
	})
	part := named(action.Status.Run.Job)
	p.awaitGone(&batchv1.Job{ObjectMeta: part}, &corev1.Secret{ObjectMeta: part})
}

var configSteps = []step{
	{"render, edit and delete", func(p *player) {
		config := parse(p, &installer.K8sInstallerConfig{ObjectMeta: named(p.name("host"))},
			"spec: {kubernetesVersion: v1.34.3, host: {osImage: Ubuntu 24.04.1 LTS, architecture: amd64}}")
		p.create(config)
		p.await(config, "is ready", func() bool { return ready(config) })
		p.patch(config, "spec: {host: {architecture: arm64}}")
		p.await(config, "is ready again", func() bool { return ready(config) })
		p.remove(config)
		p.awaitGone(&corev1.Secret{ObjectMeta: named(config.Name)}, &corev1.Secret{ObjectMeta: named(config.Name + "-uninstall")})
	}},
}
