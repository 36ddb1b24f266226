package audit

import "fmt"

// judgeContents objects to the deletion of a Namespace that still holds something protected.
func (h *history) judgeContents(d *deletion) error {
	for key, states := range h.states {
		if key.Namespace != d.key.Name || h.deletedBefore(key, d.received) {
			continue
		}
		last := states[len(states)-1]
		if last.kept() {
			return fmt.Errorf("it holds %s, which is kept", key)
		}
		if owner, owned := ownerOf(&last.ObjectMeta); owned && owner.isTrack() && !h.deletedBefore(owner, d.received) {
			return fmt.Errorf("it holds %s, which belongs to %s", key, owner)
		}
	}
	return nil
}

// emptiesNamespace tells the work of Kubernetes' namespace controller, for which the Namespace's own deletion answers.
func (h *history) emptiesNamespace(d *deletion) bool {
	return d.user == controllersUser && h.deletedBefore(Key{Resource: "namespaces", Name: d.key.Namespace}, d.received)
}
