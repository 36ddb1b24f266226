package drain_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/tenure-operator/tenure/internal/drain"
)

// unbound is a webhook server with no socket, which a fake clock could not wait on.
type unbound struct{ webhook.Server }

func (unbound) Start(ctx context.Context) error {
	<-ctx.Done()
	return nil
}

func TestAStoppingServerServesOnAndAsksClientsToHangUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := &drain.Server{Server: unbound{webhook.NewServer(webhook.Options{})}, Delay: 5 * time.Second}
		server.Register("/hook", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusAccepted) }))
		connection := func() string {
			response := httptest.NewRecorder()
			server.WebhookMux().ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/hook", nil))
			assert.Equal(t, http.StatusAccepted, response.Code)
			return response.Header().Get("Connection")
		}
		ctx, stop := context.WithCancel(t.Context())
		stopped := make(chan error)
		go func() { stopped <- server.Start(ctx) }()
		assert.Empty(t, connection())

		signalled := time.Now()
		stop()
		synctest.Wait()
		assert.Equal(t, "close", connection())
		assert.NoError(t, <-stopped)
		assert.Equal(t, 5*time.Second, time.Since(signalled))
	})
}
