package status

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tenure-operator/tenure/apis/shared"
)

// Set writes one condition. Its transition time moves only when its truth does.
func Set(obj shared.Resource, conditionType string, truth metav1.ConditionStatus, reason, message string) {
	meta.SetStatusCondition(&obj.SharedStatus().Conditions, metav1.Condition{
		Type:               conditionType,
		Status:             truth,
		ObservedGeneration: obj.GetGeneration(),
		Reason:             reason,
		Message:            Bound(message),
	})
}

// Succeed records that obj's spec is carried out.
func Succeed(obj shared.Resource, reason, message string) {
	Set(obj, shared.ConditionReady, metav1.ConditionTrue, reason, message)
	conclude(obj, shared.ConditionReconciling, shared.ConditionStalled)
}

// Fail records why obj's spec is not carried out.
func Fail(obj shared.Resource, err error) {
	outlook, reason := Classify(err)
	present, absent := shared.ConditionReconciling, shared.ConditionStalled
	if outlook == Incurable {
		present, absent = absent, present
	}
	Set(obj, shared.ConditionReady, metav1.ConditionFalse, reason, err.Error())
	Set(obj, present, metav1.ConditionTrue, reason, err.Error())
	conclude(obj, absent)
}

func conclude(obj shared.Resource, absent ...string) {
	status := obj.SharedStatus()
	status.ObservedGeneration = obj.GetGeneration()
	for _, conditionType := range absent {
		meta.RemoveStatusCondition(&status.Conditions, conditionType)
	}
}
