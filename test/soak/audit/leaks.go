package audit

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Leaks names what should have gone with the distributions, actions and installer configs, when all of those have
// been deleted. Only a track may leave objects behind.
func Leaks(remaining []metav1.PartialObjectMetadata) (leaks []string) {
	for i := range remaining {
		left := &remaining[i]
		owner, owned := ownerOf(&left.ObjectMeta)
		if left.Kind == "Pod" || owned && !owner.isTrack() && !(&object{ObjectMeta: left.ObjectMeta}).kept() {
			leaks = append(leaks, strings.Join([]string{left.Kind, left.Namespace, left.Name}, "/"))
		}
	}
	return leaks
}
