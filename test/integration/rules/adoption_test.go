package rules

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/apply"
	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/test/sandbox"
)

func TestAdoptionTakesTheDeclaredFieldsAndLeavesTheRest(t *testing.T) {
	r := newRig(t)
	r.kubectl(t, "create", "configmap", "settings", "--from-literal=declared=1", "--from-literal=extra=2")
	r.expect(t, apply.Adopted, r.manifest(t, configMapYAML("declared: '1'")))
	r.expect(t, apply.Updated, r.manifest(t, configMapYAML("other: '3'")))
	assert.JSONEq(t, `{"extra":"2","other":"3"}`, r.field(t, "configmap/settings", ".data"))
}

func TestAnotherToolsObjectIsTakenOnlyWhenAsked(t *testing.T) {
	r := newRig(t)
	flux := func() {
		_, err := sb.TryKubectl(t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, labels: {kustomize.toolkit.fluxcd.io/name: apps}}, data: {a: b, old: c}}",
			"apply", "--server-side", "--field-manager=kustomize-controller", "--namespace", r.namespace, "--filename=-")
		require.NoError(t, err)
	}
	m, adopt := r.manifest(t, configMapYAML("a: b")), func(o *apply.Options) { o.Adoption = apply.AdoptAll }
	flux()
	require.ErrorContains(t, r.expect(t, apply.Conflict, m).Err, "Flux manages it")

	for _, want := range []apply.Action{apply.Adopted, apply.Repaired} {
		assert.NotContains(t, r.expect(t, want, m, adopt).Live.Labels, "kustomize.toolkit.fluxcd.io/name")
		assert.JSONEq(t, `{"a":"b"}`, r.field(t, "configmap/settings", ".data"))
		r.expect(t, apply.Unchanged, m, adopt)
		flux()
	}
}

func TestSecondClaimantWritesNothingUntilTheFirstYieldsOrVanishes(t *testing.T) {
	r := newRig(t)
	first, second := r.livingTrack(t, "first"), r.manifest(t, configMapYAML("b: second"))
	obj := r.expect(t, apply.Created, r.manifest(t, configMapYAML("a: first")), func(o *apply.Options) { o.Owner = first }).Live
	require.ErrorContains(t, r.expect(t, apply.Conflict, second, func(o *apply.Options) { o.Adoption = apply.AdoptAll }).Err, first.String())
	assert.Equal(t, obj.ResourceVersion, read(t, obj).ResourceVersion)

	r.expect(t, apply.Adopted, second, func(o *apply.Options) {
		o.Yields = func(context.Context, shared.ObjectRef, shared.ObjectRef) bool { return true }
	})
	assert.JSONEq(t, `{"b":"second"}`, r.field(t, "configmap/settings", ".data"))
	assert.Equal(t, obj.UID, r.expect(t, apply.Adopted, second, func(o *apply.Options) { o.Owner = r.track("third") }).Live.UID)
}

func TestExactDataRemovesAddedKeys(t *testing.T) {
	r := newRig(t)
	m, exact := r.manifest(t, configMapYAML("a: b")), func(o *apply.Options) { o.ExactData = true }
	sb.Patch(t, r.expect(t, apply.Created, m, exact).Live.DeepCopy(), "{data: {added: c}, metadata: {labels: {team: shop}}}")
	r.expect(t, apply.Unchanged, m)
	assert.Contains(t, r.expect(t, apply.Repaired, m, exact).Live.Labels, "team")
	assert.JSONEq(t, `{"a":"b"}`, r.field(t, "configmap/settings", ".data"))
}

func TestStrategyNeverLeavesTheBodyAlone(t *testing.T) {
	r := newRig(t)
	r.kubectl(t, "create", "configmap", "settings", "--from-literal=a=live")
	m := r.manifest(t, configMapYAML("a: declared"))
	m.Strategy = apply.StrategyNever
	r.expect(t, apply.Adopted, m)
	r.expect(t, apply.Unchanged, m)
	assert.Equal(t, "live", r.field(t, "configmap/settings", ".data.a"))
}

func TestRecreateNeedsAnImmutableFieldAndAValidReplacement(t *testing.T) {
	r := newRig(t)
	recreating := func(kind, metadata, rest string) apply.Manifest {
		return r.manifest(t, "{apiVersion: v1, kind: "+kind+", metadata: {name: a, annotations: {tenure.dev/update-strategy: recreate}, "+metadata+"}, "+rest+"}")
	}
	secret := r.expect(t, apply.Created, recreating("Secret", "", "immutable: true, stringData: {k: a}")).Live
	r.expect(t, apply.Failed, recreating("Secret", "", "immutable: true, stringData: {'bad key': b}"))
	assert.True(t, survives(t, secret))
	assert.NotEqual(t, secret.UID, r.expect(t, apply.Recreated, recreating("Secret", "", "immutable: true, stringData: {k: b}")).Live.UID)

	const keep = "labels: {tenure.dev/keep: 'true'}"
	kept := r.expect(t, apply.Created, recreating("ConfigMap", keep, "immutable: true")).Live
	require.ErrorContains(t, r.expect(t, apply.Failed, recreating("ConfigMap", keep, "immutable: true, data: {a: b}")).Err, shared.KeepLabel)
	assert.True(t, survives(t, kept))

	claim := func(mode string) apply.Manifest {
		return recreating("PersistentVolumeClaim", "", "spec: {accessModes: ["+mode+"], resources: {requests: {storage: 1Gi}}}")
	}
	r.expect(t, apply.Created, claim("ReadWriteOnce"))
	assert.True(t, survives(t, r.expect(t, apply.NeedsApproval, claim("ReadWriteMany")).Live))
}

func TestIndexShowsATenantNothingThatItCannotRead(t *testing.T) {
	r := newRig(t)
	blind := r.account(t, "blind", sandbox.Rule("patch", "", "configmaps"))
	m := r.manifest(t, configMapYAML("a: b"))
	r.expect(t, apply.Created, m)

	refused := r.expect(t, apply.Failed, m, func(o *apply.Options) { o.Owner, o.Actor = r.track("tenants"), blind })
	assert.NotContains(t, refused.Err.Error(), r.track("shop").String())

	session := r.Applier.Begin(r.options(func(o *apply.Options) { o.Actor = blind }))
	proposal, stopped := session.Propose(t.Context(), deletion.Prune, deletion.Removal{Doomed: session.Mine(), Owned: 1})
	assert.Empty(t, proposal.Doomed)
	require.Len(t, stopped, 1)
	assert.NotContains(t, stopped[0].Object.Name+stopped[0].Message, "settings")
}

func TestOwnerFindsItsObjectsWithNoRecordOfThem(t *testing.T) {
	r := newRig(t)
	made := r.expect(t, apply.Created, r.manifest(t, "{apiVersion: v1, kind: LimitRange, metadata: {name: a}}")).Live

	restarted := startRig(t, r.namespace)
	session := restarted.Applier.Begin(restarted.options())
	sandbox.Until(t, "every kind is searched", func() error { return restarted.Owned.Discover(t.Context(), restarted.Limiter, time.Now()) })
	require.Len(t, session.Mine(), 1)
	assert.Equal(t, made.UID, session.Mine()[0].UID)

	session.Remove(t.Context(), deletion.Prune, session.Mine()...)
	assert.Empty(t, session.Mine(), "even before the watch has caught up")
}
