package audit

import (
	"encoding/json"
	"path"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The marks are spelled out again, so that a wrong constant in Tenure is not wrong here too.
const (
	keepMark    = "tenure.dev/keep"
	ttlMark     = "tenure.dev/ttl"
	runMark     = "tenure.dev/run"
	approveMark = "tenure.dev/approve"
	ownerMark   = "tenure.dev/owner-reference"
)

// Key addresses an object. Resource is the plural name, without the group.
type Key struct {
	Resource, Namespace, Name string
}

func (k Key) String() string { return path.Join(k.Resource, k.Namespace, k.Name) }

func (k Key) isTrack() bool { return strings.HasSuffix(k.Resource, "gittracks") }

func (k Key) isPolicy() bool { return strings.HasSuffix(k.Resource, "cleanuppolicies") }

func (k Key) holdsData() bool {
	return k.Resource == "namespaces" || k.Resource == "persistentvolumeclaims"
}

// reference is an object as marks and holds name it.
type reference struct {
	Kind, Namespace, Name string
}

func (r reference) key() Key { return Key{strings.ToLower(r.Kind) + "s", r.Namespace, r.Name} }

// object has the fields that the rules read, from all kinds.
type object struct {
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		ServiceAccountName, ServiceAccountNamespace string

		OwnershipMode string

		TargetNamespaces                  []string
		Secrets, ConfigMaps, RoleBindings []struct{ Name string }

		TTLSecondsAfterFinished *int

		Schedule        string
		Match, Exclude  filters
		MaxDeletions    *int
		DryRun, Suspend bool
	}
	Status struct {
		ObservedGeneration int64
		AppliedCommit      string
		Phase              string
		Run                struct{ Job string }
		Held               hold
		RunOnce            []runRecord
		LastExecutionTime  metav1.Time
		Conditions         []condition
	}
}

type hold struct {
	Digest string
	Count  int
	Sample []reference
}

type runRecord struct {
	Object      reference
	Unconfirmed bool
}

type condition struct{ Type, Status string }

// removesItself tells a Job that Kubernetes deletes once it has finished.
func (s *state) removesItself() bool {
	return s.key.Resource == "jobs" && s.Spec.TTLSecondsAfterFinished != nil
}

func (o *object) finished() bool {
	return slices.Contains(o.Status.Conditions, condition{"Complete", "True"}) || slices.Contains(o.Status.Conditions, condition{"Failed", "True"})
}

func (o *object) version() int {
	version, _ := strconv.Atoi(o.ResourceVersion) // A request's body may have none.
	return version
}

func (o *object) kept() bool {
	return o.Labels[keepMark] == "true" || o.Annotations[keepMark] == "true" || o.Annotations["helm.sh/resource-policy"] == "keep"
}

// ownerOf returns the owner that an object's mark names, unless the mark was copied from another object.
func ownerOf(meta *metav1.ObjectMeta) (Key, bool) {
	var mark struct {
		reference

		Object string
	}
	if json.Unmarshal([]byte(meta.Annotations[ownerMark]), &mark) != nil {
		return Key{}, false
	}
	return mark.key(), strings.HasSuffix(mark.Object, "/"+path.Join(meta.Namespace, meta.Name))
}
