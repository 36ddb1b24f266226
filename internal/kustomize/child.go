package kustomize

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"sync/atomic"
	"time"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"
)

const (
	childVariable   = "TENURE_KUSTOMIZE_CHILD"
	exitOutOfMemory = 3
	// mountPoint is where kustomize sees the repository. At "/", a path that climbs out would be cleaned
	// into one that stays in.
	mountPoint = "/.repository"
)

// init turns the program into the child before its main runs, so that no command or test can forget to.
func init() {
	if os.Getenv(childVariable) != "" {
		runChild()
	}
}

func runChild() {
	parent := &parentFiles{requests: json.NewEncoder(os.Stdout), replies: json.NewDecoder(os.Stdin)}
	os.Stdout = os.Stderr
	var dialed atomic.Bool
	http.DefaultTransport = &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
		dialed.Store(true)
		return nil, ErrRemote
	}}
	go watchMemory()
	for {
		objects, err := build(parent, parent.receive().Name)
		outcome := request{Objects: objects}
		if dialed.Swap(false) {
			outcome = request{Refusal: ErrRemote}
		} else if err != nil {
			outcome = request{Refusal: describe(err)}
		}
		parent.send(outcome)
	}
}

func watchMemory() {
	debug.SetMemoryLimit(MaxMemory * 3 / 4) // The collector gets its chance first.
	debug.SetMaxStack(MaxMemory / 8)
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for range time.Tick(5 * time.Millisecond) {
		if metrics.Read(heap); heap[0].Value.Uint64() > MaxMemory {
			os.Exit(exitOutOfMemory)
		}
	}
}

func build(files filesys.FileSystem, dir string) ([]json.RawMessage, error) {
	// Parsing the built-in schema is slow, so it is kept for the next build unless this one replaced it.
	defer func(before string) {
		if openapi.GetSchemaVersion() != before {
			openapi.ResetOpenAPI()
		}
	}(openapi.GetSchemaVersion())
	// Overlays may share single files, as they can under Flux. files keeps them within the repository.
	options := &krusty.Options{LoadRestrictions: types.LoadRestrictionsNone, PluginConfig: types.DisabledPluginConfig()}
	resources, err := krusty.MakeKustomizer(options).Run(files, path.Join(mountPoint, dir))
	if err != nil {
		return nil, err
	}
	var objects []json.RawMessage
	for _, resource := range resources.Resources() {
		object, err := resource.MarshalJSON()
		if err != nil {
			return nil, fmt.Errorf("%s %q cannot be written as JSON; quote its keys that are not strings", resource.GetKind(), resource.GetName())
		}
		objects = append(objects, object)
	}
	return objects, nil
}

// parentFiles is the parent's Files, in the form that kustomize takes.
type parentFiles struct {
	// A build calls only the methods below. Any other panics, which fails the build.
	filesys.FileSystem
	requests *json.Encoder
	replies  *json.Decoder
}

func (p *parentFiles) CleanedAbs(mounted string) (filesys.ConfirmedDir, string, error) {
	found, err := p.ask(mounted, func(name string) request { return request{Locate: name} })
	if err != nil {
		return "", "", err
	}
	if found.IsDir {
		return filesys.ConfirmedDir(filepath.Join(mountPoint, found.Name)), "", nil
	}
	return filesys.ConfirmedDir(filepath.Join(mountPoint, path.Dir(found.Name))), path.Base(found.Name), nil
}

func (p *parentFiles) ReadFile(mounted string) ([]byte, error) {
	found, err := p.ask(mounted, func(name string) request { return request{Read: name} })
	return found.Content, err
}

// RemoveAll is how kustomize tidies up after a clone that it could not start.
func (*parentFiles) RemoveAll(string) error { return nil }

func (p *parentFiles) ask(mounted string, about func(name string) request) (reply, error) {
	name, inside := strings.CutPrefix(path.Clean(filepath.ToSlash(mounted))+"/", mountPoint+"/")
	if !inside {
		return reply{}, fmt.Errorf("%q leads out of the repository", mounted)
	}
	p.send(about(path.Clean(name)))
	answer := p.receive()
	if answer.Error != "" {
		return answer, errors.New(path.Clean(name) + ": " + answer.Error)
	}
	return answer, nil
}

// send and receive end the child once the parent has gone.
func (p *parentFiles) send(message request) {
	if p.requests.Encode(message) != nil {
		os.Exit(0)
	}
}

func (p *parentFiles) receive() (message reply) {
	if p.replies.Decode(&message) != nil {
		os.Exit(0)
	}
	return message
}
