package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/resources"
)

// Address finds the object that arguments name: KIND/NAME or KIND NAME as kubectl takes them, or
// KIND/NAMESPACE/NAME as Tenure prints them.
func (s *Session) Address(args []string) (*objects.Metadata, error) {
	parts := strings.Split(strings.Join(args, "/"), "/")
	if len(parts) < 2 || len(parts) > 3 || slices.Contains(parts, "") {
		return nil, fmt.Errorf("%q names no object: write KIND/NAME, such as gittrack/shop", strings.Join(args, " "))
	}
	mapping, err := s.Mapping(parts[0])
	if err != nil {
		return nil, err
	}
	namespace, name := s.Namespace, parts[len(parts)-1]
	switch clusterScoped := mapping.Scope.Name() == meta.RESTScopeNameRoot; {
	case clusterScoped && len(parts) == 3:
		return nil, fmt.Errorf("a %s has no namespace: write KIND/NAME", mapping.GroupVersionKind.Kind)
	case clusterScoped:
		namespace = ""
	case len(parts) == 3:
		namespace, err = s.NamespaceOr(parts[1])
	}
	return objects.Named(mapping.GroupVersionKind, namespace, name), err
}

// NamespaceOr returns the namespace that an object names, or the session's if it names none.
func (s *Session) NamespaceOr(named string) (string, error) {
	if s.NamespaceGiven && named != "" && named != s.Namespace {
		return "", fmt.Errorf("the object is in namespace %s, and --namespace says %s: leave one out", named, s.Namespace)
	}
	return cmp.Or(named, s.Namespace), nil
}

// Mapping finds a kind by any of the spellings that kubectl takes.
func (s *Session) Mapping(spelt string) (*meta.RESTMapping, error) {
	versioned, plain := schema.ParseResourceArg(strings.ToLower(spelt))
	gvk, err := s.names.KindFor(plain.WithVersion(""))
	if meta.IsNoMatchError(err) && versioned != nil {
		gvk, err = s.names.KindFor(*versioned)
	}
	if meta.IsNoMatchError(err) {
		return nil, fmt.Errorf("the cluster has no kind %q: see kubectl api-resources", spelt)
	}
	if err != nil {
		return nil, err
	}
	return s.names.RESTMapping(gvk.GroupKind(), gvk.Version)
}

// Resource reads the resource that arguments name, which must be of one of the wanted kinds.
func (s *Session) Resource(ctx context.Context, args []string, wanted []resources.Kind) (shared.Resource, error) {
	address, err := s.Address(args)
	if err != nil {
		return nil, err
	}
	return s.Read(ctx, shared.RefTo(address), wanted)
}

// Read reads a resource, which must be of one of the wanted kinds.
func (s *Session) Read(ctx context.Context, ref shared.ObjectRef, wanted []resources.Kind) (shared.Resource, error) {
	kind, found := resources.Find(wanted, ref.GroupKind())
	if !found {
		var names []string
		for _, kind := range wanted {
			names = append(names, kind.Kind)
		}
		return nil, fmt.Errorf("this does not work on a %s, only on: %s", ref.Kind, strings.Join(names, ", "))
	}
	resource := kind.New()
	return resource, s.User.Get(ctx, client.ObjectKey{Namespace: ref.Namespace, Name: ref.Name}, resource)
}
