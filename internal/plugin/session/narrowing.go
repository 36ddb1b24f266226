package session

import (
	"context"
	"reflect"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Narrowing returns a reader for the lists that the operator makes with its own rights. What the user may not
// list across the cluster is listed in one namespace, or taken to be empty, and caveats is told.
func (s *Session) Narrowing(namespace string, caveats *Caveats) client.Reader {
	return narrowing{Reader: s.User, namespace: namespace, caveats: caveats}
}

type narrowing struct {
	client.Reader

	namespace string
	caveats   *Caveats
}

func (n narrowing) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	err := n.Reader.List(ctx, list, options...)
	if !apierrors.IsForbidden(err) {
		return err
	}
	kind := strings.TrimSuffix(reflect.TypeOf(list).Elem().Name(), "List")
	if n.namespace != "" && n.Reader.List(ctx, list, append(options, client.InNamespace(n.namespace))...) == nil {
		kind += " outside " + n.namespace
	}
	n.caveats.Notef("You may not list %s, so none is taken into account.", kind)
	return nil
}
