package sandbox

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"
)

const (
	auditLog    = "audit.log"
	auditPolicy = `
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
- {level: None, users: ["system:apiserver"]}
- {level: None, users: ["` + controllersUser + `"], verbs: [get, list, watch]}
- {level: Metadata, verbs: [watch], omitStages: [ResponseComplete]}
- {level: Metadata}
`
)

// Request is one entry of the API server's audit log.
type Request struct {
	// Received is when the request arrived, and Answered when the reply ended or the watch began.
	Received, Answered time.Time
	// User sent the request, and As is whom they impersonated, if anyone.
	User, As string
	Verb     string
	// Resource is the plural name with any subresource, such as "pods/status". It is empty for discovery.
	Resource        string
	Namespace, Name string
	URI             string
	Code            int32
}

func (r Request) String() string {
	return fmt.Sprintf("%s %s: %d", r.Verb, r.URI, r.Code)
}

// Requests can be narrowed step by step, as in recording.Operator(t).In(namespace).Writes().
type Requests []Request

// Where keeps the requests that pass a test.
func (rs Requests) Where(keep func(Request) bool) Requests {
	return slices.DeleteFunc(slices.Clone(rs), func(r Request) bool { return !keep(r) })
}

// In keeps the requests in any of the namespaces.
func (rs Requests) In(namespaces ...string) Requests {
	return rs.Where(func(r Request) bool { return slices.Contains(namespaces, r.Namespace) })
}

// Verb keeps the requests with any of the verbs.
func (rs Requests) Verb(verbs ...string) Requests {
	return rs.Where(func(r Request) bool { return slices.Contains(verbs, r.Verb) })
}

// Resource keeps the requests for any of the resources.
func (rs Requests) Resource(resources ...string) Requests {
	return rs.Where(func(r Request) bool { return slices.Contains(resources, r.Resource) })
}

// Named keeps the requests for an object with any of the names.
func (rs Requests) Named(names ...string) Requests {
	return rs.Where(func(r Request) bool { return slices.Contains(names, r.Name) })
}

// Writes keeps the requests that try to change something, which dry runs and reviews do not.
func (rs Requests) Writes() Requests {
	return rs.Verb("create", "update", "patch", "delete", "deletecollection").Where(func(r Request) bool {
		return !strings.Contains(r.URI, "dryRun=") && !strings.HasSuffix(r.Resource, "reviews")
	})
}

// Recording is the part of the audit log that follows a call of Record.
type Recording struct {
	sandbox *Sandbox
	start   time.Time
	offset  int64
	seen    Requests
}

// Record starts a recording. It needs Options.Audit.
func (s *Sandbox) Record(t testing.TB) *Recording {
	t.Helper()
	require.True(t, s.options.Audit, "Record needs Options.Audit")
	info, err := os.Stat(s.path(auditLog))
	require.NoError(t, err)
	return &Recording{sandbox: s, start: time.Now().Truncate(time.Microsecond), offset: info.Size()}
}

// AuditLog returns the path of the audit log, once it has every request that was answered so far.
func (s *Sandbox) AuditLog(t testing.TB) string {
	t.Helper()
	s.Record(t).All(t)
	return s.path(auditLog)
}

// Operator returns the managers' requests so far, under any account, but not those of leader election.
func (r *Recording) Operator(t testing.TB) Requests {
	t.Helper()
	return r.All(t).Where(func(r Request) bool {
		// Leader election alone uses the core group's events.
		election := r.Namespace == Namespace && (r.Resource == "leases" || r.Resource == "events" && strings.HasPrefix(r.URI, "/api/"))
		return r.User == OperatorUser && !election
	})
}

// All returns the requests that were answered so far, but not the control plane's own reads.
func (r *Recording) All(t testing.TB) Requests {
	t.Helper()
	// An entry is written just after its reply. So send one more request, and read up to that.
	marker := "/version?marker=" + unique("audit")
	_, err := r.sandbox.get(t.Context(), r.sandbox.Config.Host+marker)
	require.NoError(t, err)
	Until(t, "the audit log has caught up", func() error {
		require.NoError(t, r.read())
		if !slices.ContainsFunc(r.seen, func(r Request) bool { return r.URI == marker }) {
			return errors.New("it lacks " + marker)
		}
		return nil
	})
	return slices.Clone(r.seen)
}

func (r *Recording) read() error {
	file, err := os.Open(r.sandbox.path(auditLog))
	if err != nil {
		return err
	}
	defer file.Close()
	// One byte early, so that the first line is always the end of an entry from before the offset.
	if _, err := file.Seek(r.offset-1, io.SeekStart); err != nil {
		return err
	}
	lines := bufio.NewReader(file)
	for first := true; ; first = false {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil // The API server has not finished this line.
		} else if err != nil {
			return err
		}
		r.offset += int64(len(line))
		if first {
			r.offset--
			continue
		}
		var event auditv1.Event
		if err := json.Unmarshal(line, &event); err != nil {
			return err
		}
		if !event.RequestReceivedTimestamp.Time.Before(r.start) {
			r.seen = append(r.seen, requestOf(&event))
		}
	}
}

func requestOf(event *auditv1.Event) Request {
	request := Request{
		Received: event.RequestReceivedTimestamp.Time,
		Answered: event.StageTimestamp.Time,
		User:     event.User.Username,
		Verb:     event.Verb,
		URI:      event.RequestURI,
	}
	if user := event.ImpersonatedUser; user != nil {
		request.As = user.Username
	}
	if object := event.ObjectRef; object != nil {
		request.Resource = path.Join(object.Resource, object.Subresource)
		request.Namespace, request.Name = object.Namespace, object.Name
	}
	if status := event.ResponseStatus; status != nil {
		request.Code = status.Code
	}
	return request
}
