package manifest

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/tenure-operator/tenure/internal/kustomize"
)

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

// buildFiles is the repository as one build sees it. It records what the build depends on, and gives the
// common mistakes the file and line that kustomize's own errors lack.
type buildFiles struct {
	fsys   fs.FS
	inputs map[string]fingerprint
	// resources are the files that a kustomization lists as such, and components the files of that kind.
	resources, components map[string]bool
	origins               map[objectName][]Position
	count, bytes          int
	// failure is the first, kept because kustomize hides some errors and rewords the rest.
	failure *Failure
}

type objectName struct{ kind, name string }

func newBuildFiles(fsys fs.FS) *buildFiles {
	return &buildFiles{
		fsys: fsys, inputs: map[string]fingerprint{},
		resources: map[string]bool{}, components: map[string]bool{}, origins: map[objectName][]Position{},
	}
}

// origin is where an object was declared, or zero if kustomize has generated or renamed it.
func (b *buildFiles) origin(kind, name string) Position {
	if declared := b.origins[objectName{kind, name}]; len(declared) == 1 {
		return declared[0]
	}
	return Position{}
}

var declaredTwice = regexp.MustCompile(`already registered id: (\w+)\.[^/]*/(\S+)\.[^.\s]+$`)

// explain adds the other file to kustomize's error for an object that is declared twice.
func (b *buildFiles) explain(refusal string) *Failure {
	if id := declaredTwice.FindStringSubmatch(refusal); id != nil {
		if both := b.origins[objectName{id[1], id[2]}]; len(both) == 2 {
			return &Failure{Position: both[1], Cause: fmt.Sprintf("%s %q is also declared in %s", id[1], id[2], both[0])}
		}
	}
	return &Failure{Cause: refusal}
}

func (b *buildFiles) find(name string) (file, error) {
	found, err := resolve(b.fsys, name)
	if seen, known := fingerprintOf(found, err); !known {
		b.inputs = nil
	} else if b.inputs != nil {
		b.inputs[name] = seen
	}
	return found, err
}

func (b *buildFiles) Locate(name string) (string, bool, error) {
	found, err := b.find(name)
	return found.path, err == nil && found.IsDir(), err
}

func (b *buildFiles) Read(name string) ([]byte, error) {
	found, err := b.find(name)
	switch {
	case b.failure != nil:
		return nil, b.failure
	case err != nil:
		return nil, err
	case !found.Mode().IsRegular():
		return nil, errors.New("it is not a file")
	}
	data, failure := b.read(name, found)
	if failure != nil {
		b.failure, failure.File = failure, name
		return nil, failure
	}
	return data, nil
}

var ciphertext = regexp.MustCompile(regexp.QuoteMeta(ciphertextPrefix) + `[\w+/=]*,iv:`)

func (b *buildFiles) read(name string, found file) ([]byte, *Failure) {
	data, err := readFile(b.fsys, found)
	if err != nil {
		b.inputs = nil
		return nil, failureAt(0, "%v", err)
	}
	// A base counts each time that it is used, so that bases which repeat each other cannot multiply.
	if b.count, b.bytes = b.count+1, b.bytes+len(data); b.count > maxKustomizeFiles || b.bytes > maxKustomizeBytes {
		return nil, failureAt(0, "the kustomization reads more than the limit of %d files or %d MiB", maxKustomizeFiles, maxKustomizeBytes/mebibyte)
	}
	// A generator would hide ciphertext in base64, so this cannot wait for the output.
	if at := ciphertext.FindIndex(data); at != nil {
		return nil, failureAt(lineAt(data, at[0]), causeEncrypted)
	}
	isKustomization := slices.Contains(konfig.RecognizedKustomizationFileNames(), path.Base(name))
	if !isKustomization && !b.resources[found.path] {
		return data, nil
	}
	text, failure := decodeText(data)
	switch {
	case failure != nil:
		return nil, failure
	case b.resources[found.path]:
		return text, b.checkResource(name, text)
	}
	return text, b.checkKustomization(name, text)
}

func (b *buildFiles) checkResource(name string, text []byte) *Failure {
	found := parse(text, format{})
	for _, document := range found.documents {
		key, position := objectName{document.Kind, document.Name}, Position{File: name, Line: document.Line}
		if len(b.origins[key]) < 2 && !slices.Contains(b.origins[key], position) {
			b.origins[key] = append(b.origins[key], position)
		}
	}
	for _, failure := range found.failures {
		if failure.Name == "" { // Labels and annotations are judged in the output, since the build may mend them.
			return &failure
		}
	}
	return nil
}

func (b *buildFiles) checkKustomization(name string, text []byte) *Failure {
	expander := newExpander(len(text))
	for root, failure := range documents(text, format{}) {
		if failure == nil {
			// kustomize would take the last of two resources keys, and the objects of the first would be pruned.
			failure = expander.expand(root, 0)
		}
		if failure != nil {
			return failure
		}
		b.components[name] = b.components[name] || stringOf(field(root, "kind")) == types.ComponentKind
		for _, key := range []string{"resources", "bases", "components"} {
			if failure := b.checkEntries(path.Dir(name), field(root, key)); failure != nil {
				return failure
			}
		}
	}
	return nil
}

// remote only picks the message. What keeps kustomize from the network is that its process has no way out.
var remote = regexp.MustCompile(`(?i)^([a-z]+://|git::|[\w-]+@|github\.com[/:])`)

func (b *buildFiles) checkEntries(dir string, entries *yaml.Node) *Failure {
	if entries == nil {
		return nil
	}
	for _, entry := range entries.Content {
		found, err := b.find(path.Join(dir, entry.Value))
		switch {
		case remote.MatchString(entry.Value):
			return failureAt(entry.Line, "%v", kustomize.ErrRemote)
		case path.IsAbs(entry.Value):
			return failureAt(entry.Line, "cannot use %.200q: %v", entry.Value, errOutside)
		case err != nil:
			return failureAt(entry.Line, "cannot use %.200q: %v", entry.Value, err)
		}
		b.resources[found.path] = true
	}
	return nil
}
