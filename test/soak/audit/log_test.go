package audit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"
	"sigs.k8s.io/yaml"
)

// Who sends a request. The operator impersonates all but the first three.
const (
	person    = "admin"
	operator  = operatorUser
	collector = controllersUser
	admin     = adminAccount
	tenant    = "system:serviceaccount:home:tenant"
)

// script writes an audit log, one entry a second.
type script struct {
	*testing.T
	Evidence

	log      bytes.Buffer
	now      time.Time
	revision int
	// versions holds each object's latest resource version.
	versions map[Key]string
	uids     map[Key]types.UID
	// lost makes the next request end in a server error, although it takes effect.
	lost bool
	// process is the one of the operator's that sends its requests.
	process string
}

func newScript(t *testing.T) *script {
	return &script{
		T: t, Commits: map[Key][]Commit{}, now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC),
		versions: map[Key]string{}, uids: map[Key]types.UID{},
	}
}

func at(resource, name string) Key { return Key{resource, "home", name} }

func (s *script) entry(who, verb string, key Key, subresource string, code int32, body []byte) {
	s.now = s.now.Add(time.Second)
	event := auditv1.Event{
		Verb: verb, User: authenticationv1.UserInfo{Username: who},
		ObjectRef:                &auditv1.ObjectReference{Resource: key.Resource, Namespace: key.Namespace, Name: key.Name, Subresource: subresource},
		RequestReceivedTimestamp: metav1.NewMicroTime(s.now), StageTimestamp: metav1.NewMicroTime(s.now.Add(time.Millisecond)),
		ResponseStatus: &metav1.Status{Code: code}, RequestObject: &runtime.Unknown{Raw: body}, ResponseObject: &runtime.Unknown{Raw: body},
	}
	if who == admin || who == tenant {
		event.User.Username, event.ImpersonatedUser = operator, &authenticationv1.UserInfo{Username: who}
	}
	if event.User.Username == operator {
		event.User.Extra = map[string]authenticationv1.ExtraValue{credentialID: {s.process}}
	}
	if s.lost {
		s.lost, event.ResponseStatus.Code, event.ResponseObject = false, http.StatusInternalServerError, nil
	}
	require.NoError(s, json.NewEncoder(&s.log).Encode(event))
}

// write stores a whole object, given as YAML without its outer braces.
func (s *script) write(who string, key Key, format string, args ...any) {
	var obj unstructured.Unstructured
	require.NoError(s, yaml.Unmarshal(fmt.Appendf(nil, "{"+format+"}", args...), &obj.Object))
	code, subresource := int32(http.StatusOK), ""
	if s.versions[key] == "" {
		code, s.uids[key] = http.StatusCreated, types.UID(fmt.Sprint("uid-", s.revision))
	} else if who == operator && obj.Object["status"] != nil {
		subresource = "status"
	}
	s.revision++
	s.versions[key] = strconv.Itoa(s.revision)
	obj.SetNamespace(key.Namespace)
	obj.SetName(key.Name)
	if !s.lost {
		obj.SetUID(s.uids[key])
		obj.SetResourceVersion(s.versions[key])
	}
	body, err := json.Marshal(obj.Object)
	require.NoError(s, err)
	s.entry(who, "update", key, subresource, code, body)
}

// make stores an object that has an owner's marks.
func (s *script) make(who string, key Key, kind, owner string) {
	s.write(who, key, "metadata: {annotations: {%s}}", mark(key, kind, owner))
}

func mark(on Key, kind, owner string) string {
	return fmt.Sprintf(`%s: '{"kind":%q,"namespace":"home","name":%q,"object":%q}'`, ownerMark, kind, owner, path.Join("Kind", on.Namespace, on.Name))
}

func (s *script) delete(who string, key Key) {
	s.entry(who, "delete", key, "", http.StatusOK, fmt.Appendf(nil, `{"preconditions":{"uid":%q,"resourceVersion":%q}}`, s.uids[key], s.versions[key]))
	delete(s.versions, key)
}

func (s *script) commit(id string, declared map[Key]Manifest) {
	s.now = s.now.Add(time.Second)
	s.Commits[track] = append(s.Commits[track], Commit{ID: id, At: s.now, Declared: declared})
}

func (s *script) check() *Report {
	s.Log = &s.log
	report, err := Check(s.Evidence)
	require.NoError(s, err)
	return report
}
