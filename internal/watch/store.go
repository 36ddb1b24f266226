package watch

import (
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/internal/objects"
)

// store holds one kind's objects. A reflector fills it, and writers may run ahead of the reflector.
type store struct {
	label  string
	trim   func(*objects.Metadata) *objects.Metadata
	notify Handler

	mu      sync.RWMutex
	objects map[types.NamespacedName]*objects.Metadata
	byLabel map[string]map[*objects.Metadata]struct{}
	// version is how far the reflector has come.
	version string
	filled  chan struct{}
}

var _ cache.TransformingStore = (*store)(nil)

func newStore(label string, trim func(*objects.Metadata) *objects.Metadata, notify Handler) *store {
	return &store{
		label:   label,
		trim:    trim,
		notify:  notify,
		objects: map[types.NamespacedName]*objects.Metadata{},
		byLabel: map[string]map[*objects.Metadata]struct{}{},
		filled:  make(chan struct{}),
	}
}

func (s *store) Add(item any) error    { return s.Update(item) }
func (s *store) Update(item any) error { s.observe(s.trimmed(item), true); return nil }
func (s *store) Delete(item any) error { s.observe(s.trimmed(item), false); return nil }
func (s *store) Resync() error         { return nil }

// Transformer trims the objects of a streamed list as they arrive.
func (s *store) Transformer() cache.TransformFunc {
	return func(item any) (any, error) { return s.trimmed(item), nil }
}

func (s *store) trimmed(item any) *objects.Metadata {
	return s.trim(item.(*objects.Metadata)) //nolint:forcetypeassert // The reflector checks the type.
}

func (s *store) observe(obj *objects.Metadata, exists bool) {
	key := client.ObjectKeyFromObject(obj)
	s.mu.Lock()
	s.version = obj.ResourceVersion
	old := s.objects[key]
	superseded := old != nil && objects.Newer(old.ResourceVersion, obj.ResourceVersion)
	recorded := old != nil && exists && old.ResourceVersion == obj.ResourceVersion
	if superseded || recorded || old == nil && !exists {
		s.mu.Unlock()
		return
	}
	if !exists {
		obj = nil
	}
	s.put(key, obj)
	s.mu.Unlock()
	s.notify(old, obj)
}

// Replace takes a whole new list, and reports how it differs from the last.
func (s *store) Replace(items []any, version string) error {
	listed := make(map[types.NamespacedName]*objects.Metadata, len(items))
	for _, item := range items {
		obj := s.trimmed(item)
		listed[client.ObjectKeyFromObject(obj)] = obj
	}

	var changes [][2]*objects.Metadata
	s.mu.Lock()
	for key, old := range s.objects {
		if listed[key] == nil {
			changes = append(changes, [2]*objects.Metadata{old, nil})
			s.put(key, nil)
		}
	}
	for key, obj := range listed {
		if old := s.objects[key]; old == nil || old.ResourceVersion != obj.ResourceVersion {
			changes = append(changes, [2]*objects.Metadata{old, obj})
			s.put(key, obj)
		}
	}
	s.version = version
	s.mu.Unlock()

	if !s.isFilled() {
		close(s.filled)
	}
	for _, change := range changes {
		s.notify(change[0], change[1])
	}
	return nil
}

// record takes the answer to a write, unless the reflector has passed it: the object may be gone since.
// The writer knows of its own change, but whoever had the label's old value must still be told.
func (s *store) record(obj *objects.Metadata) {
	obj = s.trim(obj)
	key := client.ObjectKeyFromObject(obj)
	s.mu.Lock()
	old := s.objects[key]
	ahead := objects.Newer(obj.ResourceVersion, s.version) && (old == nil || objects.Newer(obj.ResourceVersion, old.ResourceVersion))
	if ahead {
		s.put(key, obj)
	}
	s.mu.Unlock()
	if ahead && old != nil && old.Labels[s.label] != obj.Labels[s.label] {
		s.notify(old, obj)
	}
}

// put stores obj, or removes the key if obj is nil.
func (s *store) put(key types.NamespacedName, obj *objects.Metadata) {
	if old := s.objects[key]; old != nil {
		value := old.Labels[s.label]
		delete(s.objects, key)
		if delete(s.byLabel[value], old); len(s.byLabel[value]) == 0 {
			delete(s.byLabel, value)
		}
	}
	if obj == nil {
		return
	}
	value := obj.Labels[s.label]
	if s.byLabel[value] == nil {
		s.byLabel[value] = map[*objects.Metadata]struct{}{}
	}
	s.objects[key], s.byLabel[value][obj] = obj, struct{}{}
}

func (s *store) get(key types.NamespacedName) *objects.Metadata {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.objects[key]
}

func (s *store) appendAll(found []*objects.Metadata) []*objects.Metadata {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, obj := range s.objects {
		found = append(found, obj)
	}
	return found
}

func (s *store) appendLabelled(found []*objects.Metadata, value string) []*objects.Metadata {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for obj := range s.byLabel[value] {
		found = append(found, obj)
	}
	return found
}

func (s *store) isFilled() bool {
	select {
	case <-s.filled:
		return true
	default:
		return false
	}
}
