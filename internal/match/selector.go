package match

import (
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"

	cleanupv1 "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
)

// selector tests labels. A nil one sets no limit.
type selector struct {
	// plain is as much of the test as the API server can do.
	plain labels.Selector
	// globbed is the rest.
	globbed pairs
}

func (s *selector) matches(set map[string]string) bool {
	return s == nil || s.plain.Matches(labels.Set(set)) && s.globbed.foundIn(set)
}

func (c *compiler) selector(path *field.Path, spec *cleanupv1.Selector) *selector {
	if spec == nil {
		return nil
	}
	if len(spec.MatchLabels)+len(spec.MatchExpressions) == 0 {
		c.refuse(field.Required(path, "an empty selector selects everything: give matchLabels or matchExpressions, or remove it"))
	}

	var plain metav1.LabelSelector
	for i, test := range spec.MatchExpressions {
		requirement := metav1.LabelSelectorRequirement(test)
		c.refuse(metavalidation.ValidateLabelSelectorRequirement(requirement,
			metavalidation.LabelSelectorValidationOptions{}, path.Child("matchExpressions").Index(i))...)
		plain.MatchExpressions = append(plain.MatchExpressions, requirement)
	}

	globbed := pairs{}
	for _, text := range slices.Sorted(maps.Keys(spec.MatchLabels)) {
		key, value := glob(text), glob(spec.MatchLabels[text])
		c.refuse(metavalidation.ValidateLabels(map[string]string{key.example(): value.example()}, path.Child("matchLabels").Key(text))...)
		if key.exact() && value.exact() {
			metav1.AddLabelToSelector(&plain, text, string(value))
			continue
		}
		globbed[key] = value
		if key.exact() {
			plain.MatchExpressions = append(plain.MatchExpressions,
				metav1.LabelSelectorRequirement{Key: text, Operator: metav1.LabelSelectorOpExists})
		}
	}

	parsed, err := metav1.LabelSelectorAsSelector(&plain)
	if err != nil && len(c.refused) == 0 {
		c.refuse(field.Invalid(path, field.OmitValueType{}, err.Error()))
	}
	return &selector{plain: parsed, globbed: globbed}
}
