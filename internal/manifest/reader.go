package manifest

import (
	"context"
	"io/fs"
	"os"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/tenure-operator/tenure/internal/kustomize"
)

// Reader reads one folder commit after commit, and parses only what changed since the read before.
// Keep one for each track. The zero value is ready to use.
type Reader struct {
	mu     sync.Mutex
	files  map[fileKey]*content
	builds map[string]*build
}

// fileKey is all that the parsing of a file depends on.
type fileKey struct {
	id     contentID
	format format
}

// parsing bounds the input that the whole process parses at once, because parse trees are many times larger.
var parsing = semaphore.NewWeighted(MaxFileBytes / 4)

// ReadDir reads a local checkout whose root is dir.
func ReadDir(ctx context.Context, dir string, options Options) (*Result, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	return new(Reader).Read(ctx, root.FS(), options)
}

// Read returns what fsys, the root of a repository, declares. A bad file is a Failure in the result. An
// error means that nothing is known: ErrSubPath and ErrLimit last until the commit or the options change.
func (r *Reader) Read(ctx context.Context, fsys fs.FS, options Options) (*Result, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	units, err := walk(fsys, options)
	if err != nil {
		return nil, err
	}
	var total tally
	if err := r.parseFiles(ctx, fsys, units, &total); err != nil {
		return nil, err
	}
	if err := r.buildKustomizations(ctx, fsys, units, &total); err != nil {
		return nil, err
	}
	result := &Result{Documents: make([]Document, 0, total.objects.Load())}
	for _, u := range units {
		result.add(u.path, u.content)
	}
	return result, nil
}

func (r *Reader) parseFiles(ctx context.Context, fsys fs.FS, units []unit, total *tally) error {
	var next atomic.Int64
	workers, ctx := errgroup.WithContext(ctx)
	kept := make([]bool, len(units))
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() (err error) {
			for i := next.Add(1) - 1; err == nil && i < int64(len(units)); i = next.Add(1) - 1 {
				if u := &units[i]; u.content == nil && !u.isKustomization {
					if u.content, kept[i], err = r.parseFile(ctx, fsys, u.file); err == nil {
						err = total.add(u.content)
					}
				}
			}
			return err
		})
	}
	if err := workers.Wait(); err != nil {
		return err
	}
	r.files = make(map[fileKey]*content, len(r.files))
	for i, u := range units {
		if kept[i] {
			id, _ := u.id()
			r.files[fileKey{id, formatOf(u.path)}] = u.content
		}
	}
	return nil
}

// parseFile also says whether the outcome may be kept: a failure to read may not happen again.
func (r *Reader) parseFile(ctx context.Context, fsys fs.FS, f file) (found *content, keep bool, err error) {
	format := formatOf(f.path)
	id, hashed := f.id()
	if found := r.files[fileKey{id, format}]; hashed && found != nil {
		return found, true, nil
	}
	if format.foreign && f.Size() > MaxFileBytes {
		return &content{skipped: reasonForeign}, false, nil
	}
	weight := min(f.Size(), MaxFileBytes/4)
	if err := parsing.Acquire(ctx, weight); err != nil {
		return nil, false, err
	}
	defer parsing.Release(weight)
	data, err := readFile(fsys, f)
	if err != nil {
		return failed(failureAt(0, "%v", err)), false, nil
	}
	return parse(data, format), hashed, nil
}

func (r *Reader) buildKustomizations(ctx context.Context, fsys fs.FS, units []unit, total *tally) error {
	var worker kustomize.Worker
	defer worker.Close()
	builds := map[string]*build{}
	for i, u := range units {
		if !u.isKustomization {
			continue
		}
		built := r.builds[u.path]
		if built == nil || !built.isCurrent(fsys) {
			var err error
			if built, err = buildKustomization(ctx, &worker, fsys, u.path); err != nil {
				return err
			}
		}
		builds[u.path], units[i].content = built, built.content
		if err := total.add(built.content); err != nil {
			return err
		}
	}
	r.builds = builds
	return nil
}
