package gitserver

import (
	"bytes"
	"context"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"strings"
	"sync"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

type sshServer struct {
	server     *Server
	listener   net.Listener
	config     *ssh.ServerConfig
	identity   []byte
	knownHosts string
	running    sync.WaitGroup
}

func startSSH(server *Server) (*sshServer, error) {
	_, userKey, err1 := ed25519.GenerateKey(nil)
	_, listedKey, err2 := ed25519.GenerateKey(nil)
	unlistedKey, err3 := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err := errors.Join(err1, err2, err3); err != nil {
		return nil, err
	}
	user, err1 := ssh.NewSignerFromKey(userKey)
	listed, err2 := ssh.NewSignerFromKey(listedKey)
	unlisted, err3 := ssh.NewSignerFromKey(unlistedKey)
	identity, err4 := ssh.MarshalPrivateKey(userKey, "")
	if err := errors.Join(err1, err2, err3, err4); err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(server.ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &sshServer{
		server:     server,
		listener:   listener,
		identity:   pem.EncodeToMemory(identity),
		knownHosts: knownhosts.Line([]string{listener.Addr().String()}, listed.PublicKey()) + "\n",
		config: &ssh.ServerConfig{PublicKeyCallback: func(_ ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
			if !bytes.Equal(key.Marshal(), user.PublicKey().Marshal()) {
				return nil, errors.New("unknown key")
			}
			return &ssh.Permissions{}, nil
		}},
	}
	// Like the forges, it has keys of several types, and a Go client prefers the one that known_hosts lacks.
	s.config.AddHostKey(unlisted)
	s.config.AddHostKey(listed)
	s.running.Go(s.accept)
	return s, nil
}

func (s *sshServer) close() {
	_ = s.listener.Close()
	s.running.Wait()
}

func (s *sshServer) accept() {
	for {
		conn, err := s.listener.Accept()
		if err != nil {
			return
		}
		s.running.Go(func() { s.serve(conn) })
	}
}

func (s *sshServer) serve(conn net.Conn) {
	ctx, cancel := context.WithCancel(s.server.ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	_, channels, requests, err := ssh.NewServerConn(conn, s.config)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	for offered := range channels {
		if channel, requests, err := offered.Accept(); err == nil {
			s.running.Go(func() { s.session(ctx, channel, requests) })
		}
	}
}

func (s *sshServer) session(ctx context.Context, channel ssh.Channel, requests <-chan *ssh.Request) {
	defer func() { _ = channel.Close() }()
	for request := range requests {
		var exec struct{ Command string }
		_ = ssh.Unmarshal(request.Payload, &exec)
		path, isUploadPack := strings.CutPrefix(exec.Command, "git-upload-pack ")
		if _ = request.Reply(isUploadPack, nil); isUploadPack {
			s.uploadPack(ctx, channel, s.server.repository(strings.Trim(path, "'")))
			return
		}
	}
}

func (s *sshServer) uploadPack(ctx context.Context, channel ssh.Channel, repository *Repository) {
	repository.listings.Add(1)
	fault := repository.awaitFault(ctx)
	if fault == ServerError {
		_, _ = io.WriteString(channel.Stderr(), ErrorBody)
		return
	}
	git := s.server.command("upload-pack", "--strict", repository.dir())
	git.Stdout, git.Stderr = &reply{to: channel, repository: repository, fault: fault}, channel.Stderr()
	input, err := git.StdinPipe()
	if err != nil {
		return
	}
	go func() {
		defer func() { _ = input.Close() }()
		var length [4]byte
		if _, err := io.ReadFull(channel, length[:]); err == nil && string(length[:]) != "0000" {
			repository.fetches.Add(1)
		}
		_, _ = io.Copy(input, io.MultiReader(bytes.NewReader(length[:]), channel))
	}()
	var exit struct{ Status uint32 }
	if git.Run() != nil {
		exit.Status = 128
	}
	_, _ = channel.SendRequest("exit-status", false, ssh.Marshal(exit))
}
