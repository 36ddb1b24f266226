// Command sandbox keeps a sandbox running in the background, for `make up` and `make down`.
// Run it in the project's top folder.
package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/tenure-operator/tenure/test/sandbox"
)

const (
	dir = ".sandbox"
	// control is a socket of the background process. Unlike a file with a process id, it cannot go stale.
	// A caller writes "up" or "down" on a line, and reads "ok" or an error.
	control = dir + "/control"
	ok      = "ok"
)

func main() {
	commands := map[string]func(context.Context) error{"up": up, "down": down, "serve": serve}
	if len(os.Args) != 2 || commands[os.Args[1]] == nil {
		fmt.Fprintln(os.Stderr, "Usage: sandbox up|down")
		os.Exit(2)
	}
	if err := commands[os.Args[1]](context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "sandbox:", err)
		os.Exit(1)
	}
}

func up(ctx context.Context) error {
	conn, err := dial(ctx)
	if err != nil {
		fmt.Println("==> Starting etcd, kube-apiserver, kube-controller-manager and the operator")
		if conn, err = spawn(ctx); err != nil {
			return err
		}
	}
	if err := ask(conn, "up"); err != nil {
		return fmt.Errorf("%w\nThe logs are in %s/", err, dir)
	}
	root, err := os.Getwd()
	if err != nil {
		return err
	}
	fmt.Printf("The sandbox is up. To use it:\n  export KUBECONFIG=%q PATH=%q\n", root+"/"+dir+"/kubeconfig", root+"/bin:$PATH")
	return nil
}

func down(ctx context.Context) error {
	if conn, err := dial(ctx); err == nil {
		if err := ask(conn, "down"); err != nil {
			fmt.Fprintln(os.Stderr, "sandbox:", err)
		}
	}
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	fmt.Println("The sandbox is down.")
	return nil
}

func dial(ctx context.Context) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "unix", control)
}

func ask(conn net.Conn, request string) error {
	defer conn.Close()
	if _, err := fmt.Fprintln(conn, request); err != nil {
		return err
	}
	reply, err := io.ReadAll(conn)
	if err == nil && string(reply) != ok {
		err = errors.New(cmp.Or(string(reply), "the background process ended"))
	}
	return err
}

// spawn starts the background process in a clean folder, hands it the listening socket, and connects to that.
func spawn(ctx context.Context) (net.Conn, error) {
	if err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700)); err != nil {
		return nil, err
	}
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: control})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	defer listener.Close()
	socket, err := listener.File()
	if err != nil {
		return nil, err
	}
	defer socket.Close()
	log, err := os.Create(dir + "/sandbox.log")
	if err != nil {
		return nil, err
	}
	defer log.Close()

	cmd := exec.CommandContext(ctx, os.Args[0], "serve")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = socket, log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return dial(ctx)
}

// serve runs the sandbox, and answers on the socket that is its standard input.
func serve(ctx context.Context) error {
	listener, err := net.FileListener(os.Stdin)
	if err != nil {
		return err
	}
	sb := sandbox.New(sandbox.Options{Dir: dir})
	startErr := sb.Start(ctx)
	for {
		conn, err := listener.Accept()
		if err != nil {
			return errors.Join(err, sb.Stop())
		}
		request, _ := bufio.NewReader(conn).ReadString('\n') // A caller that hung up asks for nothing.
		if startErr != nil || strings.TrimSpace(request) == "down" {
			err := errors.Join(startErr, sb.Stop())
			answer(conn, err)
			return err
		}
		// Someone may have stopped the operator to see what happens without it.
		answer(conn, sb.Manager.Ensure(ctx))
	}
}

func answer(conn net.Conn, err error) {
	defer conn.Close()
	reply := ok
	if err != nil {
		reply = err.Error()
	}
	_, _ = io.WriteString(conn, reply) // The caller may have been interrupted.
}
