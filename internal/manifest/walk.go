package manifest

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
)

// unit is one file to parse, one kustomization to build, or something whose outcome the walk has settled.
type unit struct {
	file
	isKustomization bool
	content         *content
}

// walker decides what under a subPath is read.
type walker struct {
	fsys             fs.FS
	include, exclude globs

	units []unit
	// taken keeps a file that links lead to from being read twice.
	taken     map[string]bool
	ancestors []string
	paths     int
}

func walk(fsys fs.FS, options Options) ([]unit, error) {
	w := &walker{fsys: fsys, taken: map[string]bool{}}
	var err error
	if w.include, err = compileGlobs(options.Include); err != nil {
		return nil, err
	}
	if w.exclude, err = compileGlobs(options.Exclude); err != nil {
		return nil, err
	}
	root, err := resolve(fsys, options.SubPath)
	if err != nil {
		return nil, fmt.Errorf("%w: %q: %w", ErrSubPath, options.SubPath, err)
	}
	switch {
	case root.IsDir():
		err = w.folder(root.path, "", len(w.include) == 0)
	case isKustomization(root.Name()):
		w.kustomization(root.path, "", true)
	default:
		w.take(unit{file: root})
	}
	return w.units, err
}

// folder visits dir, which the globs know as relative. included says that an include covers all of it.
func (w *walker) folder(dir, relative string, included bool) error {
	if slices.Contains(w.ancestors, dir) {
		return nil
	}
	w.ancestors = append(w.ancestors, dir)
	defer func() { w.ancestors = w.ancestors[:len(w.ancestors)-1] }()

	entries, err := fs.ReadDir(w.fsys, dir)
	if err != nil {
		w.fail(dir, "cannot read the folder: %v", withoutPath(err))
		return nil
	}
	if w.paths += len(entries); w.paths > maxPaths {
		return fmt.Errorf("%w of %d files and folders; narrow subPath", ErrLimit, maxPaths)
	}
	if i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return !e.IsDir() && isKustomization(e.Name()) }); i >= 0 {
		w.kustomization(path.Join(dir, entries[i].Name()), relative, included)
		return nil
	}
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "Chart.yaml" }) {
		if relative == "" {
			w.fail(path.Join(dir, "Chart.yaml"), "this is a Helm chart, which is not rendered; commit the output of helm template")
		} else {
			w.skip(dir, "a Helm chart")
		}
		return nil
	}
	w.units = slices.Grow(w.units, len(entries))
	for _, entry := range entries {
		if err := w.entry(entry, path.Join(dir, entry.Name()), path.Join(relative, entry.Name()), included); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) entry(entry fs.DirEntry, name, relative string, included bool) error {
	included = included || w.include.match(relative)
	switch {
	case entry.Name() == ".git":
		return nil
	case w.exclude.match(relative):
		w.skip(name, "matches exclude")
		return nil
	case strings.HasPrefix(entry.Name(), "."):
		w.skip(name, "hidden")
		return nil
	}
	found, err := w.follow(entry, name)
	switch {
	case err == nil && found.IsDir():
		return w.folder(found.path, relative, included)
	case !included:
		w.skip(name, "does not match include")
	case err != nil && (hasManifestExtension(name) || path.Ext(name) == ""):
		w.fail(name, "the symbolic link is refused: %v", err)
	case err == nil && found.Mode().IsRegular() && !hasManifestExtension(name), err != nil:
		w.skip(name, "not a .yaml, .yml or .json file")
	default:
		w.take(unit{file: found})
	}
	return nil
}

func (w *walker) follow(entry fs.DirEntry, name string) (file, error) {
	if entry.Type() == fs.ModeSymlink {
		return resolve(w.fsys, name)
	}
	info, err := entry.Info()
	return file{path: name, FileInfo: info}, withoutPath(err)
}

// kustomization takes a folder whole or not at all: its files mean something else without it.
func (w *walker) kustomization(name, relativeDir string, included bool) {
	relative := path.Join(relativeDir, path.Base(name))
	switch {
	case relativeDir == "" && len(w.include)+len(w.exclude) > 0:
		w.fail(name, "include and exclude cannot select within a kustomization; remove them, and edit its resources")
	case w.exclude.match(relative):
		w.skip(path.Dir(name), "its kustomization matches exclude")
	case !included && !w.include.match(relative):
		w.skip(path.Dir(name), "its kustomization does not match include")
	case !slices.Contains(konfig.RecognizedKustomizationFileNames(), path.Base(name)):
		w.fail(name, "kustomize does not read this spelling; rename it to kustomization.yaml")
	default:
		w.take(unit{path: name, isKustomization: true})
	}
}

func (w *walker) take(u unit) {
	switch {
	case w.taken[u.path]:
	case !u.isKustomization && !u.Mode().IsRegular():
		w.fail(u.path, "this is a submodule or a special file, which is not read; exclude it, or give it a track of its own")
	default:
		w.units = append(w.units, u)
	}
	w.taken[u.path] = true
}

func (w *walker) skip(name, reason string) {
	w.units = append(w.units, unit{path: name, content: &content{skipped: reason}})
}

func (w *walker) fail(name, format string, args ...any) {
	w.units = append(w.units, unit{path: name, content: failed(failureAt(0, format, args...))})
}

// isKustomization ignores the letter case of an extension and of a name that has one, so that a near miss
// is reported, and its patches are not applied as if they were objects.
func isKustomization(name string) bool {
	return name == "Kustomization" || strings.EqualFold(name, "kustomization.yaml") || strings.EqualFold(name, "kustomization.yml")
}

func hasManifestExtension(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
}
