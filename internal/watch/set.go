// Package watch keeps the metadata of objects of any kind, in watches that start when they are first needed.
//
// A Set reads with the operator's own rights. It wakes reconcilers and saves requests; what it holds must
// not be shown to an owner whose account has not read it.
package watch

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/objects"
)

// +kubebuilder:rbac:groups=*,resources=*,verbs=get;list;watch

// Handler is told of a change. before is nil for a new object, and after is nil for one that is gone or has
// lost the Set's label. A Handler must be quick, and must change neither.
type Handler func(before, after *objects.Metadata)

// Options says what a Set holds.
type Options struct {
	// Label limits the Set to objects that have it. If it is empty, the Set holds all objects of its kinds.
	Label string
	// Trim returns the part of an object that is worth keeping, and gives the same when it is applied twice.
	// The default is objects.Slim.
	Trim func(*objects.Metadata) *objects.Metadata
}

// Set is a group of watches, one a kind. The objects that it returns are shared, and must not be changed.
type Set struct {
	api     metadata.Interface
	catalog *kinds.Catalog
	options Options
	start   func(kinds.Kind) *kindWatch
	sweep   sweep

	mu       sync.RWMutex
	watches  map[schema.GroupKind]*kindWatch
	handlers []Handler
}

// NewSet returns an empty Set, whose watches last until ctx ends or their kind is no longer served.
func NewSet(ctx context.Context, api metadata.Interface, catalog *kinds.Catalog, options Options) *Set {
	if options.Trim == nil {
		options.Trim = func(obj *objects.Metadata) *objects.Metadata { return objects.Slim(obj) }
	}
	s := &Set{api: api, catalog: catalog, options: options, watches: map[schema.GroupKind]*kindWatch{}}
	s.start = func(kind kinds.Kind) *kindWatch {
		trim := func(obj *objects.Metadata) *objects.Metadata {
			addressed := *obj
			addressed.SetGroupVersionKind(kind.GroupVersionKind)
			return options.Trim(&addressed)
		}
		return startWatch(ctx, api, kind, newStore(options.Label, trim, s.notify))
	}
	catalog.OnChange(s.follow)
	return s
}

// Ensure starts the watch on a kind if there is none, and waits until it holds every object.
func (s *Set) Ensure(ctx context.Context, gk schema.GroupKind) error {
	if w := s.watch(gk); w != nil {
		return w.await(ctx)
	}
	served, err := s.catalog.Snapshot(ctx)
	if err != nil {
		return err
	}
	kind, found := served.Preferred(gk)
	if !found || !kind.Supports("list", "watch") {
		return fmt.Errorf("the cluster serves no kind %s that can be watched", gk)
	}
	s.mu.Lock()
	w := s.watches[gk]
	if w == nil {
		w = s.start(kind)
		s.watches[gk] = w
	}
	s.mu.Unlock()
	return w.await(ctx)
}

// Get returns an object, or nil if it does not exist or its kind is not watched.
func (s *Set) Get(ref shared.ObjectRef) *objects.Metadata {
	if w := s.watch(ref.GroupKind()); w != nil {
		return w.get(types.NamespacedName{Namespace: ref.Namespace, Name: ref.Name})
	}
	return nil
}

// All returns the objects of one kind, in no order.
func (s *Set) All(gk schema.GroupKind) []*objects.Metadata {
	if w := s.watch(gk); w != nil {
		return w.appendAll(nil)
	}
	return nil
}

// Labelled returns the objects, of every watched kind, on which the Set's label has this value.
func (s *Set) Labelled(value string) []*objects.Metadata {
	s.mu.RLock()
	defer s.mu.RUnlock()
	var found []*objects.Metadata
	for _, w := range s.watches {
		found = w.appendLabelled(found, value)
	}
	return found
}

// Record takes the answer to one's own write, so that the next pass does not depend on the watch having
// caught up. Handlers are told of the write only if the watch saw it first, or if it changed the label's value.
func (s *Set) Record(obj *objects.Metadata) {
	_, labelled := obj.Labels[s.options.Label]
	if w := s.watch(obj.GroupVersionKind().GroupKind()); w != nil && (labelled || s.options.Label == "") {
		w.record(obj)
	}
}

// Subscribe calls handle with every change from now on, and with every object of a kind whose watch starts later.
func (s *Set) Subscribe(handle Handler) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handlers = append(slices.Clip(s.handlers), handle)
}

func (s *Set) notify(before, after *objects.Metadata) {
	s.mu.RLock()
	handlers := s.handlers
	s.mu.RUnlock()
	for _, handle := range handlers {
		handle(before, after)
	}
}

func (s *Set) watch(gk schema.GroupKind) *kindWatch {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.watches[gk]
}

// follow ends the watches on kinds that are gone, and moves those whose version is gone to another.
func (s *Set) follow(served *kinds.Snapshot) {
	var dropped []*objects.Metadata
	s.mu.Lock()
	for gk, w := range s.watches {
		now, found := served.Lookup(w.kind.GroupVersionKind)
		if found && now.Plural == w.kind.Plural || slices.Contains(served.Unavailable, gk.Group) {
			continue
		}
		w.stop()
		dropped = w.appendAll(dropped)
		delete(s.watches, gk)
		if moved, found := served.Preferred(gk); found {
			s.watches[gk] = s.start(moved)
		}
	}
	s.mu.Unlock()
	for _, obj := range dropped {
		s.notify(obj, nil)
	}
}
