// Package session connects the plugin to a cluster. It gives the operator's decision code what that needs, from
// the user's credentials and with no watch.
package session

import (
	"context"
	"errors"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/internal/fanout"
	"github.com/tenure-operator/tenure/internal/identity"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/resources"
)

// concurrency bounds the requests in flight.
const concurrency = 32

// Session is one command's connection.
type Session struct {
	// User has the user's own rights.
	User    client.Client
	Catalog *kinds.Catalog
	Limiter *fanout.Limiter
	// Namespace is the one from the command line or the kubeconfig, and NamespaceGiven tells which.
	Namespace      string
	NamespaceGiven bool

	actors       identity.Actors
	names        meta.RESTMapper
	installation func() installation
}

// Discovery says where a Session learns which kinds the cluster serves.
type Discovery int

const (
	// Cached shares kubectl's files, which may lack a new kind.
	Cached Discovery = iota
	// Fresh asks the API server. It spares a command that needs a fresh catalog the rewriting of all those files.
	Fresh
)

func (d Discovery) client(flags genericclioptions.RESTClientGetter, config *rest.Config) (discovery.CachedDiscoveryInterface, error) {
	if d == Cached {
		return flags.ToDiscoveryClient()
	}
	live, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	return memory.NewMemCacheClient(live), nil
}

// Open prepares a Session, and sends no request yet.
func Open(ctx context.Context, flags genericclioptions.RESTClientGetter, userAgent string, from Discovery) (*Session, error) {
	config, err := flags.ToRESTConfig()
	if err != nil {
		return nil, err
	}
	config.UserAgent, config.QPS, config.WarningHandlerWithContext = userAgent, -1, warningHandler{}
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	cached, err := from.client(flags, config)
	if err != nil {
		return nil, err
	}
	s := &Session{Catalog: kinds.NewCatalog(cached), Limiter: fanout.NewLimiter(concurrency)}
	if s.Namespace, s.NamespaceGiven, err = flags.ToRawKubeConfigLoader().Namespace(); err != nil {
		return nil, err
	}
	s.names = restmapper.NewShortcutExpander(s.Catalog.Mapper(), cached, nil)
	s.installation = sync.OnceValue(func() installation { return findInstallation(ctx, s.User) })

	scheme := clientgoscheme.Scheme // It is filled when the program starts, which takes too long to do twice.
	if err := resources.AddToScheme(scheme); err != nil {
		return nil, err
	}
	s.actors = identity.Actors{Config: config, Options: client.Options{HTTPClient: httpClient, Scheme: scheme, Mapper: s.Catalog.Mapper()}}
	s.User, err = client.New(config, s.actors.Options)
	return s, err
}

// Gate returns the deletion gate as the operator has set it up. It inspects with the user's rights.
func (s *Session) Gate() *deletion.Gate {
	return &deletion.Gate{Inspector: s.User, Catalog: s.Catalog, Limiter: s.Limiter, Protected: s.installation().protected}
}

// Together runs a few independent steps at once.
func Together(steps ...func()) {
	var running sync.WaitGroup
	for _, step := range steps {
		running.Go(step)
	}
	running.Wait()
}

// List returns the resources of some kinds: those in a namespace, or in all if it is empty, and the
// cluster-scoped ones. A kind that is not installed has none. The error is set only if no kind could be read.
func (s *Session) List(ctx context.Context, namespace string, caveats *Caveats, wanted ...resources.Kind) ([]shared.Resource, error) {
	found, errs := make([][]shared.Resource, len(wanted)), make([]error, len(wanted))
	if err := s.Limiter.Each(ctx, len(wanted), func(i int) {
		found[i], errs[i] = wanted[i].List(ctx, s.User, client.InNamespace(namespace))
	}); err != nil {
		return nil, err
	}
	failure := ErrNotInstalled
	for i, err := range errs {
		if err != nil && !Absent(err) {
			caveats.Missed(wanted[i].Kind, err)
			failure = err
		}
	}
	if slices.Contains(errs, nil) {
		failure = nil
	}
	return slices.Concat(found...), failure
}

// ErrNotInstalled means that the cluster serves none of the kinds that were asked for.
var ErrNotInstalled = errors.New("this cluster does not serve Tenure's kinds: check the context, or install Tenure")

// Absent reports whether err says that an object or its whole kind does not exist.
func Absent(err error) bool { return apierrors.IsNotFound(err) || meta.IsNoMatchError(err) }
