package manifest

import (
	"errors"
	"fmt"
	"sync/atomic"
)

const mebibyte = 1 << 20

// The limits on one read. docs/sources.md states them.
const (
	// MaxFileBytes is about three times the largest install manifests in common use.
	MaxFileBytes = 16 * mebibyte
	// MaxObjects bounds the documents and failures of one read.
	MaxObjects = 50_000
	// MaxTotalBytes bounds their JSON, which stays in memory.
	MaxTotalBytes = 128 * mebibyte

	maxPaths    = 200_000
	maxLinkHops = 40
	maxNesting  = 200
	// maxValues bounds one document's parse tree, which takes some 200 bytes a value.
	maxValues = 300_000
	// Aliases may grow a file to aliasFactor times its size, plus aliasAllowance.
	aliasFactor    = 10
	aliasAllowance = 256 << 10

	maxKustomizeFiles = 10_000
	maxKustomizeBytes = 32 * mebibyte
)

var (
	// ErrLimit marks a read that was given up because the folder declares too much.
	ErrLimit = errors.New("past the limit")
	// ErrSubPath marks a subPath that is missing or leads out of the repository.
	ErrSubPath = errors.New("subPath cannot be read")

	errFileSize = fmt.Errorf("the file is larger than the limit of %d MiB; split it, or exclude it", MaxFileBytes/mebibyte)
)

// tally counts what concurrent workers have read.
type tally struct {
	objects, bytes atomic.Int64
}

func (t *tally) add(found *content) error {
	var size int
	for _, document := range found.documents {
		size += len(document.JSON)
	}
	if t.objects.Add(int64(len(found.documents)+len(found.failures))) > MaxObjects {
		return fmt.Errorf("%w of %d objects; split the folder between tracks", ErrLimit, MaxObjects)
	}
	if t.bytes.Add(int64(size)) > MaxTotalBytes {
		return fmt.Errorf("%w of %d MiB of objects; split the folder between tracks", ErrLimit, MaxTotalBytes/mebibyte)
	}
	return nil
}
