package gitsource

import (
	"context"
	"io"
)

// transport reaches one repository with one set of credentials.
type transport interface {
	// open starts git-upload-pack. The session ends with ctx at the latest.
	open(ctx context.Context) (session, error)
}

// session is one run of git-upload-pack: a listing, then at most one request for a pack.
type session interface {
	listing() io.Reader
	request(ctx context.Context, body []byte) (io.Reader, error)
	close()
}

func newTransport(address Address, credentials Credentials) (transport, error) {
	switch {
	case address.IsSSH():
		return newSSHTransport(address, credentials)
	case address.IsPlainHTTP() && credentials != Credentials{}:
		return nil, errPlainHTTP
	}
	return newHTTPTransport(address, credentials)
}
