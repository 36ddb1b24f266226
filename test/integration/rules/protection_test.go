package rules

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/apply"
	"github.com/tenure-operator/tenure/internal/deletion"
)

func TestKeepMarkReachesAnObjectThatIsNeverUpdated(t *testing.T) {
	for _, mark := range []string{"labels: {tenure.dev/keep: 'true'}", "annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}"} {
		t.Run(mark, func(t *testing.T) {
			r := newRig(t)
			track := r.create(t, trackYAML("shop", ""))
			referring := func(o *apply.Options) {
				o.OwnerReference = &metav1.OwnerReference{APIVersion: track.APIVersion, Kind: track.Kind, Name: track.Name, UID: track.UID}
			}
			r.expect(t, apply.Created, r.manifest(t, configMapYAML("a: live")), referring)
			m := r.manifest(t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, "+mark+"}, data: {a: declared}}")
			m.Strategy = apply.StrategyNever

			kept := r.expect(t, apply.Updated, m, referring).Live
			r.expect(t, apply.Unchanged, m, referring)

			session := r.Applier.Begin(r.options(referring))
			assert.Empty(t, kept.OwnerReferences)
			assert.False(t, session.Misreferenced(kept), "the reference would be put back, and taken away again")
			require.Equal(t, deletion.ReasonKept, session.Remove(t.Context(), deletion.Prune, kept)[0].Reason)
			assert.Equal(t, "live", r.field(t, "configmap/settings", ".data.a"))
		})
	}
}

func TestExportedReferenceToATrackNeverReachesTheGarbageCollector(t *testing.T) {
	r := newRig(t)
	obj := r.configMap(t, "settings", "")
	exported := r.manifest(t, `{apiVersion: v1, kind: ConfigMap, metadata: {name: settings,
		ownerReferences: [{apiVersion: gittrack.tenure.dev/v1alpha1, kind: GitTrack, name: gone, uid: "1"}]}}`)
	recording := sb.Record(t)

	r.expect(t, apply.Adopted, exported)
	r.expect(t, apply.Unchanged, exported)

	assert.Empty(t, exported.Body().GetOwnerReferences())
	assert.Empty(t, recording.All(t).In(r.namespace).Named("settings").Verb("delete"))
	assert.True(t, survives(t, obj))
}

func TestStatefulSetThatTakesItsClaimsAlongNeedsApproval(t *testing.T) {
	r := newRig(t)
	set := func(whenDeleted, service string) apply.Manifest {
		return r.manifest(t, fmt.Sprintf(`{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db, annotations: {tenure.dev/update-strategy: recreate}},
			spec: {replicas: 0, serviceName: %s, persistentVolumeClaimRetentionPolicy: {whenDeleted: %s}, selector: {matchLabels: {app: db}},
			template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: example.com/db}]}}}}`, service, whenDeleted))
	}
	r.expect(t, apply.Created, set("Retain", "a"))
	r.expect(t, apply.Recreated, set("Delete", "b"))
	assert.True(t, survives(t, r.expect(t, apply.NeedsApproval, set("Delete", "c")).Live))

	session := r.Applier.Begin(r.options())
	proposal, _ := session.Propose(t.Context(), deletion.Prune, deletion.Removal{Doomed: session.Mine(), Owned: 9})
	assert.Contains(t, proposal.Reason, "volume claims")
}

func TestKeptSecretSaysWhyItIsNotRecreated(t *testing.T) {
	r := newRig(t)
	secret := func(value string) apply.Manifest {
		return r.manifest(t, `{apiVersion: v1, kind: Secret, immutable: true, stringData: {k: `+value+`},
			metadata: {name: a, labels: {tenure.dev/keep: 'true'}, annotations: {tenure.dev/update-strategy: recreate}}}`)
	}
	r.expect(t, apply.Created, secret("a"))
	require.ErrorContains(t, r.expect(t, apply.Failed, secret("b")).Err, shared.KeepLabel)
}

func TestOrphanedObjectsGetNoReferenceFromAPassThatHasNotHeardOfTheDeletion(t *testing.T) {
	r := newRig(t)
	track := r.create(t, trackYAML("shop", ""))
	referring := func(o *apply.Options) {
		o.OwnerReference = &metav1.OwnerReference{APIVersion: track.APIVersion, Kind: track.Kind, Name: track.Name, UID: track.UID}
	}
	m := r.manifest(t, configMapYAML("a: b"))
	obj := r.expect(t, apply.Created, m, referring).Live
	// This is what the garbage collector does, without the wait for it to learn of the kind.
	sb.Patch(t, obj.DeepCopy(), "metadata: {ownerReferences: null}")
	r.kubectl(t, "delete", "gittrack/shop", "--cascade=orphan", "--wait=false")
	r.catchUp(t, m)

	session := r.Applier.Begin(r.options(referring))
	assert.Len(t, session.SetReferences(t.Context(), session.Mine()), 1)
	r.expect(t, apply.Failed, m, referring)
	assert.Empty(t, read(t, obj).OwnerReferences)
}
