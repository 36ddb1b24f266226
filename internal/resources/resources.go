// Package resources treats Tenure's kinds alike, for the metrics and the plugin, which look across all groups.
package resources

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	cleanupv1 "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
)

// AddToScheme registers the kinds of all groups.
func AddToScheme(scheme *runtime.Scheme) error {
	return errors.Join(cleanupv1.AddToScheme(scheme), gittrackv1.AddToScheme(scheme), installer.AddToScheme(scheme))
}

// Kind is one of Tenure's kinds that does work, and so has a status.
type Kind struct {
	schema.GroupVersionKind

	Namespaced bool
	New        func() shared.Resource
	newList    func() client.ObjectList
}

// The kinds that do work.
var (
	GitTrack             = kindOf[gittrackv1.GitTrack, gittrackv1.GitTrackList](gittrackv1.GroupVersion, true)
	ClusterGitTrack      = kindOf[gittrackv1.ClusterGitTrack, gittrackv1.ClusterGitTrackList](gittrackv1.GroupVersion, false)
	CleanupPolicy        = kindOf[cleanupv1.CleanupPolicy, cleanupv1.CleanupPolicyList](cleanupv1.GroupVersion, true)
	ClusterCleanupPolicy = kindOf[cleanupv1.ClusterCleanupPolicy, cleanupv1.ClusterCleanupPolicyList](cleanupv1.GroupVersion, false)
	Distribution         = kindOf[installer.Distribution, installer.DistributionList](installer.GroupVersion, true)
	AgentAction          = kindOf[installer.AgentAction, installer.AgentActionList](installer.GroupVersion, true)
	InstallerConfig      = kindOf[installer.K8sInstallerConfig, installer.K8sInstallerConfigList](installer.GroupVersion, true)
)

// Groups of kinds.
var (
	// All lists every Kind.
	All = []Kind{GitTrack, ClusterGitTrack, CleanupPolicy, ClusterCleanupPolicy, Distribution, AgentAction, InstallerConfig}
	// Holding lists the kinds that can be held, suspended and planned.
	Holding = []Kind{GitTrack, ClusterGitTrack, CleanupPolicy, ClusterCleanupPolicy, Distribution}
	// Owning lists the kinds that own objects.
	Owning = []Kind{GitTrack, ClusterGitTrack, Distribution, AgentAction, InstallerConfig}
)

func kindOf[T, L any, P interface {
	*T
	shared.Resource
}, PL interface {
	*L
	client.ObjectList
}](version schema.GroupVersion, namespaced bool) Kind {
	return Kind{
		GroupVersionKind: version.WithKind(reflect.TypeFor[T]().Name()),
		Namespaced:       namespaced,
		New:              func() shared.Resource { return P(new(T)) },
		newList:          func() client.ObjectList { return PL(new(L)) },
	}
}

// Find returns the one of among that has this group and kind.
func Find(among []Kind, kind schema.GroupKind) (Kind, bool) {
	at := slices.IndexFunc(among, func(k Kind) bool { return k.GroupKind() == kind })
	if at < 0 {
		return Kind{}, false
	}
	return among[at], true
}

// List returns the resources of the kind.
func (k Kind) List(ctx context.Context, reader client.Reader, options ...client.ListOption) ([]shared.Resource, error) {
	list := k.newList()
	if err := reader.List(ctx, list, options...); err != nil {
		return nil, err
	}
	var all []shared.Resource
	err := meta.EachListItem(list, func(item runtime.Object) error {
		all = append(all, item.(shared.Resource)) //nolint:forcetypeassert // kindOf pairs each kind with its list.
		return nil
	})
	return all, err
}

// KindOf returns a resource's kind, which a decoded object does not carry.
func KindOf(resource shared.Resource) Kind {
	name := reflect.TypeOf(resource).Elem().Name()
	return All[slices.IndexFunc(All, func(k Kind) bool { return k.Kind == name })]
}

// Ref names a resource, as the marks on its objects do.
func Ref(resource shared.Resource) shared.ObjectRef {
	kind := KindOf(resource)
	return shared.ObjectRef{Group: kind.Group, Kind: kind.Kind, Namespace: resource.GetNamespace(), Name: resource.GetName()}
}

// Name is ObjectRef.String without the long groups of Tenure's own kinds.
func Name(ref shared.ObjectRef) string {
	if _, ours := Find(All, ref.GroupKind()); ours {
		ref.Group = ""
	}
	return ref.String()
}
