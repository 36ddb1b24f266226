package status_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	kstatus "github.com/fluxcd/cli-utils/pkg/kstatus/status"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	cleanup "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/status"
)

func verdict(t *testing.T, obj shared.Resource) kstatus.Status {
	t.Helper()
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj)
	require.NoError(t, err)
	result, err := kstatus.Compute(&unstructured.Unstructured{Object: fields})
	require.NoError(t, err)
	return result.Status
}

func TestKstatusReadsEveryOutcome(t *testing.T) {
	obj := &cleanup.CleanupPolicy{}
	obj.Generation = 1
	status.Fail(obj, errors.New("connection refused"))
	assert.Equal(t, kstatus.InProgressStatus, verdict(t, obj))
	status.Fail(obj, fmt.Errorf("wrapped: %w", status.Stalled("Broken", "fix it")))
	assert.Equal(t, kstatus.FailedStatus, verdict(t, obj))
	status.Fail(obj, status.Waiting("Waiting", "for a host"))
	assert.Equal(t, kstatus.InProgressStatus, verdict(t, obj))
	status.Succeed(obj, "Done", "")
	assert.Equal(t, kstatus.CurrentStatus, verdict(t, obj))
	assert.Len(t, obj.Status.Conditions, 1)
	obj.Generation++
	assert.Equal(t, kstatus.InProgressStatus, verdict(t, obj))
}

func TestSameOutcomeLeavesTheStatusAsItIs(t *testing.T) {
	obj := &cleanup.CleanupPolicy{}
	status.Fail(obj, status.Stalled("Broken", "fix it"))
	obj.Status.Conditions[0].LastTransitionTime.Time = obj.Status.Conditions[0].LastTransitionTime.AddDate(0, 0, -1)
	before := obj.DeepCopy()
	status.Fail(obj, status.Stalled("Broken", "fix it"))
	assert.Equal(t, before, obj)
}

func TestMissingRightsHaveTheirOwnReason(t *testing.T) {
	outlook, reason := status.Classify(fmt.Errorf("listing: %w", apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("no"))))
	assert.Equal(t, status.Transient, outlook)
	assert.Equal(t, shared.ReasonForbidden, reason)
}

func TestMessagesAreCutBetweenCharacters(t *testing.T) {
	for _, message := range []string{strings.Repeat("é", 2000), "a" + strings.Repeat("€", 2000), "bad \xff byte"} {
		bounded := status.Bound(message)
		assert.LessOrEqual(t, len(bounded), shared.MaxMessage)
		assert.True(t, utf8.ValidString(bounded))
	}
}

func TestSampleIsBoundedAndIndependentOfOrder(t *testing.T) {
	findings := make([]shared.Finding, 50)
	for i := range findings {
		findings[i].Object.Name = fmt.Sprintf("%02d", i)
	}
	want := slices.Clone(findings[:shared.MaxSample])
	slices.Reverse(findings)
	assert.Equal(t, want, status.Sample(findings))
}
