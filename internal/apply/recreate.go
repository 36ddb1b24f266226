package apply

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/internal/deletion"
	"github.com/tenure-operator/tenure/internal/objects"
)

// immutability matches the ways in which Kubernetes says that a field cannot be changed.
var immutability = regexp.MustCompile(`(?i)immutable|may not change|may not be changed|cannot change|cannot be changed|updates to .* are forbidden`)

func refusedAsImmutable(err error) bool {
	// An admission policy also answers "invalid", in words of its own, but names no field.
	return apierrors.IsInvalid(err) && slices.ContainsFunc(causes(err), func(cause metav1.StatusCause) bool {
		return cause.Field != "" && immutability.MatchString(cause.Message)
	})
}

// recreate deletes an object and makes it again, but only once the API server has found its replacement valid.
func (j *job) recreate(ctx context.Context, refusal error) Result {
	replacement := j.manifest.Body()
	if err := j.mark(replacement, j.manifest.digest); err != nil {
		return failure(err)
	}
	// Validation and admission come before the check of the name.
	if err := j.options.Actor.Create(ctx, replacement, client.DryRunAll); client.IgnoreAlreadyExists(err) != nil {
		return failure(err)
	}
	if err := j.fixMarks(ctx); err != nil {
		return failure(err)
	}

	run := j.open(deletion.Recreate)
	if _, stopped := run.Screen(ctx, []*objects.Metadata{j.live}); len(stopped) > 0 {
		// A Secret's refusal that is wrapped would be redacted again, and this explanation with it.
		return failure(fmt.Errorf("it cannot be changed in place and is not recreated, because %s: %s", stopped[0].Message, redact(j.manifest, refusal).Error()))
	}
	if weight := run.Weighty(ctx, j.live); weight != "" {
		return Result{Action: NeedsApproval, Live: Trim(j.live), Err: fmt.Errorf("it cannot be changed in place, and %s: %w", weight, refusal)}
	}
	j.progress = Recreated
	if j.options.DryRun {
		return j.done()
	}
	switch result := j.Remove(ctx, deletion.Recreate, j.live)[0]; result.Verdict {
	case deletion.Failed:
		return failure(result.Err)
	case deletion.Spared:
		return failure(errUnread)
	default:
		j.live = nil
		return j.create(ctx)
	}
}
