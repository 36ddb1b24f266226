package session

import (
	"context"
	"fmt"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/identity"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/resources"
)

// Actor has the rights that a preview runs with.
type Actor struct {
	identity.Actor

	// Exact is true if they are those of the resource's account, and false if they are the user's own.
	Exact bool
}

// ActorFor returns the account that a resource's work runs as, if the user may impersonate it. Otherwise it
// returns the user, and says so in caveats. Neither can change anything.
func (s *Session) ActorFor(ctx context.Context, resource shared.Resource, caveats *Caveats) (Actor, error) {
	account := identity.Resolve(resource.GetNamespace(), resources.ControlsOf(resource).Account, s.installation().admin)
	var allowed bool
	var unasked, unread error
	Together(func() {
		allowed, unasked = may(ctx, s.User, authorizationv1.ResourceAttributes{
			Verb: "impersonate", Resource: "serviceaccounts", Namespace: account.Namespace, Name: account.Name})
	}, func() {
		_, unread = objects.GetMetadata(ctx, s.User, objects.Named(kinds.ServiceAccount, account.Namespace, account.Name))
	})

	name := resources.Name(resources.Ref(resource))
	switch {
	case unasked != nil:
		return Actor{}, unasked
	case apierrors.IsNotFound(unread):
		caveats.Notef("%s does nothing until its account %s/%s exists. It is judged with your own rights.", name, account.Namespace, account.Name)
	case !allowed:
		caveats.Notef("%s acts as %s/%s, which you may not impersonate. It is judged with your own rights.", name, account.Namespace, account.Name)
	default:
		actor, err := s.actors.EvenIfGone(account)
		return Actor{Client: client.NewDryRunClient(actor.Client), Username: actor.Username, Exact: true}, err
	}
	return Actor{Client: client.NewDryRunClient(s.User), Username: "your user"}, nil
}

// Refused returns those of the doomed that RBAC would not let the account delete. It asks about a whole kind
// first, then a namespace, and only then about an object. With the user's own rights nothing is known.
func (a Actor) Refused(ctx context.Context, doomed []*objects.Metadata) (sets.Set[types.UID], error) {
	refused := sets.New[types.UID]()
	if !a.Exact {
		return refused, nil
	}
	answers, plurals := map[authorizationv1.ResourceAttributes]bool{}, map[schema.GroupKind]string{}
	for _, obj := range doomed {
		kind := obj.GroupVersionKind().GroupKind()
		if plurals[kind] == "" {
			mapping, err := a.RESTMapper().RESTMapping(kind)
			if err != nil {
				return nil, err
			}
			plurals[kind] = mapping.Resource.Resource
		}
		var allowed bool
		for _, scope := range []client.ObjectKey{{}, {Namespace: obj.Namespace}, client.ObjectKeyFromObject(obj)} {
			question := authorizationv1.ResourceAttributes{Verb: "delete", Group: kind.Group, Resource: plurals[kind], Namespace: scope.Namespace, Name: scope.Name}
			if _, asked := answers[question]; !asked {
				answer, err := may(ctx, a, question)
				if err != nil {
					return nil, err
				}
				answers[question] = answer
			}
			if allowed = answers[question]; allowed {
				break
			}
		}
		if !allowed {
			refused.Insert(obj.UID)
		}
	}
	return refused, nil
}

func may(ctx context.Context, asker client.Client, question authorizationv1.ResourceAttributes) (bool, error) {
	review := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &question}}
	if err := asker.Create(ctx, review); err != nil {
		return false, fmt.Errorf("asking for the right to %s %s: %w", question.Verb, question.Resource, err)
	}
	return review.Status.Allowed, nil
}
