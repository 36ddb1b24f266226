package ownership

import (
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/objects"
)

// OnlyMarks is objects.Slim with no labels or annotations but Tenure's own and other tools' keep marks. That is
// all that the deletion gate reads, and the rest is most of what thousands of candidates would weigh.
func OnlyMarks(obj client.Object) *objects.Metadata {
	slim := objects.Slim(obj)
	slim.Labels, slim.Annotations = marksIn(slim.Labels), marksIn(slim.Annotations)
	return slim
}

func marksIn(all map[string]string) map[string]string {
	var marks map[string]string
	for key, value := range all {
		if strings.HasPrefix(key, shared.MarkPrefix) || slices.ContainsFunc(foreignKeepMarks, func(m keepMark) bool { return m.key == key }) {
			marks = with(marks, key, value)
		}
	}
	return marks
}
