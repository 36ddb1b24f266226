package deletion

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/ownership"
	"github.com/tenure-operator/tenure/internal/status"
)

const nonceLength = 8

// Scope says what an approval covers.
type Scope int

const (
	// ExactSet covers the very objects that were held.
	ExactSet Scope = iota
	// UpToCount covers any objects, but no more than were held, and only under the same spec.
	UpToCount
)

// Proposal is a deletion that may need approval.
type Proposal struct {
	Doomed []*objects.Metadata
	// Reason says why it looks like a mistake. If it is empty, nothing is held.
	Reason string
	Scope  Scope
}

// Hold returns the hold on the proposal, or nil if it needs none. The standing hold's digest stays for as
// long as it covers the proposal and has not been used. Any other gets a random one, so that an approval
// that was left behind can never release a later hold.
func (p Proposal) Hold(owner metav1.Object, standing *shared.Hold) *shared.Hold {
	if p.Reason == "" || len(p.Doomed) == 0 {
		return nil
	}
	if p.Covered(owner, standing) {
		return standing
	}
	refs := make([]shared.ObjectRef, len(p.Doomed))
	for i, obj := range p.Doomed {
		refs[i] = shared.RefTo(obj)
	}
	// What cannot be brought back comes first, so that the sample never hides it.
	rank := func(ref shared.ObjectRef) int {
		if ownership.DataBearing(ref.GroupKind()) {
			return 0
		}
		return 1
	}
	slices.SortFunc(refs, func(a, b shared.ObjectRef) int { return cmp.Or(rank(a)-rank(b), a.Compare(b)) })
	count := status.Int32(len(refs))
	return &shared.Hold{
		Count:  count,
		Sample: slices.Clone(refs[:min(len(refs), shared.MaxSample)]),
		Reason: status.Bound(p.Reason),
		Digest: p.digest(owner, strings.ToLower(rand.Text()[:nonceLength]), count),
	}
}

// Covered reports whether approving hold would release this proposal.
func (p Proposal) Covered(owner metav1.Object, hold *shared.Hold) bool {
	return hold != nil && len(hold.Digest) > nonceLength &&
		hold.Digest != owner.GetAnnotations()[shared.UsedApprovalAnnotation] &&
		len(p.Doomed) <= int(hold.Count) &&
		hold.Digest == p.digest(owner, hold.Digest[:nonceLength], hold.Count)
}

func (p Proposal) digest(owner metav1.Object, nonce string, count int32) string {
	subject := []string{fmt.Sprint(owner.GetGeneration())}
	if p.Scope == ExactSet {
		subject = make([]string, len(p.Doomed))
		for i, obj := range p.Doomed {
			subject[i] = string(obj.UID)
		}
		slices.Sort(subject)
	}
	hash := sha256.Sum256(fmt.Append(nil, nonce, owner.GetUID(), count, subject))
	return fmt.Sprintf("%s%x", nonce, hash[:8])
}

// Approved reports whether owner's approve annotation repeats the hold's digest.
func Approved(owner metav1.Object, hold *shared.Hold) bool {
	return hold != nil && strings.TrimSpace(owner.GetAnnotations()[shared.ApproveAnnotation]) == hold.Digest
}

// HeldError is the problem to report while a hold stands.
func HeldError(hold *shared.Hold) error {
	return status.Stalled(shared.ReasonHeld, "the deletion of %s is held because %s: check status.held, and to go ahead set the annotation %s=%s",
		status.Count(int(hold.Count), "object"), hold.Reason, shared.ApproveAnnotation, hold.Digest)
}
