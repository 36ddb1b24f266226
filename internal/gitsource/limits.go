package gitsource

import (
	"cmp"
	"fmt"
	"io"
	"time"
)

const mebibyte = 1 << 20

// Limits bound what fetching may cost. A zero field takes its default.
type Limits struct {
	// PackBytes bounds what the server sends. The default is 256 MiB.
	PackBytes int64
	// InflatedBytes bounds what that unpacks to, and so one repository's use of the disk. The default is 1 GiB.
	InflatedBytes int64
	// DiskBytes bounds the use of the disk by all repositories together. The default is 4 GiB.
	DiskBytes int64
	// Files bounds the files and folders of a commit. The default is 200,000.
	Files int
	// Time bounds listing and fetching together. The default is two minutes.
	Time time.Duration
}

const (
	// maxListingBytes has room for about a million references.
	maxListingBytes = 64 * mebibyte
	// maxTreeBytes bounds the objects that are read whole: commits, folders and the targets of links.
	maxTreeBytes = 16 * mebibyte
	maxTreeDepth = 100
	dialTimeout  = 15 * time.Second
)

func (l Limits) withDefaults() Limits {
	return Limits{
		PackBytes:     cmp.Or(l.PackBytes, 256*mebibyte),
		InflatedBytes: cmp.Or(l.InflatedBytes, 1024*mebibyte),
		DiskBytes:     cmp.Or(l.DiskBytes, 4096*mebibyte),
		Files:         cmp.Or(l.Files, 200_000),
		Time:          cmp.Or(l.Time, 2*time.Minute),
	}
}

func (l Limits) tooManyFiles() error {
	return errorf(Limit, "the repository has more than the limit of %d files and folders", l.Files)
}

func tooLarge(what string, limit int64) error {
	size := fmt.Sprintf("%d bytes", limit)
	if limit%mebibyte == 0 {
		size = fmt.Sprintf("%d MiB", limit/mebibyte)
	}
	return errorf(Limit, "%s is larger than the limit of %s", what, size)
}

// cappedReader fails once it has passed on more than limit bytes.
type cappedReader struct {
	io.Reader
	what        string
	limit, read int64
}

func (r *cappedReader) Read(p []byte) (int, error) {
	if err := r.exceeded(); err != nil {
		return 0, err
	}
	n, err := r.Reader.Read(p[:min(int64(len(p)), r.limit-r.read+1)])
	r.read += int64(n)
	return n, err
}

// exceeded recovers the cause after a decoder has flattened it to text.
func (r *cappedReader) exceeded() error {
	if r.read > r.limit {
		return tooLarge(r.what, r.limit)
	}
	return nil
}
