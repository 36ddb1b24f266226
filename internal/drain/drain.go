// Package drain lets a replica stop without failing an admission request.
//
// A stopping pod leaves its Service a moment after it is told to stop, and the API server keeps its connections
// for longer still. It does not repeat a request that meets a closing connection, so a preStop sleep is not enough:
// the client must be the one to hang up.
package drain

import (
	"context"
	"net/http"
	"sync/atomic"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/webhook"
)

// Server is a webhook server that goes on serving for a while after it is told to stop, and meanwhile asks each
// client to close its connection.
type Server struct {
	webhook.Server
	Delay time.Duration

	stopping atomic.Bool
}

// Register serves a webhook at a path.
func (s *Server) Register(path string, hook http.Handler) {
	s.Server.Register(path, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.stopping.Load() {
			w.Header().Set("Connection", "close")
		}
		hook.ServeHTTP(w, r)
	}))
}

// Start serves until Delay after the context ends.
func (s *Server) Start(ctx context.Context) error {
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	defer context.AfterFunc(ctx, func() {
		s.stopping.Store(true)
		time.AfterFunc(s.Delay, stop)
	})()
	return s.Server.Start(serving)
}
