// Package platform puts together the services that all of Tenure's controllers share.
package platform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/transport"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/apply"
	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/internal/fanout"
	"github.com/tenure-operator/tenure/internal/identity"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/status"
	"github.com/tenure-operator/tenure/internal/watch"
)

// Options are the operator's settings that concern all groups.
type Options struct {
	// Namespace is where Tenure is installed.
	Namespace string
	// AdminAccount, in that namespace, does the work that names no account.
	AdminAccount string
	// Concurrency bounds the requests in flight.
	Concurrency int
	// ProtectedNamespaces are treated like kube-system.
	ProtectedNamespaces []string
	// Fence, if set, holds back the controllers' writes while another process could be the leader.
	Fence transport.WrapperFunc
}

// Platform is what a controller needs beyond its manager.
type Platform struct {
	Actors *identity.Actors
	// Operator acts with the operator's own rights, for the kinds that do not impersonate.
	Operator identity.Actor
	Gate     *deletion.Gate
	Applier  *apply.Applier
	Catalog  *kinds.Catalog
	Limiter  *fanout.Limiter
	// Owned watches the objects that have the owner label.
	Owned *watch.Set
	// Everything watches all objects of the kinds that it is asked for. It keeps their labels, and no annotations.
	Everything *watch.Set
	// Metadata is the operator's own client, for making other Sets.
	Metadata metadata.Interface
	Events   status.Events
	Clock    clock.WithTicker
}

// New returns a Platform whose watches last until ctx ends.
func New(ctx context.Context, mgr manager.Manager, options Options) (*Platform, error) {
	config, httpClient := mgr.GetConfig(), mgr.GetHTTPClient()
	if options.Fence != nil {
		httpClient = &http.Client{Transport: options.Fence(httpClient.Transport)}
	}
	discoveryClient, err := discovery.NewDiscoveryClientForConfigAndClient(config, httpClient)
	if err != nil {
		return nil, fmt.Errorf("making the discovery client: %w", err)
	}
	metadataClient, err := metadata.NewForConfigAndClient(config, httpClient)
	if err != nil {
		return nil, fmt.Errorf("making the metadata client: %w", err)
	}
	catalog := kinds.NewCatalog(memory.NewMemCacheClient(discoveryClient))
	clientOptions := client.Options{HTTPClient: httpClient, Scheme: mgr.GetScheme(), Mapper: catalog.Mapper()}
	operator, err := objects.NewClient(config, clientOptions)
	if err != nil {
		return nil, fmt.Errorf("making the operator's client: %w", err)
	}

	p := &Platform{
		Operator:   identity.Actor{Client: operator, Username: "operator"},
		Catalog:    catalog,
		Limiter:    fanout.NewLimiter(options.Concurrency),
		Owned:      watch.NewSet(ctx, metadataClient, catalog, watch.Options{Label: shared.OwnerLabel, Trim: apply.Trim}),
		Everything: watch.NewSet(ctx, metadataClient, catalog, watch.Options{Trim: withoutAnnotations}),
		Metadata:   metadataClient,
		Events:     status.Events{Recorder: mgr.GetEventRecorder("tenure")},
		Clock:      clock.RealClock{},
	}
	catalog.Defined = p.hasCRD
	p.Actors = &identity.Actors{
		Config:    config,
		Options:   clientOptions,
		Directory: p.Everything,
		Admin:     identity.Account{Namespace: options.Namespace, Name: options.AdminAccount},
	}
	p.Gate = &deletion.Gate{
		Inspector: operator,
		Catalog:   catalog,
		Limiter:   p.Limiter,
		Protected: append([]string{options.Namespace}, options.ProtectedNamespaces...),
	}
	p.Applier = &apply.Applier{Gate: p.Gate, Owned: p.Owned, Autoscalers: mgr.GetClient(), Clock: p.Clock}
	return p, mgr.Add(manager.RunnableFunc(p.followKinds))
}

// followKinds keeps the catalog true to the cluster's CRDs and aggregated APIs.
func (p *Platform) followKinds(ctx context.Context) error {
	p.Everything.Subscribe(func(before, after *objects.Metadata) {
		if group := cmp.Or(after, before).GroupVersionKind().Group; group == kinds.CRD.Group || group == kinds.APIService.Group {
			p.Catalog.Nudge()
		}
	})
	// An error from here would end the process, and its admission with it. The poll fails only at shutdown.
	_ = wait.PollUntilContextCancel(ctx, time.Second, true, func(ctx context.Context) (bool, error) {
		err := errors.Join(p.Everything.Ensure(ctx, kinds.CRD.GroupKind()), p.Everything.Ensure(ctx, kinds.APIService.GroupKind()))
		if err != nil && ctx.Err() == nil {
			log.FromContext(ctx).Error(err, "Following the cluster's kinds failed")
		}
		return err == nil, nil
	})
	return p.Catalog.Start(ctx)
}

func (p *Platform) hasCRD(group string) bool {
	return slices.ContainsFunc(p.Everything.All(kinds.CRD.GroupKind()), func(crd *objects.Metadata) bool {
		_, defined, _ := strings.Cut(crd.Name, ".")
		return defined == group
	})
}

func withoutAnnotations(obj *objects.Metadata) *objects.Metadata {
	slim := objects.Slim(obj)
	slim.Annotations, slim.OwnerReferences, slim.Finalizers = nil, nil, nil
	return slim
}
