package manifest

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// mountPoint is where kustomize sees the repository. At "/", a path that climbs out would be cleaned into
// one that stays in.
const mountPoint = "/.repository"

// fingerprint is all that a build can learn of a path.
type fingerprint struct {
	path string
	mode fs.FileMode
	id   contentID
}

func fingerprintOf(f file, err error) (_ fingerprint, known bool) {
	if err != nil {
		return fingerprint{}, errors.Is(err, errMissing)
	}
	id, hashed := f.id()
	if f.IsDir() {
		id = contentID{}
	}
	return fingerprint{path: f.path, mode: f.Mode().Type(), id: id}, hashed
}

// buildFS is the repository as one build sees it. Every file passes the guard before kustomize gets it.
type buildFS struct {
	// A build calls only the methods below. Any other panics, which fails the build.
	filesys.FileSystem

	ctx   context.Context // kustomize passes none.
	fsys  fs.FS
	guard *guard

	inputs       map[string]fingerprint
	files, bytes int
	// refusal is the first, kept because kustomize hides some errors and rewords the rest.
	refusal *Failure
}

func newBuildFS(ctx context.Context, fsys fs.FS) *buildFS {
	b := &buildFS{ctx: ctx, fsys: fsys, inputs: map[string]fingerprint{}}
	b.guard = newGuard(b.find)
	return b
}

// find resolves a path relative to the root of the repository, and records what was there.
func (b *buildFS) find(name string) (file, error) {
	found, err := resolve(b.fsys, name)
	if print, known := fingerprintOf(found, err); !known {
		b.inputs = nil
	} else if b.inputs != nil {
		b.inputs[name] = print
	}
	return found, err
}

func (b *buildFS) findMounted(mounted string) (name string, _ file, _ error) {
	name, inside := strings.CutPrefix(path.Clean(filepath.ToSlash(mounted))+"/", mountPoint+"/")
	if !inside {
		return "", file{}, errOutside
	}
	name = path.Clean(name)
	found, err := b.find(name)
	return name, found, err
}

func (b *buildFS) CleanedAbs(mounted string) (filesys.ConfirmedDir, string, error) {
	_, found, err := b.findMounted(mounted)
	switch {
	case err != nil:
		return "", "", err
	case found.IsDir():
		return filesys.ConfirmedDir(path.Join(mountPoint, found.path)), "", nil
	}
	return filesys.ConfirmedDir(path.Join(mountPoint, path.Dir(found.path))), path.Base(found.path), nil
}

func (b *buildFS) ReadFile(mounted string) ([]byte, error) {
	if b.refusal != nil {
		return nil, b.refusal
	}
	name, found, err := b.findMounted(mounted)
	if err = errors.Join(err, b.ctx.Err()); err != nil {
		return nil, err
	}
	if !found.Mode().IsRegular() {
		return nil, errors.New("it is not a file")
	}
	data, failure := b.read(name, found)
	if failure != nil {
		b.refusal, failure.File = failure, name
		return nil, failure
	}
	return data, nil
}

func (b *buildFS) read(name string, found file) ([]byte, *Failure) {
	data, err := readFile(b.fsys, found)
	if err != nil {
		b.inputs = nil
		return nil, failureAt(0, "%v", err)
	}
	// A base counts each time that it is used, so that bases which repeat each other cannot multiply.
	if b.files, b.bytes = b.files+1, b.bytes+len(data); b.files > maxKustomizeFiles || b.bytes > maxKustomizeBytes {
		return nil, failureAt(0, "the kustomization reads more than the limit of %d files or %d MiB", maxKustomizeFiles, maxKustomizeBytes/mebibyte)
	}
	return b.guard.check(name, found.path, data)
}
