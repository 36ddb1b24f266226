// Package ownership reads and writes the marks that say who owns an object, and who wants it kept.
package ownership

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"github.com/tenure-operator/tenure/apis/shared"
)

// reference is the stored form of the owner annotation.
type reference struct {
	shared.ObjectRef

	// Object is what the mark was written on. It tells a mark from a copy of one.
	Object string `json:"object"`
}

// Label returns the value of the owner label on owner's objects: a readable part of its name, and a hash
// that tells it from every other owner.
func Label(owner shared.ObjectRef) string {
	const readable = 38
	hash := sha256.Sum256([]byte(owner.String()))
	return fmt.Sprintf("%s-%x", owner.Name[:min(len(owner.Name), readable)], hash[:12])
}

// Mark writes both owner marks on obj, which must have its kind, namespace and name.
func Mark(obj shared.Identified, owner shared.ObjectRef) {
	annotation, _ := json.Marshal(reference{owner, shared.RefTo(obj).String()}) // Strings always encode.
	obj.SetLabels(with(obj.GetLabels(), shared.OwnerLabel, Label(owner)))
	obj.SetAnnotations(with(obj.GetAnnotations(), shared.OwnerAnnotation, string(annotation)))
}

// Of returns obj's owner. Both marks must agree, and must have been written on this very object.
func Of(obj shared.Identified) (shared.ObjectRef, bool) {
	owner, named := Claimant(obj)
	if !named || obj.GetLabels()[shared.OwnerLabel] != Label(owner) {
		return shared.ObjectRef{}, false
	}
	return owner, true
}

// Claimant returns the owner that obj's annotation names, even if the label has been edited away. That is
// enough to put the label back, and never enough to delete.
func Claimant(obj shared.Identified) (shared.ObjectRef, bool) {
	var ref reference
	if json.Unmarshal([]byte(obj.GetAnnotations()[shared.OwnerAnnotation]), &ref) != nil ||
		ref.Object != shared.RefTo(obj).String() || !IsTenureGroup(ref.Group) || ref.Name == "" {
		return shared.ObjectRef{}, false
	}
	return ref.ObjectRef, true
}

// IsTenureGroup reports whether an API group is one of Tenure's.
func IsTenureGroup(group string) bool {
	return strings.HasSuffix(group, ".tenure.dev")
}

// with copies, because an object's maps may be shared with a cache.
func with(marks map[string]string, key, value string) map[string]string {
	marked := make(map[string]string, len(marks)+1)
	maps.Copy(marked, marks)
	marked[key] = value
	return marked
}
