// Package gitplan decides what a track does with a commit: which objects it declares, which have left it, who
// else wants those, and whether deleting them looks like a mistake. It only reads, so the reconciler and a
// preview share it.
package gitplan

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/apply"
	"github.com/tenure-operator/tenure/internal/identity"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/manifest"
	"github.com/tenure-operator/tenure/internal/status"
)

// Declaration is what a track's folder declares at one commit. It never changes.
type Declaration struct {
	*names

	// Objects can be sent to the API server. They are in the order of files and lines.
	Objects []Object
	// Failures are the files and documents that cannot.
	Failures []gittrackv1.Failure
}

// Object is one manifest, and where it stands in the repository.
type Object struct {
	apply.Manifest
	manifest.Position

	// RunOnce marks an object that removes itself when it is done, so that its absence is no drift.
	RunOnce bool

	sum [sha256.Size]byte
}

// Declare resolves what was read from a track's folder against the kinds that the cluster serves. previous,
// if not nil, is an earlier Declaration whose unchanged manifests need not be parsed again.
func Declare(track gittrackv1.Track, read *manifest.Result, served *kinds.Snapshot, previous *Declaration) *Declaration {
	d := &Declaration{names: namesIn(track, read, served)}
	for _, failure := range read.Failures {
		d.Failures = append(d.Failures, NewFailure(failure.Position, nil, gittrackv1.ReasonInvalidManifest, failure.Cause))
	}
	parsed, errs := parseAll(read.Documents, previous.bySum())
	d.Objects = parsed[:0]
	for i, object := range parsed {
		document, err := &read.Documents[i], errs[i]
		ref := d.refTo(document)
		object.Position, object.Namespace = document.Position, ref.Namespace
		if err == nil {
			object.Ignore, err = ignoredFields(track.TrackSpec().IgnoreFields, ref)
		}
		if err = cmp.Or(err, d.checkUnique(document, ref), d.checkReach(track, &object)); err != nil {
			d.Failures = append(d.Failures, NewFailure(document.Position, &ref, gittrackv1.ReasonInvalidManifest, err.Error()))
			continue
		}
		d.Objects = append(d.Objects, object)
	}
	d.markAutoscaled()
	return d
}

// markAutoscaled keeps the commit that adds an autoscaler and drops spec.replicas from scaling down to one.
func (d *Declaration) markAutoscaled() {
	targets := sets.New[shared.ObjectRef]()
	for i := range d.Objects {
		if target, scales := d.Objects[i].ScaleTarget(); scales {
			targets.Insert(target)
		}
	}
	for i := range d.Objects {
		d.Objects[i].Autoscaled = targets.Has(d.Objects[i].Ref())
	}
}

// Discovered counts the objects that are declared, each once.
func (d *Declaration) Discovered() int { return len(d.first) }

// Skipped lists the files that are not manifests.
func (d *Declaration) Skipped() []manifest.Skip { return d.read.Skipped }

func (d *Declaration) bySum() map[[sha256.Size]byte]*Object {
	if d == nil {
		return nil
	}
	parsed := make(map[[sha256.Size]byte]*Object, len(d.Objects))
	for i := range d.Objects {
		parsed[d.Objects[i].sum] = &d.Objects[i]
	}
	return parsed
}

func parseAll(documents []manifest.Document, known map[[sha256.Size]byte]*Object) ([]Object, []error) {
	parsed, errs := make([]Object, len(documents)), make([]error, len(documents))
	var workers sync.WaitGroup
	count := runtime.GOMAXPROCS(0)
	for worker := range count {
		workers.Go(func() {
			for i := worker; i < len(documents); i += count {
				parsed[i], errs[i] = parse(&documents[i], known)
			}
		})
	}
	workers.Wait()
	return parsed, errs
}

