package gitsource

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/skeema/knownhosts"
	"golang.org/x/crypto/ssh"
)

type sshTransport struct {
	address Address
	config  *ssh.ClientConfig
}

func newSSHTransport(address Address, credentials Credentials) (transport, error) {
	signer, err := parsePrivateKey(credentials)
	if err != nil {
		return nil, err
	}
	hosts, err := parseKnownHosts(credentials.knownHosts)
	if err != nil {
		return nil, err
	}
	name := knownhosts.Normalize(address.hostPort())
	// Left to choose, the server may present a type of key that known_hosts does not list.
	algorithms := hosts.HostKeyAlgorithms(address.hostPort())
	if len(algorithms) == 0 {
		return nil, errorf(Auth, "the Secret's known_hosts has no entry for %s", name)
	}
	verify := hosts.HostKeyCallback()
	return &sshTransport{address: address, config: &ssh.ClientConfig{
		User:              address.user,
		Auth:              []ssh.AuthMethod{ssh.PublicKeys(signer)},
		HostKeyAlgorithms: algorithms,
		HostKeyCallback: func(host string, remote net.Addr, key ssh.PublicKey) error {
			if verify(host, remote, key) != nil {
				return errorf(Auth, "the host key of %s does not match the Secret's known_hosts", name)
			}
			return nil
		},
	}}, nil
}

func parsePrivateKey(credentials Credentials) (ssh.Signer, error) {
	if credentials.privateKey == "" {
		return nil, errorf(Auth, "an SSH address needs a key; name a Secret in deployKey")
	}
	signer, err := ssh.ParsePrivateKey([]byte(credentials.privateKey))
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
		if signer, err = ssh.ParsePrivateKeyWithPassphrase([]byte(credentials.privateKey), []byte(credentials.passphrase)); err != nil {
			return nil, errorf(Auth, "the private key is encrypted, and the Secret's password does not open it")
		}
	}
	if err != nil {
		return nil, errorf(Auth, "the Secret's private key is not in OpenSSH or PEM format")
	}
	return signer, nil
}

// parseKnownHosts goes through a short-lived file, which is all that the library reads. The keys are public.
func parseKnownHosts(content string) (*knownhosts.HostKeyDB, error) {
	file, err := os.CreateTemp("", "tenure-known-hosts-")
	if err != nil {
		return nil, err
	}
	defer discardFile(file)
	if _, err := file.WriteString(content); err != nil {
		return nil, err
	}
	hosts, err := knownhosts.NewDB(file.Name())
	if err != nil {
		return nil, errorf(Auth, "the Secret's known_hosts has a line that is not of the form: host key-type key")
	}
	return hosts, nil
}

func (t *sshTransport) open(ctx context.Context) (session, error) {
	conn, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", t.address.hostPort())
	if err != nil {
		return nil, err
	}
	// The SSH library takes no context, so closing the connection is the way to interrupt it.
	s := &sshSession{conn: conn, stop: context.AfterFunc(ctx, func() { _ = conn.Close() })}
	if err := t.start(s); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (t *sshTransport) start(s *sshSession) error {
	conn, channels, requests, err := ssh.NewClientConn(s.conn, t.address.hostPort(), t.config)
	if err != nil {
		return t.handshakeFailure(err)
	}
	command, err := ssh.NewClient(conn, channels, requests).NewSession()
	if err != nil {
		return err
	}
	if s.input, err = command.StdinPipe(); err != nil {
		return err
	}
	output, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	s.output = bufio.NewReader(output)
	// git-shell and the forges accept only git's own quoting, not every form that a shell does.
	quoted := strings.NewReplacer(`'`, `'\''`, `!`, `'\!'`).Replace(t.address.path)
	if err := command.Start("git-upload-pack '" + quoted + "'"); err != nil {
		return err
	}
	if _, err := s.output.Peek(1); err != nil {
		if _, exited := errors.AsType[*ssh.ExitError](command.Wait()); exited {
			return errorf(NotFound, "%s has no such repository, or hides it from this key", t.address.host)
		}
		return err
	}
	return nil
}

func (t *sshTransport) handshakeFailure(err error) error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	if mismatch, ok := errors.AsType[*ssh.AlgorithmNegotiationError](err); ok && mismatch.What == "host key" {
		return errorf(Auth, "%s has no host key of a type that the Secret's known_hosts lists", t.address.host)
	}
	if strings.Contains(err.Error(), "unable to authenticate") { // The library has no type for it.
		return errorf(Auth, "%s refused the key for user %q", t.address.host, t.address.user)
	}
	return errorf(Transient, "the SSH handshake with %s failed", t.address.hostPort())
}

type sshSession struct {
	conn   net.Conn
	stop   func() bool
	input  io.Writer
	output *bufio.Reader
	asked  bool
}

func (s *sshSession) listing() io.Reader { return s.output }

func (s *sshSession) request(_ context.Context, body []byte) (io.Reader, error) {
	s.asked = true
	_, err := s.input.Write(body)
	return s.output, err
}

func (s *sshSession) close() {
	if s.input != nil && !s.asked {
		// Without this goodbye, the server logs an error for every poll.
		_, _ = s.input.Write(pktline.FlushPkt)
	}
	s.stop()
	_ = s.conn.Close()
}
