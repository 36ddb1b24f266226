package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/tenure-operator/tenure/internal/kinds"
)

// ErrKindNotServed is in the Err of a manifest whose kind the cluster does not have.
var ErrKindNotServed = errors.New("the cluster does not serve this kind")

// stage orders manifests so that what an object refers to is there before it.
type stage int

const (
	stageDefinitions stage = iota
	stageClasses
	stageConfiguration
	stageWorkloads
	// stageNewKinds waits until the API server has taken up their CRDs, which can take seconds.
	stageNewKinds
	// stageInterceptors is last, because they can refuse every request until their servers run.
	stageInterceptors
	stageCount
)

func (a arrivals) stageOf(kind schema.GroupKind) stage {
	switch kind.String() {
	case "Namespace", "CustomResourceDefinition.apiextensions.k8s.io":
		return stageDefinitions
	case "ServiceAccount", "LimitRange", "ResourceQuota", "Role.rbac.authorization.k8s.io", "ClusterRole.rbac.authorization.k8s.io",
		"PriorityClass.scheduling.k8s.io", "StorageClass.storage.k8s.io", "RuntimeClass.node.k8s.io", "IngressClass.networking.k8s.io":
		return stageClasses
	case "ConfigMap", "Secret", "Service", "RoleBinding.rbac.authorization.k8s.io", "ClusterRoleBinding.rbac.authorization.k8s.io":
		return stageConfiguration
	case "APIService.apiregistration.k8s.io":
		return stageInterceptors
	}
	switch {
	case kind.Group == "admissionregistration.k8s.io":
		return stageInterceptors
	case a.groups.Has(kind.Group):
		return stageNewKinds
	}
	return stageWorkloads
}

// GoesLast reports whether objects of a kind are applied after all others, for callers that split an Apply.
func GoesLast(kind schema.GroupKind) bool { return arrivals{}.stageOf(kind) == stageInterceptors }

// Apply applies manifests, stage by stage and in parallel within a stage, and returns a result for each, in
// order. One that fails stops no other. When ctx ends, no more start, and the rest have failed.
func (s *Session) Apply(ctx context.Context, manifests ...Manifest) []Result {
	arriving := arrivals{namespaces: sets.New[string](), groups: sets.New[string]()}
	results := make([]Result, len(manifests))
	for at := range stageCount {
		indexes := arriving.due(manifests, at)
		targets := s.resolve(ctx, manifests, indexes, arriving)
		_ = s.Gate.Limiter.Each(ctx, len(indexes), func(i int) {
			m := manifests[indexes[i]]
			results[indexes[i]] = s.applyTo(ctx, &m, targets[m.GVK], arriving)
		})
		for gvk, to := range targets {
			if to.unwatched {
				_ = s.Owned.Ensure(ctx, gvk.GroupKind()) // The objects are applied, and the next pass reports this.
			}
		}
		if at == stageDefinitions {
			for _, i := range indexes {
				arriving.add(&manifests[i], results[i])
			}
		}
	}
	for i := range results {
		if results[i].Action == "" {
			results[i] = failure(context.Cause(ctx))
		}
	}
	return results
}

// arrivals are the namespaces and the API groups that this very call makes.
type arrivals struct {
	namespaces, groups sets.Set[string]
}

// due returns the indexes of the manifests that belong to a stage.
func (a arrivals) due(manifests []Manifest, at stage) (indexes []int) {
	for i := range manifests {
		if a.stageOf(manifests[i].GVK.GroupKind()) == at {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func (a arrivals) add(m *Manifest, result Result) {
	switch {
	case !result.Wrote():
	case m.GVK == kinds.Namespace:
		a.namespaces.Insert(m.Name)
	default:
		_, group, _ := strings.Cut(m.Name, ".")
		a.groups.Insert(group)
	}
}

// target is a kind that is ready to be applied, or the reason that it is not.
type target struct {
	kinds.Kind

	// unwatched marks a kind whose CRD has just been applied. If a watch is the first request for it, the API
	// server has the client wait a whole second, so the applies go first.
	unwatched bool
	err       error
}

func (s *Session) resolve(ctx context.Context, manifests []Manifest, indexes []int, arriving arrivals) map[schema.GroupVersionKind]target {
	wanted := sets.New[schema.GroupVersionKind]()
	for _, i := range indexes {
		wanted.Insert(manifests[i].GVK)
	}
	served, err := s.Gate.Catalog.Snapshot(ctx)
	var awaited []schema.GroupVersionKind
	for gvk := range wanted {
		if err == nil && !s.options.DryRun && arriving.groups.Has(gvk.Group) {
			awaited = append(awaited, gvk)
		}
	}
	if len(awaited) > 0 {
		served, err = s.Gate.Catalog.Await(ctx, awaited)
	}

	gvks := wanted.UnsortedList()
	resolved := make([]target, len(gvks))
	interrupted := s.Gate.Limiter.Each(ctx, len(gvks), func(i int) {
		if resolved[i].err = err; err == nil {
			resolved[i] = s.prepare(ctx, served, gvks[i], slices.Contains(awaited, gvks[i]))
		}
	})
	targets := make(map[schema.GroupVersionKind]target, len(gvks))
	for i, gvk := range gvks {
		if targets[gvk] = resolved[i]; interrupted != nil {
			targets[gvk] = target{err: interrupted}
		}
	}
	return targets
}

func (s *Session) prepare(ctx context.Context, served *kinds.Snapshot, gvk schema.GroupVersionKind, arriving bool) target {
	kind, found := served.Lookup(gvk)
	switch {
	case !found:
		return target{err: fmt.Errorf("%w (%s in %s): check its spelling and version, or install its CRD", ErrKindNotServed, gvk.Kind, gvk.GroupVersion())}
	case !kind.Supports("patch", "list", "watch"):
		return target{err: fmt.Errorf("objects of kind %s are not stored, so they cannot be kept in sync", gvk.Kind)}
	case arriving:
		return target{Kind: kind, unwatched: true}
	}
	return target{Kind: kind, err: s.Owned.Ensure(ctx, gvk.GroupKind())}
}

func (s *Session) applyTo(ctx context.Context, m *Manifest, to target, arriving arrivals) Result {
	if to.err != nil {
		if s.options.DryRun && errors.Is(to.err, ErrKindNotServed) && arriving.groups.Has(m.GVK.Group) {
			return Result{Action: Created}
		}
		return failure(to.err)
	}
	if !to.Namespaced {
		m.Namespace = ""
	}
	switch only := s.options.OnlyNamespace; {
	case to.Namespaced && m.Namespace == "":
		return failure(errors.New("it names no namespace"))
	case only != "" && !to.Namespaced:
		return failure(fmt.Errorf("it is cluster-scoped, and a %s reaches only its own namespace", s.options.Owner.Kind))
	case only != "" && m.Namespace != only:
		return failure(fmt.Errorf("it is in namespace %s, and a %s reaches only its own", m.Namespace, s.options.Owner.Kind))
	}

	result := s.sync(ctx, m)
	if s.options.DryRun && apierrors.IsNotFound(result.Err) && arriving.namespaces.Has(m.Namespace) {
		return Result{Action: Created}
	}
	result.Err = redact(m, result.Err)
	return result
}
