//go:build e2e && linux

package hostscripts

import (
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"k8s.io/client-go/util/cert"
)

const (
	mirrorURL = "https://mirror.test/files/"
	proxyURL  = "http://proxy.test:3128"
)

type serverIdentity struct {
	authority   []byte
	certificate tls.Certificate
}

// identity is what the hosts trust. It has the upstream names too, for requests that come through the proxy.
var identity = sync.OnceValue(func() serverIdentity {
	chain, key, err := cert.GenerateSelfSignedCertKey("mirror.test", nil, []string{"registry.test", "dl.k8s.io", "github.com"})
	check(err)
	return serverIdentity{authority: chain, certificate: must(tls.X509KeyPair(chain, key))}
})

// network is all that a host can reach: apt, a mirror, a registry and a proxy, on its own loopback.
type network struct {
	// fault, when set, may answer a request in the server's place.
	fault    atomic.Pointer[func(http.ResponseWriter, *http.Request) bool]
	tunnels  atomic.Int32
	requests sync.Map
}

func serve(t *testing.T, pid string, from *image) *network {
	n := &network{}
	mux := http.NewServeMux()
	mux.Handle("apt.test/", http.FileServer(http.Dir(filepath.Join(from.cache(), "apt"))))
	mux.Handle("registry.test/", registryWithTokens())
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFile(w, r, filepath.Join(from.release(), strings.TrimPrefix(r.Host+r.URL.Path, "mirror.test/files/")))
	})
	sites := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n.requests.Store(r.Host+r.URL.Path, true)
		if fault := n.fault.Load(); fault == nil || !(*fault)(w, r) {
			mux.ServeHTTP(w, r)
		}
	})
	start := func(listener net.Listener, handler http.Handler, secure bool) string {
		server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler}}
		t.Cleanup(server.Close)
		if secure {
			server.TLS = &tls.Config{Certificates: []tls.Certificate{identity().certificate}}
			server.StartTLS()
		} else {
			server.Start()
		}
		return listener.Addr().String()
	}
	start(listenInside(pid, 80), sites, false)
	start(listenInside(pid, 443), sites, true)
	upstream := start(must(net.Listen("tcp4", "127.0.0.1:0")), sites, true)
	start(listenInside(pid, 3128), n.tunnelTo(upstream), false)
	return n
}

// tunnelTo is a proxy that leads to one server, whatever it is asked for.
func (n *network) tunnelTo(address string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		n.tunnels.Add(1)
		client, _, err := http.NewResponseController(w).Hijack()
		check(err)
		defer client.Close()
		server := must(net.Dial("tcp4", address))
		defer server.Close()
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(client, server) }()
		_, _ = io.Copy(server, client)
	}
}

// answer hands each request whose path matches to handler, until the next call or repair.
func (n *network) answer(matches func(path string) bool, handler http.HandlerFunc) {
	fault := func(w http.ResponseWriter, r *http.Request) bool {
		if !matches(r.URL.Path) {
			return false
		}
		handler(w, r)
		return true
	}
	n.fault.Store(&fault)
}

func (n *network) repair() { n.fault.Store(nil) }

func endsWith(suffix string) func(string) bool {
	return func(path string) bool { return strings.HasSuffix(path, suffix) }
}

func forged(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "#!/bin/sh\n") }
