package sandbox

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
)

// Interceptor handles a request of a manager's. It may answer by itself, pass it to the API server, or do both.
type Interceptor func(w http.ResponseWriter, r *http.Request, apiServer http.Handler)

// Proxy stands between the managers and the API server, if Options.Proxy is set.
type Proxy struct {
	server *httptest.Server

	mu           sync.Mutex
	interceptors []*Interceptor
}

// Intercept gives requests to the interceptor until the returned function is called. It gets those that the earlier
// interceptors pass on.
func (p *Proxy) Intercept(interceptor Interceptor) (stop func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.interceptors = append(p.interceptors, &interceptor)
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.interceptors = slices.DeleteFunc(p.interceptors, func(other *Interceptor) bool { return other == &interceptor })
	}
}

// intercepted puts the present interceptors in front of a handler.
func (p *Proxy) intercepted(handler http.Handler) http.Handler {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, intercept := range slices.Backward(p.interceptors) {
		next := handler
		handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { (*intercept)(w, r, next) })
	}
	return handler
}

func (s *Sandbox) startProxy() error {
	target, err := url.Parse(s.Config.Host)
	if err != nil {
		return err
	}
	// It has no credentials of its own: each request brings the manager's token.
	transport, err := rest.TransportFor(rest.AnonymousClientConfig(s.Config))
	if err != nil {
		return err
	}
	quiet := log.New(io.Discard, "", 0)
	apiServer := &httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.SetURL(target) },
		Transport: transport,
		ErrorLog:  quiet,
		// An API server that is down gives no reply at all.
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	}

	p := &Proxy{}
	p.server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.intercepted(apiServer).ServeHTTP(w, r)
	}))
	p.server.EnableHTTP2, p.server.Config.ErrorLog = true, quiet
	p.server.StartTLS()
	s.Proxy = p
	return nil
}

// managerKubeconfig leads through the proxy, if there is one. It then has a new token, as a new pod would, by which
// the audit log tells one process from another.
func (s *Sandbox) managerKubeconfig(ctx context.Context) (path string, err error) {
	if s.Proxy == nil {
		return s.Operator.Kubeconfig, nil
	}
	config := rest.CopyConfig(s.Operator.Config)
	config.Host = s.Proxy.server.URL
	config.CAData = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Proxy.server.Certificate().Raw})
	if config.BearerToken, err = s.token(ctx, Namespace, Account); err != nil {
		return "", err
	}
	path = s.path(unique("pki/proxy-kubeconfig"))
	_, err = s.newActor(s.Operator.Name, config, path)
	return path, err
}

// Refuse answers a request as the API server does when it fails.
func Refuse(w http.ResponseWriter, failure *apierrors.StatusError) {
	status := failure.Status()
	status.APIVersion, status.Kind = "v1", "Status"
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(int(status.Code))
	_ = json.NewEncoder(w).Encode(status) // The client may have gone.
}
