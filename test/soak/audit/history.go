package audit

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"
)

// Policy is the audit policy that the log must be written under: every write, with both its bodies.
const Policy = `
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
omitManagedFields: true
rules:
- {level: Metadata, nonResourceURLs: [/version]}
- {level: None, users: ["system:apiserver"]}
- {level: Metadata, verbs: [create, update], resources: [{group: coordination.k8s.io}]}
- {level: None, resources: [{group: coordination.k8s.io}, {group: authorization.k8s.io}, {group: authentication.k8s.io}]}
- {level: RequestResponse, verbs: [create, update, patch, delete, deletecollection]}
`

const (
	operatorUser    = "system:serviceaccount:tenure-system:tenure"
	adminAccount    = "system:serviceaccount:tenure-system:tenure-admin"
	controllersUser = "system:kube-controller-manager"

	credentialID = "authentication.kubernetes.io/credential-id"
)

// request is a write that took effect, or may have.
type request struct {
	key                Key
	user, account      string
	received, answered time.Time
	// process tells one life of a replica from all others, by its token.
	process string
	// certain is false after a server error, which leaves open whether the write was stored.
	certain bool
}

// byPerson tells the test's own writes, which are the wishes that all others are judged by.
func (r *request) byPerson() bool { return r.user != operatorUser && r.user != controllersUser }

// state is an object as a write left it. If that is not certain, it is what the write asked for.
type state struct {
	request
	object

	created bool
}

type deletion struct {
	request

	collection    bool
	preconditions metav1.Preconditions
}

// history is what the audit log says of every object.
type history struct {
	states    map[Key][]*state
	deletions []*deletion
	// deleted holds when each object's deletion was first asked for. The workload uses no owner's name twice.
	deleted  map[Key]time.Time
	policies []Key
	// renewals are the operator's writes of its lease.
	renewals []request
	commits  map[Key][]Commit
	secrecy  *secrecy
}

func read(log io.Reader) (*history, error) {
	h := &history{states: map[Key][]*state{}, deleted: map[Key]time.Time{}, secrecy: newSecrecy()}
	for lines := bufio.NewReader(log); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return h, nil // A line with no end is still being written.
		}
		var event auditv1.Event
		if err = cmp.Or(err, json.Unmarshal(line, &event)); err == nil {
			err = h.add(&event)
		}
		if err != nil {
			return nil, fmt.Errorf("reading the audit entry %.300s: %w", line, err)
		}
	}
}

func (h *history) add(event *auditv1.Event) error {
	ref := event.ObjectRef
	if ref == nil || event.ResponseStatus == nil {
		return nil
	}
	r := request{
		key: Key{ref.Resource, ref.Namespace, ref.Name}, user: event.User.Username, account: event.User.Username,
		received: event.RequestReceivedTimestamp.Time, answered: event.StageTimestamp.Time,
		process: strings.Join(event.User.Extra[credentialID], ""),
		certain: event.ResponseStatus.Code < http.StatusMultipleChoices,
	}
	if event.ImpersonatedUser != nil {
		r.account = event.ImpersonatedUser.Username
	}
	if ref.Resource == "namespaces" {
		r.key.Namespace = ""
	}
	var asked, stored []byte
	if event.RequestObject != nil {
		asked = event.RequestObject.Raw
	}
	if event.ResponseObject != nil {
		stored = event.ResponseObject.Raw
	}
	h.secrecy.note(r.key, ref.Subresource, asked)

	switch refused := !r.certain && event.ResponseStatus.Code < http.StatusInternalServerError; {
	case refused, strings.Contains(event.RequestURI, "dryRun="):
		return nil
	case strings.HasPrefix(event.Verb, "delete"):
		return h.addDeletion(r, event.Verb == "deletecollection", asked)
	case ref.Resource == "events":
		return nil
	case ref.Resource == "leases":
		if r.user == operatorUser {
			h.renewals = append(h.renewals, r)
		}
		return nil
	case r.certain:
		return h.addState(&state{request: r, created: event.ResponseStatus.Code == http.StatusCreated}, stored)
	default:
		return h.addState(&state{request: r}, asked)
	}
}

func (h *history) addDeletion(r request, collection bool, body []byte) error {
	var options struct{ Preconditions metav1.Preconditions }
	if body != nil {
		if err := json.Unmarshal(body, &options); err != nil {
			return err
		}
	} else if !r.certain {
		return nil // It failed before its options were read.
	}
	h.deletions = append(h.deletions, &deletion{request: r, collection: collection, preconditions: options.Preconditions})
	if first, known := h.deleted[r.key]; !known || r.received.Before(first) {
		h.deleted[r.key] = r.received
	}
	return nil
}

func (h *history) addState(s *state, body []byte) error {
	if body == nil || body[0] != '{' {
		return nil // A JSON patch is a list.
	}
	if err := json.Unmarshal(body, &s.object); err != nil {
		return err
	}
	if s.Name == "" {
		return nil // A merge patch is no whole object.
	}
	s.key.Name = s.Name
	if s.key.isPolicy() && h.states[s.key] == nil {
		h.policies = append(h.policies, s.key)
	}
	h.states[s.key] = append(h.states[s.key], s)
	return nil
}

// before returns the states that an object may have had by an instant.
func (h *history) before(key Key, at time.Time) []*state {
	return where(h.states[key], func(s *state) bool { return s.received.Before(at) })
}

func (h *history) deletedBefore(key Key, at time.Time) bool {
	asked, known := h.deleted[key]
	return known && asked.Before(at)
}

// inForce returns the states of one of Tenure's resources that the operator may be acting on at an instant. A spec
// counts from when it was sent, until the status reports a later one.
func (h *history) inForce(key Key, at time.Time) []*state {
	var observed int64
	states := h.before(key, at)
	for _, s := range states {
		if s.certain && s.answered.Before(at) {
			observed = max(observed, s.Status.ObservedGeneration)
		}
	}
	return where(states, func(s *state) bool { return s.certain && s.Generation >= observed })
}

// victims returns the states that an object may have had when it was deleted. The preconditions name exactly one,
// unless the reply to the write that made it was lost.
func (h *history) victims(d *deletion) []*state {
	var latest *state
	var possible []*state
	for _, s := range h.before(d.key, d.received) {
		switch uid, version := d.preconditions.UID, d.preconditions.ResourceVersion; {
		case !s.certain:
			possible = append(possible, s)
		case uid != nil && s.UID != *uid:
		case version != nil && s.ResourceVersion == *version:
			return []*state{s}
		case latest == nil || s.version() > latest.version():
			latest = s
		}
	}
	if latest == nil {
		return possible
	}
	return append(possible, latest)
}

func where[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}
