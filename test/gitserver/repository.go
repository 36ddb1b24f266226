package gitserver

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
)

// Repository is a bare repository whose default branch is main.
type Repository struct {
	server *Server
	name   string

	listings, fetches, sent atomic.Int64

	writing sync.Mutex
	started map[string]bool

	mu     sync.Mutex
	fault  Fault
	healed chan struct{}
}

// Create makes an empty repository.
func (s *Server) Create(name string) *Repository {
	r := s.repository(name + ".git")
	r.started = map[string]bool{}
	r.Git("init", "--quiet", "--bare", "--template=", "--initial-branch=main")
	return r
}

// HTTPURL needs no credentials.
func (r *Repository) HTTPURL() string { return r.server.http.URL + "/" + r.name }

// HTTPSURL needs Server.HTTPSSecret.
func (r *Repository) HTTPSURL() string { return r.server.https.URL + "/" + r.name }

// SSHURL needs Server.SSHSecret.
func (r *Repository) SSHURL() string {
	return "ssh://git@" + r.server.ssh.listener.Addr().String() + "/" + r.name
}

// Listings counts the times that a client asked for the references.
func (r *Repository) Listings() int { return int(r.listings.Load()) }

// Fetches counts the times that a client asked for a pack.
func (r *Repository) Fetches() int { return int(r.fetches.Load()) }

// BytesSent counts what git has sent to clients.
func (r *Repository) BytesSent() int { return int(r.sent.Load()) }

// Change is part of a commit.
type Change interface {
	// write adds the change to a git fast-import stream.
	write(stream *bytes.Buffer)
}

// Files writes files, by path.
type Files map[string]string

func (f Files) write(stream *bytes.Buffer) {
	for path, content := range f {
		fmt.Fprintf(stream, "M 100644 inline %q\ndata %d\n%s\n", path, len(content), content)
	}
}

type command string

func (c command) write(stream *bytes.Buffer) { stream.WriteString(string(c) + "\n") }

// Remove deletes a file or a folder.
func Remove(path string) Change { return command(fmt.Sprintf("D %q", path)) }

// RemoveAll deletes everything, so that the changes after it are the whole commit.
func RemoveAll() Change { return command("deleteall") }

// Move renames a file or a folder.
func Move(from, to string) Change { return command(fmt.Sprintf("R %q %q", from, to)) }

// Symlink writes a symbolic link.
func Symlink(path, target string) Change {
	return command(fmt.Sprintf("M 120000 inline %q\ndata %d\n%s", path, len(target), target))
}

// Submodule writes a reference to a commit of another repository.
func Submodule(path string) Change {
	return command(fmt.Sprintf("M 160000 %s %q", strings.Repeat("1", 40), path))
}

// Commit adds one commit to main, and returns its id.
func (r *Repository) Commit(changes ...Change) string { return r.CommitOn("main", changes...) }

// CommitOn adds one commit to a branch, which starts from main if it is new, and returns its id.
func (r *Repository) CommitOn(branch string, changes ...Change) string {
	r.writing.Lock()
	defer r.writing.Unlock()
	var stream bytes.Buffer
	fmt.Fprintf(&stream, "commit refs/heads/%s\nmark :1\ncommitter Tenure <tenure@example.com> now\ndata 6\nChange\n", branch)
	if r.started[branch] {
		fmt.Fprintf(&stream, "from refs/heads/%s^0\n", branch)
	} else if r.started["main"] {
		stream.WriteString("from refs/heads/main^0\n")
	}
	for _, change := range changes {
		change.write(&stream)
	}
	stream.WriteString("\nget-mark :1\n")
	r.started[branch] = true
	return r.run(stream.Bytes(), "fast-import", "--quiet", "--date-format=now")
}

// Tag makes or moves an annotated tag. Git("tag", name, commit) makes a lightweight one.
func (r *Repository) Tag(name, commit string) {
	r.Git("tag", "--force", "--message", name, name, commit)
}

// Git runs any git command in the repository, and returns its output.
func (r *Repository) Git(args ...string) string { return r.run(nil, args...) }

func (r *Repository) dir() string { return filepath.Join(r.server.root, r.name) }

func (r *Repository) run(input []byte, args ...string) string {
	var problems bytes.Buffer
	git := r.server.command(append([]string{"--git-dir", r.dir(), "-c", "core.fsync=none"}, args...)...)
	git.Stdin, git.Stderr = bytes.NewReader(input), &problems
	output, err := git.Output()
	if err != nil {
		r.server.fatal(fmt.Sprintf("git %s: %v: %s", strings.Join(args, " "), err, &problems))
	}
	return strings.TrimSpace(string(output))
}
