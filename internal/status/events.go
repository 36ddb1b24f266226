package status

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/events"
)

// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

// Events records what happened. The API server drops an event whose note is too long, so notes are cut.
//
// Events about one version of an object that have the same reason are merged into the first, whatever their
// notes: say everything in one.
type Events struct {
	Recorder events.EventRecorder
}

// Normal records something that went as asked.
func (e Events) Normal(about runtime.Object, reason, note string) {
	e.Recorder.Eventf(about, nil, corev1.EventTypeNormal, reason, reason, "%s", Bound(note))
}

// Warning records something that a person should look at.
func (e Events) Warning(about runtime.Object, reason, note string) {
	e.Recorder.Eventf(about, nil, corev1.EventTypeWarning, reason, reason, "%s", Bound(note))
}
