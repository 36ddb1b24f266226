// Package kustomize runs kustomize in a child process that sees only the files it is handed.
//
// As a library, kustomize fetches any path that looks like a URL, runs git, keeps its schema in globals,
// calls log.Fatal, cannot be interrupted, and lets a few lines of patches take any amount of memory. A
// process boundary contains all of that, and gives the memory back after the build.
//
// The child is this same program. Importing the package is all that it takes: see init in child.go.
package kustomize

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"
)

const (
	// MaxMemory bounds the heap of one build. 13 MiB of CRDs need about 150 MiB.
	MaxMemory = 320 << 20
	// MaxTime bounds one build.
	MaxTime = 2 * time.Minute
)

// turns bounds the children that run at once. With two, one slow build does not stop all others.
var turns = make(chan struct{}, 2)

// Files is the repository. Names are clean, relative to its root, and never lead out of it.
type Files interface {
	// Locate returns the name that is left when symbolic links have been followed.
	Locate(name string) (target string, isDir bool, err error)
	Read(name string) ([]byte, error)
}

// RefusalError is a failure that the same files would cause again.
type RefusalError string

func (r RefusalError) Error() string { return string(r) }

// ErrRemote refuses a base or a file that is not in the repository.
const ErrRemote RefusalError = "remote bases and files are refused; copy them into the repository, or give them a track of their own"

// Worker runs builds one after another, in a child that starts with the first. The zero value is ready.
type Worker struct {
	child    *exec.Cmd
	requests *json.Decoder
	replies  *json.Encoder
}

// Build returns the objects of the kustomization in dir, as JSON. An error that is no RefusalError is worth another try.
func (w *Worker) Build(ctx context.Context, files Files, dir string) ([]json.RawMessage, error) {
	if w.child == nil {
		select {
		case turns <- struct{}{}:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		if err := w.start(); err != nil {
			<-turns
			return nil, err
		}
	}
	ctx, cancel := context.WithTimeoutCause(ctx, MaxTime, RefusalError(fmt.Sprintf("kustomize takes longer than the limit of %s", MaxTime)))
	defer cancel()
	process := w.child.Process
	defer context.AfterFunc(ctx, func() { _ = process.Kill() })()

	outcome, err := w.serve(files, dir)
	switch {
	case err != nil:
		return nil, cmp.Or(context.Cause(ctx), crash(w.stop()))
	case outcome.Refusal != "":
		return nil, outcome.Refusal
	}
	return outcome.Objects, nil
}

// Close ends the child.
func (w *Worker) Close() {
	if w.child != nil {
		w.stop()
	}
}

func (w *Worker) start() error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	child := exec.Command(program) //nolint:noctx // It outlives one build, and Build kills it when the context ends.
	// With no PATH there is no git and no helm to run.
	child.Env = []string{childVariable + "=1"}
	input, inputErr := child.StdinPipe()
	output, outputErr := child.StdoutPipe()
	if err := errors.Join(inputErr, outputErr); err != nil {
		return err
	}
	if err := child.Start(); err != nil {
		return err
	}
	w.child, w.requests, w.replies = child, json.NewDecoder(output), json.NewEncoder(input)
	return nil
}

func (w *Worker) stop() (exitCode int) {
	_ = w.child.Process.Kill()
	_ = w.child.Wait()
	exitCode, w.child = w.child.ProcessState.ExitCode(), nil
	<-turns
	return exitCode
}

// serve answers the child's requests for files until it sends the outcome.
func (w *Worker) serve(files Files, dir string) (request, error) {
	for next := (reply{Name: dir}); ; {
		var asked request
		if err := errors.Join(w.replies.Encode(next), w.requests.Decode(&asked)); err != nil {
			return asked, err
		}
		var err error
		switch next = (reply{}); {
		case asked.Locate != "":
			next.Name, next.IsDir, err = files.Locate(asked.Locate)
		case asked.Read != "":
			next.Content, err = files.Read(asked.Read)
		default:
			return asked, nil
		}
		if err != nil {
			next.Error = err.Error()
		}
	}
}

func crash(exitCode int) error {
	switch exitCode {
	case exitOutOfMemory:
		return RefusalError(fmt.Sprintf("kustomize needs more than the limit of %d MiB of memory", MaxMemory>>20))
	case -1:
		return errors.New("kustomize was killed")
	}
	return RefusalError("kustomize crashed; run kubectl kustomize on the folder to see why")
}

// request is what the child sends: a name to locate, a name to read, or else the outcome.
type request struct {
	Locate, Read string
	Objects      []json.RawMessage
	Refusal      RefusalError
}

// reply answers a request. One that answers none names the folder to build.
type reply struct {
	Name    string
	IsDir   bool
	Content []byte
	Error   string
}
