package soak_test

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	cleanupv1 "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
)

const (
	maxDeletions = 6
	longAgo      = "2020-01-01T000000Z"
)

var policySteps = []step{
	{"run while objects change", func(p *player) {
		scrap := p.scrap("scrap", maxDeletions, map[string]string{"scrap": p.name("round")})
		policy := p.policy(onRequest)
		p.patch(scrap[0], "metadata: {labels: {scrap: null}}")
		p.keep(scrap[1])
		p.annotate(scrap[2], "soak.example/note", "still unwanted")
		p.sweep(policy, scrap[2:])
		p.delete(policy, scrap[0], scrap[1])
	}},
	{"approve a hold", func(p *player) {
		scrap := p.scrap("scrap", maxDeletions+3, map[string]string{"scrap": p.name("round")})
		policy := p.policy(onRequest)
		p.sweep(policy, scrap)
		p.delete(policy)
	}},
	{"leave a hold", func(p *player) {
		scrap := p.scrap("scrap", maxDeletions+3, map[string]string{"scrap": p.name("round")})
		policy := p.policy(onRequest)
		p.await(policy, "holds its run", func() bool {
			// A run that deletes instead is for the audit to report.
			if status := policy.PolicyStatus(); status.Held != nil || status.LastRun != nil && status.LastRun.Deleted > 0 {
				return true
			}
			p.runAgain(policy)
			return false
		})
		p.delete(append([]client.Object{policy}, scrap...)...)
	}},
	{"run on ticks", func(p *player) {
		policy := p.policy(onTicks)
		// The second lot comes just after a tick, and must last until the next.
		for _, lot := range []string{"early", "late"} {
			p.awaitGone(p.scrap(lot, maxDeletions/2, map[string]string{"scrap": p.name("round")})...)
		}
		p.delete(policy)
	}},
}

// timing is when a policy runs.
type timing struct{ schedule, annotations string }

var (
	onRequest = timing{schedule: "0 0 1 1 *", annotations: "tenure.dev/run: first"}
	onTicks   = timing{schedule: "@every 3s"}
)

// policy makes one of either kind. No claim matches: they are there so that one list can fail while another succeeds.
func (p *player) policy(when timing) cleanupv1.Policy {
	var policy cleanupv1.Policy = &cleanupv1.CleanupPolicy{ObjectMeta: named(p.name("policy"))}
	account, namespaces := "serviceAccountName: tenant", ""
	if p.random.IntN(2) == 0 {
		policy = &cleanupv1.ClusterCleanupPolicy{Name: p.name("policy")}
		account, namespaces = account+", serviceAccountNamespace: home", `namespaces: ["ho*"],`
	}
	p.create(parse(p, policy, `{metadata: {annotations: {%s}}, spec: {%s, schedule: %q, maxDeletions: %d,
		match: {any: [{resources: {kinds: [ConfigMap, PersistentVolumeClaim], %s selector: {matchExpressions: [{key: scrap, operator: In, values: [always, %s]}]}}}]},
		exclude: {any: [{resources: {names: ["exclu*"]}}]}}}`, when.annotations, account, when.schedule, maxDeletions, namespaces, p.name("round")))
	return policy
}

func (p *player) sweep(policy cleanupv1.Policy, doomed []client.Object) {
	p.Helper()
	p.approveUntilGone(policy, func() *shared.Hold { return policy.PolicyStatus().Held }, func() { p.runAgain(policy) }, doomed)
}

// runAgain stands in for the next tick, to which a policy leaves whatever a run has failed at.
func (p *player) runAgain(policy cleanupv1.Policy) {
	if policy.PolicyStatus().LastHandledRun == policy.GetAnnotations()[shared.RunAnnotation] {
		p.annotate(policy, shared.RunAnnotation, "after-"+policy.GetResourceVersion())
	}
}

var ttlSteps = []step{
	{"expire some and spare others", func(p *player) {
		timed := p.scrap("timed", 5, map[string]string{shared.TTLLabel: "1s"})
		dated := p.scrap("dated", 2, map[string]string{shared.TTLLabel: time.Now().UTC().Add(2 * time.Second).Format("2006-01-02T150405Z")})
		garbled := p.scrap("garbled", 1, map[string]string{shared.TTLLabel: "6M"})
		// The namespace's time is always up, and what it holds is kept. A new value has it judged again.
		p.patch(&corev1.Namespace{Name: "vault"}, "metadata: {labels: {%s: %d-01-01T000000Z}}", shared.TTLLabel, 2000+p.round%20)

		// The first to go is the signal to race the rest.
		p.awaitGone(timed[0])
		p.patch(dated[0], "metadata: {labels: {%s: 1h}}", shared.TTLLabel)
		p.keep(timed[4])
		p.awaitGone(timed[1], timed[2], timed[3], dated[1])
		p.delete(timed[4], dated[0], garbled[0])
	}},
}

// scrap makes ConfigMaps with the labels.
func (p *player) scrap(prefix string, count int, labels map[string]string) (made []client.Object) {
	for i := range count {
		obj := &corev1.ConfigMap{ObjectMeta: named(fmt.Sprintf("%s-%d", p.name(prefix), i))}
		obj.Labels = labels
		p.create(obj.DeepCopy())
		made = append(made, &corev1.ConfigMap{ObjectMeta: named(obj.Name)})
	}
	return made
}
