package deletion_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/objects"
)

func configMaps(from, to int) []*objects.Metadata {
	all := make([]*objects.Metadata, to-from)
	for i := range all {
		all[i] = objects.Named(kinds.ConfigMap, "shop", strconv.Itoa(from+i))
		all[i].UID = types.UID(all[i].Name)
	}
	return all
}

func proposal(scope deletion.Scope, from, to int) deletion.Proposal {
	return deletion.Proposal{Doomed: configMaps(from, to), Reason: "it is large", Scope: scope}
}

func TestApprovalOfASetCoversExactlyThatSet(t *testing.T) {
	owner := &metav1.ObjectMeta{UID: "owner", Generation: 1}
	hold := proposal(deletion.ExactSet, 0, 30).Hold(owner, nil)
	assert.EqualValues(t, 30, hold.Count)
	assert.Len(t, hold.Sample, shared.MaxSample)

	assert.Same(t, hold, proposal(deletion.ExactSet, 0, 30).Hold(owner, hold))
	assert.False(t, proposal(deletion.ExactSet, 1, 31).Covered(owner, hold))
	assert.False(t, proposal(deletion.ExactSet, 0, 29).Covered(owner, hold))
	assert.False(t, proposal(deletion.ExactSet, 0, 30).Covered(&metav1.ObjectMeta{UID: "restored"}, hold))
}

func TestApprovalOfACountCoversNoMoreAndOnlyThatSpec(t *testing.T) {
	owner := &metav1.ObjectMeta{UID: "owner", Generation: 1}
	hold := proposal(deletion.UpToCount, 0, 30).Hold(owner, nil)

	assert.True(t, proposal(deletion.UpToCount, 10, 35).Covered(owner, hold))
	assert.False(t, proposal(deletion.UpToCount, 0, 31).Covered(owner, hold))
	owner.Generation++
	assert.False(t, proposal(deletion.UpToCount, 0, 30).Covered(owner, hold))
}

func TestDigestNeverRecurs(t *testing.T) {
	same := proposal(deletion.ExactSet, 0, 3)
	owner := &metav1.ObjectMeta{UID: "owner"}
	first := same.Hold(owner, nil)
	owner.Annotations = map[string]string{shared.ApproveAnnotation: first.Digest}
	require.True(t, deletion.Approved(owner, first))

	assert.False(t, deletion.Approved(owner, same.Hold(owner, nil)), "an approval left over from a hold that went away")
	owner.Annotations[shared.UsedApprovalAnnotation] = first.Digest
	assert.False(t, deletion.Approved(owner, same.Hold(owner, first)), "an approval that was used just before a crash")
}

func TestWhichRemovalsAreHeld(t *testing.T) {
	run := (&deletion.Gate{}).Open(deletion.Order{Cause: deletion.Prune})
	one := func(gvk schema.GroupVersionKind) []*objects.Metadata {
		return []*objects.Metadata{objects.Named(gvk, "", "x")}
	}
	everything := run.Propose(t.Context(), deletion.Removal{Doomed: configMaps(0, 3), Owned: 3}).Hold(&metav1.ObjectMeta{}, nil)

	for name, c := range map[string]struct {
		removal deletion.Removal
		reason  string
	}{
		"nothing":                {deletion.Removal{}, ""},
		"the only object":        {deletion.Removal{Doomed: configMaps(0, 1), Owned: 1}, "everything"},
		"four of five":           {deletion.Removal{Doomed: configMaps(0, 4), Owned: 5}, ""},
		"half":                   {deletion.Removal{Doomed: configMaps(0, 5), Owned: 10}, ""},
		"five of nine":           {deletion.Removal{Doomed: configMaps(0, 5), Owned: 9}, "more than half"},
		"all, within the limit":  {deletion.Removal{Doomed: configMaps(0, 5), Owned: 5, MaxDeletions: new(intstr.FromString("100%"))}, ""},
		"over a count":           {deletion.Removal{Doomed: configMaps(0, 1), Owned: 99, MaxDeletions: new(intstr.FromInt32(0))}, "maxDeletions"},
		"over a percentage":      {deletion.Removal{Doomed: configMaps(0, 2), Owned: 19, MaxDeletions: new(intstr.FromString("10%"))}, "maxDeletions"},
		"an unreadable limit":    {deletion.Removal{Doomed: configMaps(0, 1), Owned: 99, MaxDeletions: new(intstr.FromString("many"))}, "maxDeletions"},
		"data, within the limit": {deletion.Removal{Doomed: one(kinds.Namespace), Owned: 99, MaxDeletions: new(intstr.FromInt32(9))}, "holds data"},
		"a distribution": {deletion.Removal{
			Doomed: one(schema.GroupVersionKind{Group: "installer.tenure.dev", Kind: "Distribution"}), Owned: 99,
		}, "all that it manages"},
		"held, and diluted by new objects": {deletion.Removal{Doomed: configMaps(0, 3), Owned: 50, Standing: everything}, "everything"},
		"everything, with a part in doubt": {deletion.Removal{Doomed: configMaps(0, 2), Undecided: 18, Owned: 20}, "everything"},
		"held, and mostly restored":        {deletion.Removal{Doomed: configMaps(0, 1), Owned: 3, Standing: everything}, ""},
	} {
		reason := run.Propose(t.Context(), c.removal).Reason
		assert.Contains(t, reason, c.reason, name)
		assert.Equal(t, c.reason == "", reason == "", name)
	}
}

func TestSampleNeverHidesWhatHoldsData(t *testing.T) {
	large := proposal(deletion.ExactSet, 0, 30)
	large.Doomed = append(large.Doomed, objects.Named(kinds.Namespace, "", "shop"))
	assert.Equal(t, "Namespace/shop", large.Hold(&metav1.ObjectMeta{}, nil).Sample[0].String())
}
