package watch

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/tools/cache"

	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/objects"
)

// fillTimeout is how long a kind may take over its first list before callers stop waiting for it.
const fillTimeout = 20 * time.Second

// reconnect is quicker than client-go's default, which can leave a watch blind for a minute after an outage.
var reconnect = wait.Backoff{Duration: 250 * time.Millisecond, Factor: 2, Jitter: 1, Steps: 10, Cap: 5 * time.Second}

// kindWatch keeps one store filled.
type kindWatch struct {
	*store

	kind kinds.Kind
	stop context.CancelFunc
	// failed ends with the first list that fails or takes too long.
	failed context.Context //nolint:containedctx // It is a signal with a cause, and scopes no call.
}

func startWatch(ctx context.Context, api metadata.Interface, kind kinds.Kind, store *store) *kindWatch {
	ctx, stop := context.WithCancel(ctx)
	failed, fail := context.WithCancelCause(ctx)
	slow := time.AfterFunc(fillTimeout, func() { fail(context.DeadlineExceeded) })

	resource := api.Resource(kind.Resource())
	source := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			// Version "0" would accept a list of any age.
			options.LabelSelector, options.ResourceVersion = store.label, ""
			list, err := resource.List(ctx, options)
			if err != nil {
				fail(err)
			}
			return list, err
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (apiwatch.Interface, error) {
			options.LabelSelector = store.label
			return resource.Watch(ctx, options)
		},
	}
	reflector := cache.NewReflectorWithOptions(cache.ToListWatcherWithWatchListSemantics(source, api), &objects.Metadata{}, store,
		cache.ReflectorOptions{Name: kind.GroupKind().String(), TypeDescription: kind.GroupKind().String(), Backoff: new(reconnect)})
	go func() {
		defer slow.Stop()
		reflector.RunWithContext(ctx)
	}()
	return &kindWatch{store: store, kind: kind, stop: stop, failed: failed}
}

// await returns once the store is filled, or with the reason that it is not. The watch goes on trying.
func (w *kindWatch) await(ctx context.Context) error {
	select {
	case <-w.filled:
	case <-w.failed.Done():
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if w.isFilled() {
		return nil
	}
	return fmt.Errorf("watching %s: %w", w.kind.GroupKind(), context.Cause(w.failed))
}
