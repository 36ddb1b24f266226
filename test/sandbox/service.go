package sandbox

import (
	"context"
	"io"
	"math/rand/v2"
	"net"
	"strconv"
	"sync"
)

// service stands in for the webhook Service: it hands each connection to a replica that answers.
type service struct {
	net.Listener
	backends func() []string

	mu sync.Mutex
	// open has the connections to replicas.
	open map[net.Conn]bool
}

func listen(ctx context.Context, backends func() []string) (*service, error) {
	listener, err := listenOnLoopback(ctx, 0)
	if err != nil {
		return nil, err
	}
	s := &service{Listener: listener, backends: backends, open: map[net.Conn]bool{}}
	go func() {
		for {
			conn, err := s.Accept()
			if err != nil {
				return
			}
			go s.forward(context.WithoutCancel(ctx), conn)
		}
	}()
	return s, nil
}

func (s *service) forward(ctx context.Context, front net.Conn) {
	defer front.Close()
	for _, address := range s.backends() {
		back, err := new(net.Dialer).DialContext(ctx, "tcp", address)
		if err != nil {
			continue
		}
		s.join(front, back)
		return
	}
}

func (s *service) join(front, back net.Conn) {
	s.mu.Lock()
	s.open[back] = true
	s.mu.Unlock()

	// Errors here only say that one side has hung up.
	go func() {
		_, _ = io.Copy(back, front)
		_ = back.Close()
	}()
	_, _ = io.Copy(front, back)

	s.mu.Lock()
	delete(s.open, back)
	s.mu.Unlock()
}

// hangUp closes the connections to a replica, which the API server would otherwise go on using.
func (s *service) hangUp(address string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for back := range s.open {
		if back.RemoteAddr().String() == address {
			_ = back.Close()
		}
	}
}

func listenOnLoopback(ctx context.Context, port int) (net.Listener, error) {
	return new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(loopback, strconv.Itoa(port)))
}

func port(listener net.Listener) int {
	return listener.Addr().(*net.TCPAddr).Port //nolint:forcetypeassert // Every listener here is TCP.
}

// freeAddresses returns distinct loopback addresses on which nothing listens. Their ports are below those that the
// kernel hands out, or another test's server could be given one before the caller binds it.
func freeAddresses(ctx context.Context, count int) (addresses []string, err error) {
	const lowest, firstEphemeral, tries = 10_000, 32_768, 100
	for range tries {
		var listener net.Listener
		if listener, err = listenOnLoopback(ctx, lowest+rand.IntN(firstEphemeral-lowest)); err != nil {
			continue
		}
		defer listener.Close() // Not before the rest are chosen, or a port could come twice.
		if addresses = append(addresses, listener.Addr().String()); len(addresses) == count {
			return addresses, nil
		}
	}
	return nil, err
}
