package sandbox

import (
	"context"
	"io"
	"net"
)

// service stands in for the webhook Service: it hands each connection to a replica that answers.
type service struct {
	net.Listener
	backends func() []string
}

func listen(ctx context.Context, backends func() []string) (*service, error) {
	listener, err := listenOnLoopback(ctx)
	if err != nil {
		return nil, err
	}
	s := &service{Listener: listener, backends: backends}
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
		// Errors here only say that one side has hung up.
		go func() {
			_, _ = io.Copy(back, front)
			_ = back.Close()
		}()
		_, _ = io.Copy(front, back)
		return
	}
}

func listenOnLoopback(ctx context.Context) (net.Listener, error) {
	return new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(loopback, "0"))
}

func port(listener net.Listener) int {
	return listener.Addr().(*net.TCPAddr).Port //nolint:forcetypeassert // Every listener here is TCP.
}

// freeAddresses returns distinct loopback addresses on which nothing listens.
func freeAddresses(ctx context.Context, count int) ([]string, error) {
	addresses := make([]string, count)
	for i := range addresses {
		listener, err := listenOnLoopback(ctx)
		if err != nil {
			return nil, err
		}
		defer listener.Close() // Not before the rest are chosen, or a port could come twice.
		addresses[i] = listener.Addr().String()
	}
	return addresses, nil
}
