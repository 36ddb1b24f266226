// Package once remembers answers for the length of a pass.
package once

import "sync"

// Map asks each question once, however many goroutines want its answer. The zero value is ready to use.
type Map[K comparable, V any] struct {
	mu      sync.Mutex
	answers map[K]func() (V, error)
}

// Get returns what ask returned for the first caller with this key, a failure too. Other keys do not wait for it.
func (m *Map[K, V]) Get(key K, ask func() (V, error)) (V, error) {
	m.mu.Lock()
	answer, asked := m.answers[key]
	if !asked {
		if m.answers == nil {
			m.answers = map[K]func() (V, error){}
		}
		answer = sync.OnceValues(ask)
		m.answers[key] = answer
	}
	m.mu.Unlock()
	return answer()
}
