package apply

import (
	"maps"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/objects"
)

const (
	// freeRepairs is how many repairs in a row are made at once. More make a fight, and wait ever longer.
	freeRepairs = 5
	firstPause  = time.Second
	lastPause   = 5 * time.Minute
	// truce is how long past its pause an object must stay whole for its repairs to be forgotten.
	truce = time.Minute
)

// ledger is what has been learnt about one owner's objects through one account. It only saves requests and
// tells a repair from a change: losing it costs nothing else.
type ledger struct {
	account string

	mu      sync.Mutex
	entries map[shared.ObjectRef]entry
}

// entry is an object as it was when last found in sync. Its existence shows that the account may know of it.
type entry struct {
	uid     types.UID
	version string
	digest  string
	fields  []byte
	// deleted is true once the gate has taken it, although the index may still have it.
	deleted bool

	repairs    int
	lastRepair time.Time
}

func newLedger(account string) *ledger {
	return &ledger{account: account, entries: map[shared.ObjectRef]entry{}}
}

func (l *ledger) get(ref shared.ObjectRef) entry {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.entries[ref]
}

func (l *ledger) put(ref shared.ObjectRef, known entry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.entries[ref] = known
}

func (l *ledger) settle(digest string, live *objects.Metadata, repaired bool, now time.Time) {
	ref := shared.RefTo(live)
	known := l.get(ref)
	if known.digest != digest || now.Sub(known.lastRepair) > known.fullPause()+truce {
		known.repairs = 0
	}
	if repaired {
		known.repairs, known.lastRepair = known.repairs+1, now
	}
	known.uid, known.version, known.digest, known.fields, known.deleted = live.UID, live.ResourceVersion, digest, appliedFields(live), false
	l.put(ref, known)
}

// drop removes the entries for which stale is true.
func (l *ledger) drop(stale func(shared.ObjectRef, entry) bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.entries, stale)
}

// ForgetOutside drops what is known of objects that are gone from any but these namespaces. An owner that
// follows short-lived namespaces would otherwise remember every one.
func (s *Session) ForgetOutside(namespaces sets.Set[string]) {
	s.ledger.drop(func(ref shared.ObjectRef, _ entry) bool {
		return !namespaces.Has(ref.Namespace) && s.Owned.Get(ref) == nil
	})
}

// applied reports whether the object has been in sync with this very manifest.
func (e entry) applied(m *Manifest) bool {
	return strings.HasPrefix(e.digest, m.digest)
}

// pause returns how much longer the next repair must wait.
func (e entry) pause(now time.Time) time.Duration {
	return e.lastRepair.Add(e.fullPause()).Sub(now)
}

func (e entry) fullPause() time.Duration {
	if e.repairs < freeRepairs {
		return 0
	}
	const doublings = 16 // Enough to pass lastPause, and too few to overflow.
	return min(firstPause<<min(e.repairs-freeRepairs, doublings), lastPause)
}
