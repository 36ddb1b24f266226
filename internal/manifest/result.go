// Package manifest reads the Kubernetes objects that a folder declares, as plain YAML and JSON or through
// kustomize. It reads any fs.FS, and reaches nothing outside it.
package manifest

import (
	"crypto/sha256"
	"fmt"
	"strconv"
)

// Result is what a folder declares. Its lists are in the order of files and lines, and must not be changed.
type Result struct {
	Documents []Document
	Failures  []Failure
	Skipped   []Skip
}

// Position is a place in the repository.
type Position struct {
	// File is relative to the root of the repository.
	File string
	// Line counts from 1, and is 0 for a whole file.
	Line int
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return p.File + ":" + strconv.Itoa(p.Line)
}

// Document is one object as git declares it. APIVersion, Kind and Name are never empty, and its labels and
// annotations are all strings.
type Document struct {
	Position
	APIVersion, Kind, Namespace, Name string
	// JSON is compact and has sorted keys. It is shared between reads, and must not be changed.
	JSON []byte
	// Sum is the SHA-256 of JSON, and so ignores comments, layout and the order of keys.
	Sum [sha256.Size]byte
}

// Failure is a file or a document that may declare objects, and could not be read.
type Failure struct {
	Position
	// Cause is stable and bounded, and quotes no value of a Secret.
	Cause string
	// Name is set if the failure is known to concern just one object, of this name.
	Name string
}

func (f Failure) Error() string { return f.String() + ": " + f.Cause }

// Skip is a file or a folder that was left out on purpose.
type Skip struct {
	File, Reason string
}

// content is what one file or one kustomization yields.
type content struct {
	documents []Document
	failures  []Failure
	// skipped is the reason for having neither.
	skipped string
}

func failureAt(line int, format string, args ...any) *Failure {
	return &Failure{Line: line, Cause: fmt.Sprintf(format, args...)}
}

func failed(failure *Failure) *content { return &content{failures: []Failure{*failure}} }

// add appends what was found in file. Content is cached without its path, so that it survives a rename.
func (r *Result) add(file string, found *content) {
	for _, document := range found.documents {
		if document.File == "" {
			document.File = file
		}
		r.Documents = append(r.Documents, document)
	}
	for _, failure := range found.failures {
		if failure.File == "" {
			failure.File = file
		}
		r.Failures = append(r.Failures, failure)
	}
	if len(found.documents)+len(found.failures) == 0 {
		r.Skipped = append(r.Skipped, Skip{File: file, Reason: found.skipped})
	}
}