func parse(document *manifest.Document, parsed map[[sha256.Size]byte]*Object) (Object, error) {
	if known := parsed[document.Sum]; known != nil {
		return *known, nil
	}
	m, err := apply.Parse(document.JSON)
	object := Object{Manifest: m, sum: document.Sum}
	if m.Strategy == "" && frozenByAnotherTool(&m, document.JSON) {
		object.Strategy = apply.StrategyNever
	}
	if m.GVK.GroupKind() == (schema.GroupKind{Group: "batch", Kind: "Job"}) {
		ttl, _, _ := unstructured.NestedFieldNoCopy(m.Body().Object, "spec", "ttlSecondsAfterFinished")
		object.RunOnce = ttl != nil
	}
	return object, err
}

// foreignFreezes are how users of Faros and Flux say "make this, and then leave it alone". Such an object
// often holds what was generated in the cluster, which an update would wipe.
var foreignFreezes = []struct{ annotation, value string }{
	{"faros.pusher.com/update-strategy", "never"},
	{"kustomize.toolkit.fluxcd.io/ssa", "IfNotPresent"},
}

func frozenByAnotherTool(m *apply.Manifest, source []byte) bool {
	for _, freeze := range foreignFreezes {
		if bytes.Contains(source, []byte(freeze.annotation)) && strings.EqualFold(m.Body().GetAnnotations()[freeze.annotation], freeze.value) {
			return true
		}
	}
	return false
}

func ignoredFields(rules []gittrackv1.IgnoreRule, ref shared.ObjectRef) ([]apply.Path, error) {
	matches := func(wanted, actual string) bool { return wanted == "" || strings.EqualFold(wanted, actual) }
	var paths []apply.Path
	for _, rule := range rules {
		if !matches(rule.Group, ref.Group) || !matches(rule.Kind, ref.Kind) || !matches(rule.Namespace, ref.Namespace) || !matches(rule.Name, ref.Name) {
			continue
		}
		for _, pointer := range rule.Paths {
			path, err := apply.ParsePath(pointer)
			if err != nil {
				return nil, fmt.Errorf("spec.ignoreFields has %q: %w", pointer, err)
			}
			paths = append(paths, path)
		}
	}
	return paths, nil
}

// checkUnique refuses every copy of an object that is declared twice, since none is the better guess.
func (d *Declaration) checkUnique(document *manifest.Document, ref shared.ObjectRef) error {
	other, twice := d.second[ref]
	if !twice {
		return nil
	}
	if first := d.first[ref]; first != document {
		other = first
	}
	return fmt.Errorf("it is declared twice, in %s and in %s: remove one", document.Position, other.Position)
}

func (d *Declaration) checkReach(track gittrackv1.Track, object *Object) error {
	if d.scopes[object.GVK] == namespaced && object.Namespace == "" {
		return errors.New("it names no namespace: add metadata.namespace, or set spec.targetNamespace")
	}
	// Admission would judge the track's account. If that is the admin account, a commit could reach any namespace.
	if track.GetNamespace() != "" && identity.TakesAccount(object.GVK.GroupKind()) {
		if account, _, _ := unstructured.NestedString(object.Body().Object, "spec", "serviceAccountName"); account == "" {
			return fmt.Errorf("a %s that a GitTrack applies must name its account: set spec.serviceAccountName", object.GVK.Kind)
		}
	}
	return nil
}

// NewFailure returns a failure that fits in a status, whatever the repository holds.
func NewFailure(at manifest.Position, ref *shared.ObjectRef, reason, message string) gittrackv1.Failure {
	const maxLabel, maxGroup = 63, 253
	if ref != nil && (len(ref.Kind) > maxLabel || len(ref.Namespace) > maxLabel || len(ref.Group) > maxGroup || len(ref.Name) > shared.MaxMessage) {
		ref = nil
	}
	return gittrackv1.Failure{File: status.Bound(at.File), Line: status.Int32(at.Line), Object: ref, Reason: reason, Message: status.Bound(message)}
}
