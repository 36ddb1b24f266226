package gitsource

import (
	"os"
	"sync/atomic"
)

// spool is a temporary file whose size counts towards a total. A full emptyDir gets the pod evicted.
type spool struct {
	*os.File
	size  atomic.Int64
	total *atomic.Int64
}

func newSpool(total *atomic.Int64) (*spool, error) {
	file, err := os.CreateTemp("", "tenure-git-")
	if err != nil {
		return nil, err
	}
	// With no name, not even a crash leaves it behind. Windows refuses, and removes it in discard.
	_ = os.Remove(file.Name())
	return &spool{File: file, total: total}, nil
}

// account records the size that the file is to have, and returns the new total.
func (s *spool) account(size int64) int64 { return s.total.Add(size - s.size.Swap(size)) }

func (s *spool) truncate(size int64) {
	_ = s.Truncate(size)
	s.account(size)
}

func (s *spool) discard() {
	discardFile(s.File)
	s.account(0)
}

func discardFile(file *os.File) {
	if file.Close() == nil {
		_ = os.Remove(file.Name())
	}
}
