package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v7/fieldpath"

	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/internal/ownership"
)

// ErrForeign is the Err of a Conflict with an object that nothing manages, for an owner that adopts nothing.
var ErrForeign = errors.New("it exists already, and someone else made it")

// claim is an owner's right to write to an existing object.
type claim struct {
	adopting bool
	// rivals are the tools that must first be made to let go.
	rivals []ownership.Tool
}

func (j *job) claim(ctx context.Context) (claim, *Result) {
	owner, owned := ownership.Claimant(j.live)
	if owned && owner == j.options.Owner && (j.read || j.mayKnow(ctx)) {
		return claim{rivals: j.returnedRivals()}, nil
	}
	if !j.read {
		// An object may be spoken of only if the account can read it.
		return claim{}, new(failure(errUnread))
	}
	if owned {
		switch alive, err := j.owners.Alive(ctx, owner); {
		case err != nil:
			return claim{}, new(failure(err))
		case alive && j.options.Yields != nil && j.options.Yields(ctx, owner, j.manifest.Ref()):
			return claim{adopting: true}, nil
		case alive:
			return conflict(fmt.Errorf("it belongs to %s: declare it in one place only", owner))
		}
	}

	rivals := ownership.ToolsOf(j.live)
	switch controller := metav1.GetControllerOfNoCopy(j.live); {
	case j.options.Adoption == AdoptAll:
	case len(rivals) > 0:
		return conflict(fmt.Errorf("%s manages it: stop that, and set spec.adopt to take it over", rivals[0].Name))
	case controller != nil:
		return conflict(fmt.Errorf("%s %s controls it: set spec.adopt to manage it all the same", controller.Kind, controller.Name))
	case j.options.Adoption == AdoptNothing:
		return conflict(ErrForeign)
	}
	return claim{adopting: true, rivals: rivals}, nil
}

// mayKnow reports whether the index may stand in for a read of an object that has the owner's marks. Marks go by
// name, so they may be a predecessor's, and "in sync" would confirm a guess at a Secret that the account cannot read.
func (j *job) mayKnow(ctx context.Context) bool {
	if !j.options.Tenant || j.ledger.get(j.manifest.Ref()).uid == j.live.UID {
		return true
	}
	_, err := j.listable.Get(j.manifest.GVK, func() (string, error) {
		return objects.Probe(ctx, j.options.Actor, j.manifest.GVK, j.options.OnlyNamespace)
	})
	return err == nil
}

func conflict(err error) (claim, *Result) {
	return claim{}, &Result{Action: Conflict, Err: err}
}

// returnedRivals finds tools that have marked an adopted object again, and so could still delete it.
func (j *job) returnedRivals() []ownership.Tool {
	if j.options.Adoption != AdoptAll {
		return nil
	}
	rivals := ownership.ToolsOf(j.live)
	if len(rivals) == 0 {
		return nil
	}
	body := j.manifest.Body()
	labels, annotations := body.GetLabels(), body.GetAnnotations()
	undeclared := func(key string) bool {
		return j.live.Labels[key] != "" && labels[key] == "" || j.live.Annotations[key] != "" && annotations[key] == ""
	}
	return slices.DeleteFunc(rivals, func(tool ownership.Tool) bool { return !slices.ContainsFunc(tool.Marks, undeclared) })
}

// takeOver replaces the rivals' marks with the owner's. It makes their fields Tenure's, and with ExactData
// everyone's keys, so that the apply that follows removes those that the manifest lacks.
func (j *job) takeOver(ctx context.Context, rivals []ownership.Tool) error {
	if !j.read {
		return errUnread
	}
	entries, _, err := reassign(j.live, func(manager string, fields *fieldpath.Set) *fieldpath.Set {
		if slices.ContainsFunc(rivals, func(tool ownership.Tool) bool { return slices.Contains(tool.FieldManagers, manager) }) {
			return fields
		}
		if j.options.ExactData {
			return dataKeys(fields)
		}
		return fieldpath.NewSet()
	})
	if err != nil {
		return err
	}
	return j.edit(ctx, func(obj *objects.Metadata) {
		obj.ManagedFields = entries
		for _, tool := range rivals {
			for _, key := range tool.Marks {
				delete(obj.Labels, key)
				delete(obj.Annotations, key)
			}
			obj.OwnerReferences = slices.DeleteFunc(obj.OwnerReferences, tool.Sets)
		}
		j.setMarks(obj, j.wantedReference())
	})
}

// ownAlone makes Tenure the only manager of the fields that it has just applied. A field that someone else had
// set to the same value would otherwise stay when it leaves the manifest. Their other fields stay theirs.
func (j *job) ownAlone(ctx context.Context) error {
	if j.options.DryRun || len(j.live.ManagedFields) < 2 {
		return nil
	}
	ours, err := parseFields(appliedFields(j.live))
	if err != nil {
		return err
	}
	entries, changed, err := reassign(j.live, func(_ string, fields *fieldpath.Set) *fieldpath.Set { return fields.Intersection(ours) })
	if err != nil || !changed {
		return err
	}
	// If the object moves on first, it is applied again: being in sync would hide that this step is owed.
	j.owesOwnership = true
	if err := j.edit(ctx, func(obj *objects.Metadata) { obj.ManagedFields = entries }); err != nil {
		return err
	}
	j.owesOwnership = false
	return nil
}

func (j *job) edit(ctx context.Context, change func(*objects.Metadata)) error {
	edited, err := j.editMetadata(ctx, j.live, change)
	if err == nil {
		j.wrote(edited)
	}
	return err
}
