package gitsource

import (
	"io"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/go-git/go-git/v5/plumbing"
)

// store keeps a repository's objects, inflated, in one temporary file that only grows. Memory holds just
// the index, so a large repository costs disk and a file is read only if somebody asks for it.
//
// Snapshots read it while one fetch at a time appends. The file goes when the last of them is collected.
type store struct {
	file *spool
	// size is the end of the last whole pack, and firstSize that of the first.
	size, firstSize int64

	mu    sync.RWMutex
	index map[plumbing.Hash]object
}

// object is a stretch of the store's file.
type object struct {
	offset, size int64
	kind         plumbing.ObjectType
}

func newStore(diskUsed *atomic.Int64) (*store, error) {
	file, err := newSpool(diskUsed)
	if err != nil {
		return nil, err
	}
	s := &store{file: file}
	runtime.AddCleanup(s, (*spool).discard, file)
	return s, nil
}

// worn reports that so much has been appended that a new store would be much smaller.
func (s *store) worn() bool { return s.size > 2*s.firstSize+16*mebibyte }

func (s *store) find(hash plumbing.Hash) (object, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	found, ok := s.index[hash]
	return found, ok
}

// ReadAt makes readers hold the store, and not just its file, which the cleanup would close under them.
func (s *store) ReadAt(p []byte, offset int64) (int, error) {
	defer runtime.KeepAlive(s)
	return s.file.ReadAt(p, offset)
}

func (s *store) open(o object) *io.SectionReader { return io.NewSectionReader(s, o.offset, o.size) }

var errIncomplete = errorf(Transient, "the git server left out part of the commit")

// read returns a whole commit, folder or link target.
func (s *store) read(hash plumbing.Hash, kind plumbing.ObjectType) ([]byte, error) {
	found, ok := s.find(hash)
	switch {
	case !ok:
		return nil, errIncomplete
	case found.kind != kind:
		return nil, errorf(Invalid, "%s is a %s, not a %s", hash, found.kind, kind)
	case found.size > maxTreeBytes:
		return nil, tooLarge("a "+kind.String()+" object", maxTreeBytes)
	}
	content := make([]byte, found.size)
	_, err := s.ReadAt(content, found.offset)
	return content, err
}
