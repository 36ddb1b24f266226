package gitsource

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	listingPath  = "/info/refs?service=git-upload-pack"
	maxRedirects = 5
)

type httpTransport struct {
	address       Address
	authorization string
	client        *http.Client
}

func newHTTPTransport(address Address, credentials Credentials) (transport, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if credentials.ca != "" {
		var err error
		if config.RootCAs, err = x509.SystemCertPool(); err != nil {
			config.RootCAs = x509.NewCertPool()
		}
		if !config.RootCAs.AppendCertsFromPEM([]byte(credentials.ca)) {
			return nil, errorf(Auth, "the Secret's ca.crt holds no PEM certificate")
		}
	}
	t := &httpTransport{address: address, authorization: credentials.authorization}
	t.client = &http.Client{
		CheckRedirect: t.checkRedirect,
		Transport: &http.Transport{
			Proxy:                  http.ProxyFromEnvironment,
			DialContext:            (&net.Dialer{Timeout: dialTimeout}).DialContext,
			TLSClientConfig:        config,
			TLSHandshakeTimeout:    dialTimeout,
			IdleConnTimeout:        90 * time.Second,
			MaxResponseHeaderBytes: mebibyte,
		},
	}
	return t, nil
}

// checkRedirect is stricter than net/http, which would pass credentials to a subdomain, another port or plain HTTP.
func (t *httpTransport) checkRedirect(next *http.Request, via []*http.Request) error {
	first, last := via[0].URL, via[len(via)-1].URL
	switch {
	case via[0].Method != http.MethodGet, len(via) > maxRedirects:
		return http.ErrUseLastResponse
	case last.Scheme == "https" && next.URL.Scheme != "https":
		return errorf(Auth, "%s redirects from HTTPS to plain HTTP, which is refused", t.address.host)
	case next.URL.User != nil, t.authorization != "" && !sameServer(next.URL, first):
		return errorf(Auth, "%s redirects to another server, and credentials never follow; check them, or use the new address", t.address.host)
	}
	return nil
}

func sameServer(a, b *url.URL) bool {
	return strings.EqualFold(strings.TrimSuffix(a.Host, ":443"), strings.TrimSuffix(b.Host, ":443"))
}

func (t *httpTransport) open(ctx context.Context) (session, error) {
	reply, err := t.send(ctx, http.MethodGet, t.address.httpURL()+listingPath, nil)
	if err != nil {
		return nil, err
	}
	base, isListing := strings.CutSuffix(reply.Request.URL.String(), listingPath)
	if !isListing || !strings.HasPrefix(reply.Header.Get("Content-Type"), "application/x-git-upload-pack-advertisement") {
		_ = reply.Body.Close()
		return nil, errorf(NotFound, "%s does not answer as a git server; check the address, and whether it needs credentials", t.address.host)
	}
	return &httpSession{transport: t, base: base, body: reply.Body}, nil
}

func (t *httpTransport) send(ctx context.Context, method, target string, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, target, bytes.NewReader(body))
	if err != nil {
		return nil, errAddressForm
	}
	request.Header.Set("User-Agent", userAgent)
	if method == http.MethodPost {
		request.Header.Set("Content-Type", "application/x-git-upload-pack-request")
		request.Header.Set("Accept", "application/x-git-upload-pack-result")
	}
	if t.authorization != "" {
		request.Header.Set("Authorization", t.authorization)
	}
	reply, err := t.client.Do(request)
	if errors.Is(err, http.ErrSchemeMismatch) {
		return nil, errorf(Invalid, "%s speaks plain HTTP, not HTTPS", t.address.hostPort())
	}
	if err != nil {
		return nil, err
	}
	if reply.StatusCode != http.StatusOK {
		_ = reply.Body.Close()
		return nil, t.refusal(reply.StatusCode)
	}
	return reply, nil
}

func (t *httpTransport) refusal(status int) error {
	host := t.address.host
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNonAuthoritativeInfo: // Azure DevOps sends its sign-in page as 203.
		if t.authorization == "" {
			return errorf(Auth, "%s asks for credentials (HTTP %d); check the address, or name a Secret in deployKey", host, status)
		}
		return errorf(Auth, "%s refused the credentials (HTTP %d)", host, status)
	case http.StatusNotFound, http.StatusGone:
		return errorf(NotFound, "%s has no such repository, or hides it from these credentials (HTTP %d)", host, status)
	}
	return errorf(Transient, "%s answered HTTP %d", host, status)
}

type httpSession struct {
	transport *httpTransport
	// base is the repository's URL after redirects.
	base string
	body io.ReadCloser
}

func (s *httpSession) listing() io.Reader { return s.body }

func (s *httpSession) request(ctx context.Context, body []byte) (io.Reader, error) {
	s.close()
	reply, err := s.transport.send(ctx, http.MethodPost, s.base+"/git-upload-pack", body) //nolint:bodyclose // close does.
	if err != nil {
		return nil, err
	}
	s.body = reply.Body
	return s.body, nil
}

func (s *httpSession) close() { _ = s.body.Close() }
