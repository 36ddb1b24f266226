// Package gitsource turns a repository address, a reference and credentials into a Snapshot: one
// commit, readable as a file system.
//
// It speaks git's upload-pack protocol with go-git's plumbing, over its own HTTP and SSH connections.
// go-git's porcelain is not used because it cannot bound what a server sends, is configured through
// globals and the home directory, and copies reply bodies into its errors.
package gitsource
