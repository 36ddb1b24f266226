package gitsource

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"syscall"
)

// Kind says what can cure an Error.
type Kind string

const (
	// Invalid means that the address or the reference has to change.
	Invalid Kind = "Invalid"
	// Auth means that credentials are unusable or refused, or that the server could not prove who it is.
	Auth Kind = "Auth"
	// NotFound means that the server has no such repository or reference.
	NotFound Kind = "NotFound"
	// Limit means that the repository is past one of the Limits.
	Limit Kind = "Limit"
	// Transient means that another try may succeed.
	Transient Kind = "Transient"
	// Pending means that the fetch has outlasted Request.Patience and is still running.
	Pending Kind = "Pending"
)

// Error is a failure that is fit for a status. The same fault gives the same words, and they hold no
// credential and nothing that the server wrote.
type Error struct {
	Kind    Kind
	Message string
}

func (e *Error) Error() string { return e.Message }

// KindOf returns the Kind of err: empty for nil, and Transient for an error from elsewhere.
func KindOf(err error) Kind {
	if err == nil {
		return ""
	}
	if known, ok := errors.AsType[*Error](err); ok {
		return known.Kind
	}
	return Transient
}

func errorf(kind Kind, format string, args ...any) error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

var errDamaged = errorf(Transient, "the git server's reply was cut short or damaged")

// explain replaces an error from a library, which may quote the server or a port number that changes
// with each try, by an Error.
func explain(ctx context.Context, err error, address Address, limits Limits) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return errorf(Transient, "the fetch from %s did not finish within the limit of %s", address.host, limits.Time)
	case ctx.Err() != nil:
		return errorf(Transient, "the fetch from %s was cancelled", address.host)
	}
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	if _, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		return errorf(Auth, "the certificate of %s is signed by an unknown authority; put the CA in the Secret as ca.crt", address.host)
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return errorf(Auth, "the certificate of %s has expired or is not valid for that name", address.host)
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return errorf(Transient, "cannot resolve the host name %s", address.host)
	}
	if errors.Is(err, syscall.ECONNREFUSED) {
		return errorf(Transient, "%s refused the connection", address.hostPort())
	}
	if local, ok := errors.AsType[*fs.PathError](err); ok {
		return errorf(Transient, "cannot keep the repository in the temporary directory: %v", local.Err)
	}
	if _, ok := errors.AsType[*net.OpError](err); ok {
		return errorf(Transient, "the connection to %s failed", address.hostPort())
	}
	return errDamaged
}
