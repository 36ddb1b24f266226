package sandbox

import (
	"encoding/json"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
)

// Interceptor handles a request of a manager's. It may answer by itself, pass it to the API server, or do both.
type Interceptor func(w http.ResponseWriter, r *http.Request, apiServer http.Handler)

// Proxy stands between the managers and the API server, if Options.Proxy is set.
type Proxy struct {
	server      *httptest.Server
	kubeconfig  string
	interceptor atomic.Pointer[Interceptor]
}

// Intercept gives every request to the interceptor, in place of any other, until the returned function is called.
func (p *Proxy) Intercept(interceptor Interceptor) (stop func()) {
	p.interceptor.Store(&interceptor)
	return func() { p.interceptor.CompareAndSwap(&interceptor, nil) }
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

	p := &Proxy{kubeconfig: s.path("pki/proxy-kubeconfig")}
	p.server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if intercept := p.interceptor.Load(); intercept != nil {
			(*intercept)(w, r, apiServer)
		} else {
			apiServer.ServeHTTP(w, r)
		}
	}))
	p.server.EnableHTTP2, p.server.Config.ErrorLog = true, quiet
	p.server.StartTLS()
	s.Proxy = p

	config := rest.CopyConfig(s.Operator.Config)
	config.Host = p.server.URL
	config.CAData = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: p.server.Certificate().Raw})
	_, err = s.newActor(s.Operator.Name, config, p.kubeconfig)
	return err
}

// managerKubeconfig leads through the proxy, if there is one.
func (s *Sandbox) managerKubeconfig() string {
	if s.Proxy != nil {
		return s.Proxy.kubeconfig
	}
	return s.Operator.Kubeconfig
}

// Refuse answers a request as the API server does when it fails.
func Refuse(w http.ResponseWriter, failure *apierrors.StatusError) {
	status := failure.Status()
	status.APIVersion, status.Kind = "v1", "Status"
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(int(status.Code))
	_ = json.NewEncoder(w).Encode(status) // The client may have gone.
}
