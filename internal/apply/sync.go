package apply

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/metrics"
	"github.com/tenure-operator/tenure/internal/objects"
)

// maxJudgements bounds the chase of an object that never stops changing.
const maxJudgements = 5

// errUnread asks for the object itself, where the index's trimmed copy is not enough or may not be used.
var errUnread = errors.New("the object must be read first")

// job is the work on one object.
type job struct {
	*Session

	manifest *Manifest
	// live is the state that is being judged, or nil if the object is believed absent.
	live *objects.Metadata
	// read is true if live came from the API server, whole and with the account's rights.
	read bool
	// progress is the action to report once the object is in sync.
	progress Action
	// leftAlone lists the fields that were ignored when the object was judged.
	leftAlone []Path
	// owesOwnership is true between an apply and the end of ownAlone.
	owesOwnership bool
}

// sync judges an object by the index, and again by the API server's word each time that a write shows the
// judged version to be stale.
func (s *Session) sync(ctx context.Context, m *Manifest) Result {
	j := &job{Session: s, manifest: m, live: s.indexed(m.Ref()), progress: Unchanged}
	for range maxJudgements {
		result := j.converge(ctx)
		if !apierrors.IsConflict(result.Err) && !errors.Is(result.Err, errUnread) {
			return result
		}
		live, err := objects.GetMetadata(ctx, s.options.Actor, m.address())
		if apierrors.IsNotFound(err) {
			live, err = nil, nil
		}
		if err != nil {
			return failure(err)
		}
		j.live, j.read = live, true
	}
	return failure(errors.New("it changed every time that it was read"))
}

func (j *job) converge(ctx context.Context) Result {
	if j.live == nil {
		return j.create(ctx)
	}
	claim, refusal := j.claim(ctx)
	switch {
	case refusal != nil:
		return *refusal
	case j.live.DeletionTimestamp != nil:
		return Result{Action: Terminating, Err: errors.New("it is being deleted, and will be made again once it is gone")}
	case claim.adopting:
		j.progress = Adopted
	}
	if err := j.mayRefer(ctx, j.live, j.wantedReference()); err != nil {
		return failure(err)
	}
	if stop := j.update(ctx, claim); stop != nil {
		return *stop
	}
	if err := j.fixMarks(ctx); err != nil {
		return failure(err)
	}
	return j.done()
}

func (j *job) create(ctx context.Context) Result {
	if j.progress == Unchanged {
		j.progress = Created
		if j.ledger.get(j.manifest.Ref()).applied(j.manifest) {
			j.progress = Repaired
		}
	}
	if stop := j.backOff(); stop != nil {
		return *stop
	}
	created, err := j.send(ctx, j.manifest.Body(), j.manifest.digest, j.options.DryRun)
	if err != nil {
		if j.progress != Recreated {
			j.progress = Unchanged
		}
		return failure(err)
	}
	j.wrote(created)
	return j.done()
}

// update brings the body of an existing object into line. It returns nil once it is.
func (j *job) update(ctx context.Context, claim claim) *Result {
	ignored, err := j.ignored(ctx)
	if err != nil {
		return new(failure(err))
	}
	frozen := j.manifest.Strategy == StrategyNever
	intruded := len(claim.rivals) > 0 || !frozen && j.options.ExactData && hasForeignData(j.live)
	if !intruded {
		if frozen {
			return nil
		}
		if !claim.adopting && !j.owesOwnership {
			if whole, err := j.inSync(ctx, ignored); err != nil || whole {
				return failureIf(err)
			}
		}
	}

	if j.progress == Unchanged || j.progress == Created {
		j.progress = Updated
		if digestMatches(j.live, j.manifest, ignored) || j.ledger.get(j.manifest.Ref()).applied(j.manifest) && j.live.Annotations[shared.DigestAnnotation] == "" {
			j.progress = Repaired
		}
	}
	if stop := j.backOff(); stop != nil {
		return stop
	}
	if intruded {
		if err := j.takeOver(ctx, claim.rivals); err != nil || frozen {
			return failureIf(err)
		}
		// The fields that were taken over may include replicas that an autoscaler is to set.
		if ignored, err = j.ignored(ctx); err != nil {
			return new(failure(err))
		}
	}
	return j.write(ctx, ignored)
}

func (j *job) write(ctx context.Context, ignored []Path) *Result {
	body, err := j.bodyLeavingAlone(ctx, ignored)
	if err != nil {
		return new(failure(err))
	}
	written, err := j.send(ctx, body, digestIgnoring(j.manifest, ignored), j.options.DryRun)
	if j.manifest.Strategy == StrategyRecreate && refusedAsImmutable(err) {
		return new(j.recreate(ctx, err))
	}
	if err != nil {
		return new(failure(err))
	}
	j.wrote(written)
	return failureIf(j.ownAlone(ctx))
}

// wrote takes the API server's answer to a write as the object's new state.
func (j *job) wrote(obj *objects.Metadata) {
	j.live, j.read = obj, true
	if !j.options.DryRun {
		j.Owned.Record(obj)
	}
}

func (j *job) done() Result {
	live := j.trimmed()
	if !j.options.DryRun {
		j.ledger.settle(digestIgnoring(j.manifest, j.leftAlone), live, j.progress == Repaired, j.Clock.Now())
		if j.progress == Repaired {
			metrics.DriftRepairs.WithLabelValues(j.options.Owner.Kind).Inc()
		}
	}
	return Result{Action: j.progress, Live: live}
}

// trimmed returns the judged state as the index would hold it, and the index's very copy if it has one, so that
// thousands of results do not hold their objects a second time.
func (j *job) trimmed() *objects.Metadata {
	if !j.read {
		return j.live
	}
	if indexed := j.Owned.Get(j.manifest.Ref()); !j.options.DryRun && indexed != nil && indexed.ResourceVersion == j.live.ResourceVersion {
		return indexed
	}
	return Trim(j.live)
}

// backOff stops a repair that would only go on a fight with another controller.
func (j *job) backOff() *Result {
	known := j.ledger.get(j.manifest.Ref())
	wait := known.pause(j.Clock.Now())
	switch {
	case j.progress != Repaired || wait <= 0:
		return nil
	case j.live == nil:
		return &Result{Action: Contested, RetryAfter: wait, Err: errors.New("something keeps deleting it, so repairs are slowed: find it in the audit log")}
	case !j.read:
		return new(failure(errUnread))
	}
	return &Result{Action: Contested, Live: Trim(j.live), RetryAfter: wait,
		Err: fmt.Errorf("%s, so repairs are slowed: stop it, or leave the field to it", describeRival(j.live, known.fields))}
}

func failureIf(err error) *Result {
	if err == nil {
		return nil
	}
	return new(failure(err))
}
