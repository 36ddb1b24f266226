package expiry

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/objects"
)

var noon = time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)

const lastWeek = "2026-12-26T13:00:00Z (ttl 1h, uid a)"

func object(uid types.UID, ttl, record string) *metav1.ObjectMeta {
	return &metav1.ObjectMeta{
		UID:               uid,
		CreationTimestamp: metav1.NewTime(noon.AddDate(0, -1, 0)),
		Labels:            map[string]string{shared.TTLLabel: ttl},
		Annotations:       map[string]string{shared.ExpiryAnnotation: record},
	}
}

func TestARecordCountsOnlyForItsOwnObjectAndValue(t *testing.T) {
	for name, test := range map[string]struct {
		object *metav1.ObjectMeta
		want   string
	}{
		"its own":        {object("a", "1h", lastWeek), lastWeek},
		"none":           {object("a", "1h", ""), "2027-01-02T13:00:00Z (ttl 1h, uid a)"},
		"another object": {object("b", "1h", lastWeek), "2027-01-02T13:00:00Z (ttl 1h, uid b)"},
		"another value":  {object("a", "2h", lastWeek), "2027-01-02T14:00:00Z (ttl 2h, uid a)"},
		"a bare time":    {object("a", "1h", "2020-01-01T00:00:00Z"), "2027-01-02T13:00:00Z (ttl 1h, uid a)"},
		"a garbled time": {object("a", "1h", "soon (ttl 1h, uid a)"), "2027-01-02T13:00:00Z (ttl 1h, uid a)"},
	} {
		expiry, labelled := Of(test.object, noon)
		require.True(t, labelled)
		assert.Equal(t, test.want, expiry.Record, name)
		assert.Equal(t, test.want[:20], expiry.At.Format(time.RFC3339), name)
	}
}

func TestNoRecordOverridesABadOrAFixedTTL(t *testing.T) {
	bad, _ := Of(object("a", "6M", "2020-01-01T00:00:00Z (ttl 6M, uid a)"), noon)
	assert.Zero(t, bad.At)
	assert.Contains(t, bad.Record, "never: a capital M could mean")

	fixed, _ := Of(object("a", "2027-02-01", "2020-01-01T00:00:00Z (ttl 2027-02-01, uid a)"), noon)
	assert.Equal(t, Expiry{At: time.Date(2027, 2, 1, 0, 0, 0, 0, time.UTC)}, fixed)
}

func TestAChildThatIsBornExpiredIsLeftAlone(t *testing.T) {
	pod := object("a", "2020-01-01", "")
	require.NoError(t, Begin(pod, noon).Err)
	pod.OwnerReferences = []metav1.OwnerReference{{Controller: new(true)}}
	assert.ErrorContains(t, Begin(pod, noon).Err, "would only make it again")
}

func TestALabelThatComesBackDoesNotReviveItsOldRecord(t *testing.T) {
	obj := object("a", "1h", lastWeek)
	countdown := Start(obj, noon)
	for _, now := range []time.Time{noon, noon.Add(time.Minute)} { // The first write failed.
		expiry, write := countdown.Read(obj, now)
		assert.True(t, write)
		assert.Equal(t, noon.Add(time.Hour), expiry.At)
	}
}

func TestACountdownStopsFightingOverItsRecordAndStillEnds(t *testing.T) {
	overwritten := object("b", "1h", lastWeek)
	countdown, writes := Resume(overwritten), 0
	for minute := range 100 {
		now := noon.Add(time.Duration(max(minute-5, 0)) * time.Minute)
		expiry, write := countdown.Read(overwritten, now)
		require.Equal(t, noon.Add(time.Hour), expiry.At)
		if write {
			writes++
			countdown.Stored(expiry, now)
		}
	}
	assert.Equal(t, 2, writes)
}

func TestRemovingTheRecordRenewsTheTTLEveryTime(t *testing.T) {
	bare := object("a", "1h", "")
	countdown := Resume(bare)
	for minute := range 5 {
		now := noon.Add(time.Duration(minute) * time.Minute)
		expiry, write := countdown.Read(bare, now)
		require.True(t, write)
		assert.Equal(t, now.Add(time.Hour), expiry.At)
		countdown.Stored(expiry, now)
	}
}

func TestKindsThatAdmissionCannotSeeOrThatCopyLabelsHaveNoTTL(t *testing.T) {
	var groups []*metav1.APIGroup
	var lists []*metav1.APIResourceList
	var services []*objects.Metadata
	for group, kind := range map[string]string{
		"apps": "Deployment", "admissionregistration.k8s.io": "ValidatingAdmissionPolicyBinding", "aggregated.example.com": "Flunder",
		"discovery.k8s.io": "EndpointSlice",
	} {
		groups = append(groups, &metav1.APIGroup{Name: group, Versions: []metav1.GroupVersionForDiscovery{{GroupVersion: group + "/v1", Version: "v1"}}})
		lists = append(lists, &metav1.APIResourceList{GroupVersion: group + "/v1",
			APIResources: []metav1.APIResource{{Name: "things", Kind: kind, Verbs: []string{"list", "watch", "patch", "delete"}}}})
		service := objects.Named(kinds.APIService, "", "v1."+group)
		if kind != "Flunder" {
			service.Labels = map[string]string{localLabel: "onstart"}
		}
		services = append(services, service)
	}
	eligible := Kinds(kinds.NewSnapshot(groups, lists, nil), services)
	require.Len(t, eligible, 1)
	assert.Equal(t, "Deployment", eligible[0].Kind)
}
