// Package gitserver serves real git repositories on loopback, for tests, the benchmark and the demo:
// git's own http-backend behind HTTP and HTTPS, and its upload-pack behind SSH.
//
//	repo := gitserver.New(t).Create("shop")
//	commit := repo.Commit(gitserver.Files{"app/config.yaml": manifest})
//	track.Spec.Repository = repo.HTTPURL()
package gitserver

import (
	"context"
	"crypto/rand"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync"
)

// Username is the one user that HTTPS knows.
const Username = "deploy"

// T is the part of testing.TB that New needs.
type T interface {
	Helper()
	Fatal(args ...any)
	TempDir() string
	Cleanup(func())
}

// Server serves every repository under one folder. HTTP is anonymous; HTTPS and SSH need the
// credentials that HTTPSSecret and SSHSecret return.
type Server struct {
	root, git string
	fatal     func(args ...any)
	ctx       context.Context // Ends with Close, which frees requests that hang.
	cancel    context.CancelFunc

	http, https *httptest.Server
	ssh         *sshServer

	mu           sync.Mutex
	password     string
	repositories map[string]*Repository
}

// New starts a server that ends with the test. A git command that fails ends the test.
func New(t T) *Server {
	t.Helper()
	server, err := Start(t.TempDir(), t.Fatal)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	return server
}

// Start serves the repositories under root until Close. It reports a git command that fails to fatal.
func Start(root string, fatal func(args ...any)) (*Server, error) {
	git, err := exec.LookPath("git")
	if err != nil {
		return nil, fmt.Errorf("git is needed to serve repositories: %w", err)
	}
	s := &Server{root: root, git: git, fatal: fatal, password: rand.Text(), repositories: map[string]*Repository{}}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	if s.ssh, err = startSSH(s); err != nil {
		return nil, err
	}
	s.http = httptest.NewServer(http.HandlerFunc(s.serveHTTP))
	s.https = httptest.NewUnstartedServer(s.authenticated(s.serveHTTP))
	s.https.Config.ErrorLog = log.New(io.Discard, "", 0) // Clients that distrust the CA are expected.
	s.https.StartTLS()
	return s, nil
}

// Close stops the server.
func (s *Server) Close() {
	s.cancel()
	s.ssh.close()
	s.http.Close()
	s.https.Close()
}

// URL is the base of the anonymous HTTP addresses.
func (s *Server) URL() string { return s.http.URL }

// HTTPSSecret returns the data of a Secret for HTTPS: username, password and ca.crt.
func (s *Server) HTTPSSecret() map[string][]byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	return map[string][]byte{
		"username": []byte(Username),
		"password": []byte(s.password),
		"ca.crt":   pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.https.Certificate().Raw}),
	}
}

// RotatePassword makes HTTPS refuse the password that HTTPSSecret has returned so far.
func (s *Server) RotatePassword() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.password = rand.Text()
}

// SSHSecret returns the data of a Secret for SSH: identity and known_hosts.
func (s *Server) SSHSecret() map[string][]byte {
	return map[string][]byte{"identity": s.ssh.identity, "known_hosts": []byte(s.ssh.knownHosts)}
}

// repository returns the record for a request's path, also of a repository that Create did not make.
func (s *Server) repository(path string) *Repository {
	name, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.repositories[name] == nil {
		s.repositories[name] = &Repository{server: s, name: name, healed: make(chan struct{})}
	}
	return s.repositories[name]
}

// isolated keeps the developer's own git configuration out.
var isolated = []string{
	"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
	"GIT_COMMITTER_NAME=Tenure", "GIT_COMMITTER_EMAIL=tenure@example.com",
}

func (s *Server) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(s.ctx, s.git, args...)
	command.Env = append([]string{"PATH=" + os.Getenv("PATH")}, isolated...)
	return command
}
