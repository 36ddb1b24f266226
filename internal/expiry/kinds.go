package expiry

import (
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/objects"
)

// localLabel is on the APIServices that kube-apiserver makes for what it serves itself, custom resources included.
const localLabel = "kube-aggregator.kubernetes.io/automanaged"

// Kinds returns the kinds on which a TTL counts, given the cluster's APIServices.
//
// An admission policy checks who sets a TTL, so the kinds that it cannot see are left out: admission policies
// themselves, and all that an aggregated API server serves. So are Events, which expire by themselves, and
// Endpoints and EndpointSlices, whose labels are only a copy of their Service's, which the gate may spare.
func Kinds(served *kinds.Snapshot, apiServices []*objects.Metadata) []kinds.Kind {
	local := sets.New[string]()
	for _, service := range apiServices {
		if service.Labels[localLabel] != "" {
			local.Insert(service.Name)
		}
	}
	return slices.DeleteFunc(PossibleKinds(served), func(kind kinds.Kind) bool { return !local.Has(kind.Version + "." + kind.Group) })
}

// PossibleKinds is Kinds for a cluster with no aggregated API server.
func PossibleKinds(served *kinds.Snapshot) []kinds.Kind {
	return slices.DeleteFunc(served.Stored(), func(kind kinds.Kind) bool {
		return !kind.Supports("watch", "patch") ||
			kind.Group == admissionv1.GroupName && strings.Contains(kind.Kind, "AdmissionPolicy") ||
			kind.Group == "" && (kind.Kind == "Event" || kind.Kind == "Endpoints") ||
			kind.Group == "discovery.k8s.io" && kind.Kind == "EndpointSlice"
	})
}
