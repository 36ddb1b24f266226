package session

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Caveats is the part of an answer that says where it falls short. Several goroutines may add to it.
type Caveats struct {
	// Unread lists what could not be read, and so is missing from the answer.
	Unread []Unread `json:"unread,omitempty"`
	Notes  []string `json:"notes,omitempty"`

	mu    sync.Mutex
	noted map[string]bool
}

// Unread is something that could not be read.
type Unread struct {
	What      string `json:"what"`
	Forbidden bool   `json:"forbidden"`
	Message   string `json:"message"`
}

// Missed records that something could not be read.
func (c *Caveats) Missed(what string, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if at, known := slices.BinarySearchFunc(c.Unread, what, func(u Unread, what string) int { return strings.Compare(u.What, what) }); !known {
		c.Unread = slices.Insert(c.Unread, at, Unread{What: what, Forbidden: apierrors.IsForbidden(err), Message: err.Error()})
	}
}

// Notef records a note, once.
func (c *Caveats) Notef(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if note := fmt.Sprintf(format, args...); !c.noted[note] {
		if c.noted == nil {
			c.noted = map[string]bool{}
		}
		c.Notes, c.noted[note] = append(c.Notes, note), true
	}
}

// Place names a kind in a namespace, for Missed.
func Place(kind schema.GroupKind, namespace string) string {
	if namespace == "" {
		return kind.String()
	}
	return kind.String() + " in " + namespace
}

type caveatsKey struct{}

// Listening returns a context whose requests have the API server's warnings noted. Those of other requests are
// dropped, since a warning about a Secret may quote it.
func (c *Caveats) Listening(ctx context.Context) context.Context {
	return context.WithValue(ctx, caveatsKey{}, c)
}

type warningHandler struct{}

func (warningHandler) HandleWarningHeaderWithContext(ctx context.Context, _ int, _, text string) {
	if caveats, listening := ctx.Value(caveatsKey{}).(*Caveats); listening {
		caveats.Notef("Admission warns: %s", text)
	}
}
