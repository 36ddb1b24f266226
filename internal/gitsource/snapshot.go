package gitsource

import (
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
)

// Snapshot is one whole commit as a read-only file system. It is safe for concurrent use, stays valid
// for as long as it is held, and needs no closing.
//
// It never follows a symbolic link. A submodule shows as an irregular file. Every fs.FileInfo has a
// method ContentID() [20]byte, which returns git's hash of the content.
type Snapshot struct {
	commit plumbing.Hash
	root   entry
	store  *store

	mu      sync.Mutex
	folders map[plumbing.Hash][]entry
}

var (
	_ fs.ReadDirFS  = (*Snapshot)(nil)
	_ fs.ReadLinkFS = (*Snapshot)(nil)
)

func newSnapshot(objects *store, commit plumbing.Hash, limits Limits) (*Snapshot, error) {
	content, err := objects.read(commit, plumbing.CommitObject)
	if err != nil {
		return nil, err
	}
	firstLine, _, _ := strings.Cut(string(content), "\n")
	root := entry{name: ".", hash: plumbing.NewHash(strings.TrimPrefix(firstLine, "tree ")), mode: fs.ModeDir | 0o555}
	if err := objects.verifyTree(root.hash, 0, new(int), limits); err != nil {
		return nil, err
	}
	return &Snapshot{commit: commit, root: root, store: objects, folders: map[plumbing.Hash][]entry{}}, nil
}

// Commit returns the full commit id.
func (s *Snapshot) Commit() string { return s.commit.String() }

// Lstat implements fs.ReadLinkFS.
func (s *Snapshot) Lstat(name string) (fs.FileInfo, error) {
	found, err := s.lookup(name)
	if err != nil {
		return nil, &fs.PathError{Op: "lstat", Path: name, Err: err}
	}
	return found, nil
}

// ReadLink implements fs.ReadLinkFS.
func (s *Snapshot) ReadLink(name string) (string, error) {
	found, err := s.lookup(name)
	if err == nil && found.Type() != fs.ModeSymlink {
		err = fs.ErrInvalid
	}
	if err != nil {
		return "", &fs.PathError{Op: "readlink", Path: name, Err: err}
	}
	target, err := s.store.read(found.hash, plumbing.BlobObject)
	return string(target), err
}

// ReadDir implements fs.ReadDirFS.
func (s *Snapshot) ReadDir(name string) ([]fs.DirEntry, error) {
	found, err := s.lookup(name)
	var entries []entry
	if err == nil {
		entries, err = s.children(found)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "readdir", Path: name, Err: err}
	}
	list := make([]fs.DirEntry, len(entries))
	for i := range entries {
		list[i] = &entries[i]
	}
	return list, nil
}

// Open implements fs.FS.
func (s *Snapshot) Open(name string) (fs.File, error) {
	found, err := s.lookup(name)
	if err == nil && !found.IsDir() && !found.mode.IsRegular() {
		err = fs.ErrInvalid
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	if found.IsDir() {
		entries, err := s.ReadDir(name)
		return &openFolder{handle: handle{found}, rest: entries}, err
	}
	held, _ := s.store.find(found.hash)
	return &openFile{handle: handle{found}, Reader: s.store.open(held)}, nil
}

func (s *Snapshot) lookup(name string) (*entry, error) {
	current := &s.root
	if name == "." {
		return current, nil
	}
	for part := range strings.SplitSeq(name, "/") {
		entries, err := s.children(current)
		if err != nil {
			return nil, err
		}
		i, found := slices.BinarySearchFunc(entries, part, func(e entry, name string) int { return strings.Compare(e.name, name) })
		if !found {
			return nil, fs.ErrNotExist
		}
		current = &entries[i]
	}
	return current, nil
}

// children decodes a folder on first use, so that memory follows what is read and not the repository.
func (s *Snapshot) children(folder *entry) ([]entry, error) {
	if !folder.IsDir() {
		return nil, fs.ErrNotExist
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if entries, ok := s.folders[folder.hash]; ok {
		return entries, nil
	}
	entries, err := s.store.readTree(folder.hash)
	if err == nil {
		s.folders[folder.hash] = entries
	}
	return entries, err
}

type handle struct{ entry *entry }

func (h handle) Stat() (fs.FileInfo, error) { return h.entry, nil }
func (handle) Close() error                 { return nil }

type openFile struct {
	handle
	io.Reader
}

type openFolder struct {
	handle
	rest []fs.DirEntry
}

func (*openFolder) Read([]byte) (int, error) { return 0, fs.ErrInvalid }

func (f *openFolder) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(f.rest) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(f.rest) {
		n = len(f.rest)
	}
	entries := f.rest[:n:n]
	f.rest = f.rest[n:]
	return entries, nil
}
