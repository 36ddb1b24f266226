package session

import (
	"context"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	cleanupv1 "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/resources"
	"github.com/tenure-operator/tenure/internal/sweep"
)

// Forecast looks ahead for one cleanup policy.
type Forecast struct {
	*sweep.Rule

	session *Session
	policy  cleanupv1.Policy
	caveats *Caveats
}

// Forecast compiles a policy, or says why the operator would not run it.
func (s *Session) Forecast(policy cleanupv1.Policy, served *kinds.Snapshot, caveats *Caveats) (*Forecast, error) {
	rule, err := sweep.Compile(policy, served)
	if err != nil {
		return nil, err
	}
	if policy.GetNamespace() == "" {
		s.NoteSettings(caveats)
	}
	return &Forecast{Rule: rule, session: s, policy: policy, caveats: caveats}, nil
}

// Sweep returns the policy's sweep, which reads through reader.
func (f *Forecast) Sweep(reader client.Reader) *sweep.Sweep {
	return f.Rule.Sweep(f.session.Gate(), reader, f.session.User)
}

// Plan works out what runs at the given times would delete, and notes where it could not look.
func (f *Forecast) Plan(ctx context.Context, actor Actor, runs ...time.Time) (*sweep.Plan, error) {
	plan, err := f.Sweep(actor).Plan(ctx, runs...)
	if err != nil {
		return nil, err
	}
	name := resources.Name(resources.Ref(f.policy))
	for _, unresolved := range f.Matcher.Unresolved {
		f.caveats.Notef("%s: %v", name, unresolved)
	}
	for _, unread := range plan.Unread {
		f.caveats.Missed(Place(unread.Kind, unread.Namespace)+" (for "+name+")", unread.Err)
	}
	return plan, nil
}
