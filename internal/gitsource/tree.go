package gitsource

import (
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// entry is a file, folder, link or submodule of a commit. It is its own fs.DirEntry and fs.FileInfo.
type entry struct {
	name string
	hash plumbing.Hash
	mode fs.FileMode
	size int64
}

func (e *entry) Name() string               { return e.name }
func (e *entry) Size() int64                { return e.size }
func (e *entry) Mode() fs.FileMode          { return e.mode }
func (e *entry) Type() fs.FileMode          { return e.mode.Type() }
func (e *entry) IsDir() bool                { return e.mode.IsDir() }
func (e *entry) ModTime() time.Time         { return time.Time{} }
func (e *entry) Sys() any                   { return nil }
func (e *entry) Info() (fs.FileInfo, error) { return e, nil }

// ContentID is git's hash of the content, which lets a reader skip what it has seen before.
func (e *entry) ContentID() [20]byte { return e.hash }

var errBadTree = errorf(Invalid, "the commit has a folder that git itself would refuse; run git fsck")

// readTree returns a folder's entries by name, and fails if the store lacks one of them. go-git's
// decoder would bring OpenPGP into the program.
func (s *store) readTree(hash plumbing.Hash) ([]entry, error) {
	content, err := s.read(hash, plumbing.TreeObject)
	if err != nil {
		return nil, err
	}
	var entries []entry
	for rest := string(content); rest != ""; rest = rest[len(hash):] {
		var header string
		header, rest, _ = strings.Cut(rest, "\x00")
		octal, name, _ := strings.Cut(header, " ")
		mode, err := strconv.ParseUint(octal, 8, 32)
		if err != nil || len(rest) < len(hash) || name == "" || name == "." || name == ".." || strings.Contains(name, "/") {
			return nil, errBadTree
		}
		e := entry{name: name, mode: fileMode(filemode.FileMode(mode))}
		copy(e.hash[:], rest)
		if e.Type() != fs.ModeIrregular {
			held, ok := s.find(e.hash)
			if !ok {
				return nil, errIncomplete
			}
			e.size = held.size
		}
		entries = append(entries, e)
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.name, b.name) })
	if count := len(entries); len(slices.CompactFunc(entries, func(a, b entry) bool { return a.name == b.name })) != count {
		return nil, errBadTree
	}
	return entries, nil
}

func fileMode(mode filemode.FileMode) fs.FileMode {
	switch mode {
	case filemode.Dir:
		return fs.ModeDir | 0o555
	case filemode.Symlink:
		return fs.ModeSymlink | 0o444
	case filemode.Submodule:
		return fs.ModeIrregular
	}
	return 0o444
}

// verifyTree checks that everything under a folder has arrived. It counts paths and not objects, because
// a few folders that repeat each other can stand for billions of files.
func (s *store) verifyTree(hash plumbing.Hash, depth int, count *int, limits Limits) error {
	if depth > maxTreeDepth {
		return errorf(Limit, "the repository's folders are nested deeper than the limit of %d", maxTreeDepth)
	}
	entries, err := s.readTree(hash)
	if err != nil {
		return err
	}
	if *count += len(entries); *count > limits.Files {
		return limits.tooManyFiles()
	}
	for _, e := range entries {
		if e.IsDir() {
			if err := s.verifyTree(e.hash, depth+1, count, limits); err != nil {
				return err
			}
		}
	}
	return nil
}
