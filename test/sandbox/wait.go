package sandbox

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/tenure-operator/tenure/apis/shared"
)

// Patience is how long every wait lasts before it fails its test.
const Patience = time.Minute

// Until polls until the check returns nil, and otherwise fails the test with its last error.
func Until(t testing.TB, what string, check func() error) {
	t.Helper()
	if err := poll(context.WithoutCancel(t.Context()), check); err != nil {
		t.Fatalf("Waited in vain until %s: %v", what, err)
	}
}

// Eventually polls until the assertions made on c all hold at once.
func Eventually(t testing.TB, assertions func(c *assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, assertions, Patience, pollInterval)
}

func poll(ctx context.Context, check func() error) error {
	var last error
	err := wait.PollUntilContextTimeout(ctx, pollInterval, Patience, true, func(context.Context) (bool, error) {
		last = check()
		return last == nil, nil
	})
	if err != nil {
		return errors.Join(last, ctx.Err())
	}
	return nil
}

// Await reads the object again and again, until it exists and done, which looks at it, returns true.
func (s *Sandbox) Await(t testing.TB, object client.Object, done func() bool) {
	t.Helper()
	s.await(t, object, "is as expected", done)
}

// AwaitExists waits until the object can be read, and reads it.
func (s *Sandbox) AwaitExists(t testing.TB, object client.Object) {
	t.Helper()
	s.await(t, object, "exists", func() bool { return true })
}

// AwaitReady waits until Ready is true for the object's current generation.
func (s *Sandbox) AwaitReady(t testing.TB, object client.Object) metav1.Condition {
	t.Helper()
	return s.AwaitCondition(t, object, shared.ConditionReady, metav1.ConditionTrue, "")
}

// AwaitCondition waits for a condition at the object's current generation. An empty reason matches any.
func (s *Sandbox) AwaitCondition(t testing.TB, object client.Object, kind string, status metav1.ConditionStatus, reason string) metav1.Condition {
	t.Helper()
	var found *metav1.Condition
	s.await(t, object, fmt.Sprintf("has %s=%s %s", kind, status, reason), func() bool {
		current := statusOf(t, object)
		found = meta.FindStatusCondition(current.Conditions, kind)
		return found != nil && found.Status == status && (reason == "" || found.Reason == reason) &&
			// The conditions of built-in kinds have no generation.
			(found.ObservedGeneration == 0 || found.ObservedGeneration == object.GetGeneration())
	})
	return *found
}

// AwaitGone waits until none of the objects exists.
func (s *Sandbox) AwaitGone(t testing.TB, objects ...client.Object) {
	t.Helper()
	for _, object := range objects {
		Until(t, s.describe(object)+" is gone", func() error {
			live := object.DeepCopyObject().(client.Object) //nolint:forcetypeassert // A copy has the same type.
			if err := s.refresh(t.Context(), live); apierrors.IsNotFound(err) {
				return nil
			} else if err != nil {
				return err
			}
			return lastSeen{live}
		})
	}
}

// Run gives the object a new run annotation, and waits until its status echoes that. A whole pass has then
// happened, so a test can look at what it did, or did not do.
func (s *Sandbox) Run(t testing.TB, object client.Object) {
	t.Helper()
	value := unique("run")
	s.Patch(t, object, fmt.Sprintf("metadata: {annotations: {%s: %s}}", shared.RunAnnotation, value))
	s.await(t, object, "has handled "+value, func() bool { return statusOf(t, object).LastHandledRun == value })
}

func (s *Sandbox) await(t testing.TB, object client.Object, what string, done func() bool) {
	t.Helper()
	Until(t, s.describe(object)+" "+what, func() error {
		if err := s.refresh(t.Context(), object); err != nil || done() {
			return err
		}
		return lastSeen{object}
	})
}

// refresh reads into an empty object, since decoding into a used one can keep fields that have gone.
func (s *Sandbox) refresh(ctx context.Context, object client.Object) error {
	fresh := reflect.New(reflect.TypeOf(object).Elem())
	live := fresh.Interface().(client.Object) //nolint:forcetypeassert // It has the type of object.
	live.GetObjectKind().SetGroupVersionKind(object.GetObjectKind().GroupVersionKind())
	if err := s.Client.Get(ctx, client.ObjectKeyFromObject(object), live); err != nil {
		return err
	}
	reflect.ValueOf(object).Elem().Set(fresh.Elem())
	return nil
}

func (s *Sandbox) describe(object client.Object) string {
	kind, _ := s.Client.GroupVersionKindFor(object) // Reading the object reports the same error.
	return kind.Kind + " " + client.ObjectKeyFromObject(object).String()
}

func statusOf(t testing.TB, object runtime.Object) shared.Status {
	t.Helper()
	data, err := json.Marshal(object)
	require.NoError(t, err)
	var decoded struct {
		Status shared.Status `json:"status"`
	}
	require.NoError(t, json.Unmarshal(data, &decoded))
	return decoded.Status
}

// lastSeen is the error of a wait whose object is not yet as wanted. It is rendered only if the wait fails.
type lastSeen struct{ object client.Object }

func (e lastSeen) Error() string {
	e.object.SetManagedFields(nil)
	text, err := yaml.Marshal(e.object)
	if err != nil {
		return err.Error()
	}
	return "it was last seen as\n" + string(text)
}
