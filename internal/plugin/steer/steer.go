// Package steer is all that the plugin writes: requests for a run, approvals, and suspension.
package steer

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/plugin/inspect"
	"github.com/tenure-operator/tenure/internal/plugin/session"
	"github.com/tenure-operator/tenure/internal/resources"
)

// Progress is told how a resource stands, each time that this changes.
type Progress func(inspect.Summary)

// Suspend sets or clears spec.suspend.
func Suspend(ctx context.Context, s *session.Session, resource shared.Resource, suspend bool, caveats *session.Caveats) error {
	return patch(caveats.Listening(ctx), s, resource, fmt.Sprintf(`{"spec":{"suspend":%t}}`, suspend))
}

// Run asks for a sync, a run or a retry, and returns the value by which the status will answer.
func Run(ctx context.Context, s *session.Session, resource shared.Resource) (string, error) {
	if err := requireActive(resource); err != nil {
		return "", err
	}
	request := time.Now().UTC().Format(time.RFC3339Nano)
	return request, annotate(ctx, s, resource, shared.RunAnnotation, request)
}

// AwaitRun waits until a run has ended, and returns the resource as it is then.
func AwaitRun(ctx context.Context, s *session.Session, resource shared.Resource, request string, progress Progress) (shared.Resource, error) {
	return await(ctx, s, resource, progress, func(live shared.Resource) (bool, error) {
		if live.SharedStatus().LastHandledRun == request {
			action, runsJob := live.(*installer.AgentAction)
			return !runsJob || action.Status.Phase.Ended(), nil
		}
		if live.GetAnnotations()[shared.RunAnnotation] != request {
			return false, errors.New("someone else has asked for a run, in place of this one")
		}
		return false, requireActive(live)
	})
}

func requireActive(resource shared.Resource) error {
	if resources.ControlsOf(resource).Suspend {
		return fmt.Errorf("%s is suspended: resume it first", resources.Name(resources.Ref(resource)))
	}
	return nil
}

func annotate(ctx context.Context, s *session.Session, resource shared.Resource, key, value string) error {
	// The UID keeps the request from reaching a namesake. All three strings are ASCII, so %q gives JSON.
	return patch(ctx, s, resource, fmt.Sprintf(`{"metadata":{"uid":%q,"annotations":{%q:%q}}}`, resource.GetUID(), key, value))
}

func patch(ctx context.Context, s *session.Session, resource shared.Resource, change string) error {
	address := objects.Named(resources.KindOf(resource).GroupVersionKind, resource.GetNamespace(), resource.GetName())
	return s.User.Patch(ctx, address, client.RawPatch(types.MergePatchType, []byte(change)), client.FieldOwner("kubectl-tenure"))
}

// await reads a resource at growing intervals until it is done. That needs no right to watch, and outlasts a
// restart of the API server.
func await(ctx context.Context, s *session.Session, resource shared.Resource, progress Progress, done func(shared.Resource) (bool, error)) (shared.Resource, error) {
	ref, last := resources.Ref(resource), inspect.Summarize(resource)
	pace := wait.Backoff{Duration: 25 * time.Millisecond, Factor: 1.3, Steps: 100, Cap: time.Second}
	var unread error
	err := pace.DelayFunc().Until(ctx, false, true, func(ctx context.Context) (bool, error) {
		live, err := s.Read(ctx, ref, resources.All)
		switch {
		case apierrors.IsNotFound(err), err == nil && live.GetUID() != resource.GetUID():
			return false, fmt.Errorf("%s was deleted", resources.Name(ref))
		case apierrors.IsForbidden(err), apierrors.IsUnauthorized(err):
			return false, err
		case ctx.Err() != nil:
			return false, nil
		}
		if unread = err; err != nil {
			return false, nil // It is tried again, and reported if time runs out.
		}
		resource = live
		ended, err := done(live)
		if now := inspect.Summarize(live); !ended && now.Message != last.Message {
			last = now
			progress(now)
		}
		return ended, err
	})
	if wait.Interrupted(err) {
		if unread != nil {
			last.Message = unread.Error()
		}
		err = fmt.Errorf("stopped waiting, and the request stands; %s was last seen %s: %s", resources.Name(ref), last.State, last.Message)
	}
	return resource, err
}
