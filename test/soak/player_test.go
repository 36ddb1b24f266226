package soak_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/tenure-operator/tenure/apis/shared"
)

const (
	// patience is well over the operator's longest backoff, which a run of faults can reach.
	patience = 6 * time.Minute
	poll     = 200 * time.Millisecond
)

// player acts as a patient user. Any request can fail, so each is sent until it succeeds.
type player struct {
	*testing.T
	*world

	random *rand.Rand
	// round numbers the present step, and doing names it.
	round int
	doing string
}

// name returns one that no other step uses.
func (p *player) name(prefix string) string { return fmt.Sprintf("%s-%d", prefix, p.round) }

func (p *player) pause() {
	if p.failed.Load() {
		p.Skip("Another part of the soak has failed.")
	}
	time.Sleep(poll)
}

func (p *player) until(what string, check func() error) {
	p.Helper()
	for deadline := time.Now().Add(patience); ; p.pause() {
		err := check()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			p.Fatalf("In step %d, %s: waited in vain until %s: %v", p.round, p.doing, what, err)
		}
	}
}

func (p *player) write(obj client.Object, send func() error) {
	p.Helper()
	p.until(describe(obj)+" is written", func() error {
		p.calm.RLock()
		defer p.calm.RUnlock()
		err := send()
		require.False(p, apierrors.IsInvalid(err), "%v", err)
		return err
	})
}

func (p *player) create(objects ...client.Object) {
	p.Helper()
	for _, obj := range objects {
		p.write(obj, func() error { return client.IgnoreAlreadyExists(sb.Client.Create(p.Context(), obj)) })
	}
}

// patch sends a merge patch that is written in YAML. The object may have gone, since some patches race a deletion.
func (p *player) patch(obj client.Object, format string, args ...any) {
	p.Helper()
	data, err := yaml.YAMLToJSON(fmt.Appendf(nil, format, args...))
	require.NoError(p, err)
	p.write(obj, func() error {
		return client.IgnoreNotFound(sb.Client.Patch(p.Context(), obj, client.RawPatch(types.MergePatchType, data)))
	})
}

func (p *player) annotate(obj client.Object, key, value string) {
	p.Helper()
	p.patch(obj, "metadata: {annotations: {%s: %q}}", key, value)
}

func (p *player) keep(obj client.Object) {
	p.Helper()
	p.patch(obj, `metadata: {labels: {%s: "true"}}`, shared.KeepLabel)
}

func (p *player) delete(objects ...client.Object) {
	p.Helper()
	for _, obj := range objects {
		p.write(obj, func() error { return client.IgnoreNotFound(sb.Client.Delete(p.Context(), obj)) })
	}
}

// read replaces obj whole, since decoding into a used object can keep fields that have gone.
func (p *player) read(obj client.Object) error {
	fresh := reflect.New(reflect.TypeOf(obj).Elem())
	err := sb.Client.Get(p.Context(), client.ObjectKeyFromObject(obj), fresh.Interface().(client.Object))
	if err == nil {
		reflect.ValueOf(obj).Elem().Set(fresh.Elem())
	}
	return err
}

// await reads obj until done, which looks at it, returns true.
func (p *player) await(obj client.Object, what string, done func() bool) {
	p.Helper()
	p.until(describe(obj)+" "+what, func() error {
		if err := p.read(obj); err != nil || done() {
			return err
		}
		obj.SetManagedFields(nil)
		text, _ := json.Marshal(obj)
		return fmt.Errorf("it is %s", text)
	})
}

func (p *player) awaitExists(objects ...client.Object) {
	p.Helper()
	for _, obj := range objects {
		p.await(obj, "exists", func() bool { return true })
	}
}

func (p *player) awaitGone(objects ...client.Object) {
	p.Helper()
	for _, obj := range objects {
		p.until(describe(obj)+" is gone", func() error { return p.gone(obj) })
	}
}

func (p *player) gone(obj client.Object) error {
	if err := p.read(obj); err != nil {
		return client.IgnoreNotFound(err)
	}
	// Emptying a Namespace is Kubernetes' work, and takes five seconds at least.
	if _, isNamespace := obj.(*corev1.Namespace); isNamespace && obj.GetDeletionTimestamp() != nil {
		return nil
	}
	return errors.New(describe(obj) + " is still there")
}

// approveUntilGone approves every hold that it sees. A crash can use up an approval, and the rest is then held anew.
func (p *player) approveUntilGone(owner client.Object, held func() *shared.Hold, otherwise func(), doomed []client.Object) {
	p.Helper()
	p.await(owner, "has deleted what it was to", func() bool {
		for len(doomed) > 0 && p.gone(doomed[0]) == nil {
			doomed = doomed[1:]
		}
		switch hold := held(); {
		case len(doomed) == 0:
			return true
		case hold != nil && hold.Digest != owner.GetAnnotations()[shared.ApproveAnnotation]:
			p.annotate(owner, shared.ApproveAnnotation, hold.Digest)
		case otherwise != nil:
			otherwise()
		}
		return false
	})
}

func describe(obj client.Object) string {
	return reflect.TypeOf(obj).Elem().Name() + " " + client.ObjectKeyFromObject(obj).String()
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: home, Name: name} }

// parse fills obj from YAML.
func parse[T client.Object](p *player, obj T, format string, args ...any) T {
	p.Helper()
	require.NoError(p, yaml.UnmarshalStrict(fmt.Appendf(nil, format, args...), obj))
	return obj
}

// password returns a new value for a Secret, which the audit will search for.
func (p *player) password() string { return fmt.Sprintf("password-%016x", p.random.Uint64()) }
