package manifest

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"
)

var (
	errOutside  = errors.New("it leads out of the repository")
	errLinkLoop = errors.New("its symbolic links go round in a loop")
	errMissing  = errors.New("there is no such file or folder")
)

// contentID identifies a file's bytes.
type contentID = [20]byte

// file is a path with no symbolic link in it, and what is there.
type file struct {
	path string
	fs.FileInfo
}

// id returns the hash that a git snapshot offers. A local directory has none, and so is never cached.
func (f file) id() (contentID, bool) {
	if hashed, ok := f.FileInfo.(interface{ ContentID() contentID }); ok {
		return hashed.ContentID(), true
	}
	return contentID{}, false
}

// resolve follows symbolic links itself, so that a checkout and a snapshot give the same answer.
func resolve(fsys fs.FS, name string) (file, error) {
	current, rest := ".", strings.Split(name, "/")
	for hops := 0; len(rest) > 0; {
		next := path.Join(current, rest[0])
		if rest = rest[1:]; next == ".." {
			return file{}, errOutside
		}
		info, err := fs.Lstat(fsys, next)
		if err != nil {
			return file{}, withoutPath(err)
		}
		if info.Mode().Type() != fs.ModeSymlink {
			if current = next; len(rest) == 0 {
				return file{path: current, FileInfo: info}, nil
			}
			continue
		}
		target, err := fs.ReadLink(fsys, next)
		switch hops++; {
		case err != nil:
			return file{}, withoutPath(err)
		case hops > maxLinkHops || len(target) > 4096:
			return file{}, errLinkLoop
		case path.IsAbs(target):
			return file{}, errOutside
		}
		rest = append(strings.Split(target, "/"), rest...)
	}
	return file{}, errMissing
}

func readFile(fsys fs.FS, f file) ([]byte, error) {
	if f.Size() > MaxFileBytes {
		return nil, errFileSize
	}
	opened, err := fsys.Open(f.path)
	if err != nil {
		return nil, withoutPath(err)
	}
	defer func() { _ = opened.Close() }()
	data := make([]byte, f.Size())
	_, err = io.ReadFull(opened, data)
	return data, withoutPath(err)
}

// withoutPath drops what a Failure's position says already.
func withoutPath(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return errMissing
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
