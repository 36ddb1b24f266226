// Package health judges an owner's objects by kstatus, and reads as few bodies as it can to do so.
package health

import (
	"context"
	"maps"
	"slices"
	"strings"

	kstatus "github.com/fluxcd/cli-utils/pkg/kstatus/status"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/fanout"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/objects"
)

const (
	// A kind is listed when at least one in listShare of the owner's objects of it must be read.
	listShare = 4
	// pageSize is small because these lists hold whole objects.
	pageSize = 100
)

// Verdict is the health of one object.
type Verdict struct {
	Status  kstatus.Status
	Message string
}

// Healthy reports whether the object is as its spec asks.
func (v Verdict) Healthy() bool { return v.Status == kstatus.CurrentStatus }

// Monitor remembers the verdicts on one owner's objects for as long as they do not change. The zero value is
// ready to use.
type Monitor struct {
	known map[types.UID]judged
}

type judged struct {
	Verdict

	version string
}

// Retry forgets the objects that could not be read.
func (m *Monitor) Retry() {
	maps.DeleteFunc(m.known, func(_ types.UID, j judged) bool { return j.Status == kstatus.UnknownStatus })
}

// Check returns a verdict for each of the owner's objects, in order. reader must act as the owner's account.
func (m *Monitor) Check(ctx context.Context, reader client.Reader, limiter *fanout.Limiter, served *kinds.Snapshot, owned []*objects.Metadata) []Verdict {
	verdicts := make([]Verdict, len(owned))
	read, unread := map[schema.GroupVersionKind][]int{}, map[schema.GroupVersionKind][]int{}
	for i, obj := range owned {
		var plain bool
		if verdicts[i], plain = withoutBody(obj, served); plain {
			continue
		}
		gvk := obj.GroupVersionKind()
		read[gvk] = append(read[gvk], i)
		if known := m.known[obj.UID]; known.version == obj.ResourceVersion {
			verdicts[i] = known.Verdict
		} else {
			unread[gvk] = append(unread[gvk], i)
		}
	}
	if len(unread) == 0 {
		return verdicts
	}

	stale := slices.Collect(maps.Keys(unread))
	_ = limiter.Each(ctx, len(stale), func(i int) {
		if indexes := unread[stale[i]]; len(indexes)*listShare >= len(read[stale[i]]) {
			list(ctx, reader, owned, indexes, verdicts)
		}
	})
	missed := slices.DeleteFunc(slices.Concat(slices.Collect(maps.Values(unread))...), func(i int) bool { return verdicts[i].Status != "" })
	_ = limiter.Each(ctx, len(missed), func(i int) { verdicts[missed[i]] = judge(objects.Get(ctx, reader, owned[missed[i]])) })

	m.known = map[types.UID]judged{}
	for _, indexes := range read {
		for _, i := range indexes {
			if ctx.Err() == nil {
				m.known[owned[i].UID] = judged{verdicts[i], owned[i].ResourceVersion}
			}
		}
	}
	return verdicts
}

// withoutBody judges the objects whose metadata says all that there is to say.
func withoutBody(obj *objects.Metadata, served *kinds.Snapshot) (Verdict, bool) {
	gvk := obj.GroupVersionKind()
	kind, _ := served.Lookup(gvk)
	switch {
	case obj.DeletionTimestamp != nil:
		return Verdict{kstatus.TerminatingStatus, "It is being deleted."}, true
	case !kind.HasStatus, gvk == kinds.Namespace, gvk == kinds.CRD && established(obj.Name, served):
		return Verdict{Status: kstatus.CurrentStatus}, true
	}
	return Verdict{}, false
}

// established spares the reading of CRDs, which are the largest objects that there are.
func established(crd string, served *kinds.Snapshot) bool {
	plural, group, _ := strings.Cut(crd, ".")
	return slices.ContainsFunc(served.All, func(kind kinds.Kind) bool { return kind.Group == group && kind.Plural == plural })
}

// list judges objects of one kind. Those that it misses, as when the account may not list, are left to a get.
func list(ctx context.Context, reader client.Reader, owned []*objects.Metadata, indexes []int, verdicts []Verdict) {
	first := owned[indexes[0]]
	namespace, wanted := first.Namespace, make(map[types.UID]int, len(indexes))
	for _, i := range indexes {
		if wanted[owned[i].UID] = i; owned[i].Namespace != namespace {
			namespace = ""
		}
	}
	for obj, err := range objects.List(ctx, reader, first.GroupVersionKind(), client.InNamespace(namespace),
		client.MatchingLabels{shared.OwnerLabel: first.Labels[shared.OwnerLabel]}, client.Limit(pageSize)) {
		if err != nil {
			return
		}
		if i, found := wanted[obj.GetUID()]; found {
			verdicts[i] = judge(obj, nil)
		}
	}
}

func judge(obj *unstructured.Unstructured, err error) Verdict {
	var result *kstatus.Result
	if err == nil {
		result, err = kstatus.Compute(obj)
	}
	switch {
	case apierrors.IsNotFound(err):
		return Verdict{kstatus.NotFoundStatus, "It does not exist."}
	case err != nil:
		return Verdict{kstatus.UnknownStatus, err.Error()}
	}
	return Verdict{result.Status, result.Message}
}
