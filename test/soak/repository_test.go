package soak_test

import (
	"fmt"
	"sync"
	"time"

	"github.com/tenure-operator/tenure/test/gitserver"
	"github.com/tenure-operator/tenure/test/soak/audit"
)

// repository notes for the audit what each of its commits declares.
type repository struct {
	*gitserver.Repository

	mu      sync.Mutex
	commits []audit.Commit
}

func newRepository(git *gitserver.Server, name string) *repository {
	return &repository{Repository: git.Create(name)}
}

// record makes a commit. With nil for declared, it declares what the last one did.
func (r *repository) record(declared map[audit.Key]audit.Manifest, changes ...gitserver.Change) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if declared == nil {
		declared = r.commits[len(r.commits)-1].Declared
	}
	commit := audit.Commit{At: time.Now(), Declared: declared}
	commit.ID = r.Commit(append(changes, gitserver.Files{"CHANGES": fmt.Sprint(len(r.commits))})...)
	r.commits = append(r.commits, commit)
}

func (r *repository) head() audit.Commit {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.commits[len(r.commits)-1]
}
