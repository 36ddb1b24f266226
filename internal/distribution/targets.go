package distribution

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/status"
)

// Targets sorts the namespaces for one distribution.
type Targets struct {
	// Active are to have copies.
	Active sets.Set[string]
	// Listed are named in the spec.
	Listed sets.Set[string]
	// Missing are listed, and do not exist.
	Missing sets.Set[string]
	// Doubt, if set, says why it is not known what the selector matches. Active then has only the listed ones.
	Doubt error

	// others exist, are not terminating, and are not to have copies. It is nil if namespaces cannot be listed.
	others sets.Set[string]
}

// Selector returns what the spec's selector matches, which is nothing if it has none.
func Selector(spec *installer.DistributionSpec) (labels.Selector, error) {
	selector, err := metav1.LabelSelectorAsSelector(spec.NamespaceSelector)
	if err != nil {
		return labels.Nothing(), status.Stalled(shared.ReasonInvalidSpec, "spec.namespaceSelector: %w", err)
	}
	return selector, nil
}

func findTargets(ctx context.Context, cluster Cluster, spec *installer.DistributionSpec) Targets {
	listed := sets.New(spec.TargetNamespaces...)
	// An account needs no right to list namespaces to use those that it names. Its writes show which exist.
	blind := Targets{Active: listed, Listed: listed, Missing: sets.New[string]()}
	selector, err := Selector(spec)
	if err != nil {
		blind.Doubt = err
		return blind
	}
	namespaces, err := cluster.Namespaces(ctx)
	if err != nil {
		if spec.NamespaceSelector != nil || !apierrors.IsForbidden(err) {
			blind.Doubt = fmt.Errorf("only listed namespaces are served and nothing is withdrawn, because namespaces cannot be listed: %w", err)
		}
		return blind
	}

	targets := Targets{Active: sets.New[string](), Listed: listed, Missing: listed.Clone(), others: sets.New[string]()}
	for _, namespace := range namespaces {
		targets.Missing.Delete(namespace.Name)
		switch {
		case namespace.DeletionTimestamp != nil:
		case listed.Has(namespace.Name) || selector.Matches(labels.Set(namespace.Labels)):
			targets.Active.Insert(namespace.Name)
		default:
			targets.others.Insert(namespace.Name)
		}
	}
	return targets
}

// Blind reports whether namespaces could not be listed, so that Active may hold missing or terminating ones.
func (t Targets) Blind() bool { return t.others == nil }

// dropped reports whether a namespace is known to be no target. One that is on its way out takes its copies
// with it, and does not count.
func (t Targets) dropped(namespace string) bool {
	if t.Blind() {
		return !t.Active.Has(namespace)
	}
	return t.others.Has(namespace)
}
