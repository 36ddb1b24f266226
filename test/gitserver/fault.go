package gitserver

import (
	"bytes"
	"context"
	"io"
)

// Fault is a way for a repository to misbehave, over every protocol.
type Fault int

const (
	// Healthy is no fault.
	Healthy Fault = iota
	// ServerError answers 500 with ErrorBody, or drops the SSH session.
	ServerError
	// CutPack lists references, but ends the reply cleanly before the pack is whole.
	CutPack
	// Hang answers nothing until the fault changes.
	Hang
)

// ErrorBody is the reply of a ServerError, which must never reach a status.
const ErrorBody = "private words of the git server"

// SetFault applies to requests from now on, and lets those that hang go ahead.
func (r *Repository) SetFault(fault Fault) {
	r.mu.Lock()
	defer r.mu.Unlock()
	close(r.healed)
	r.fault, r.healed = fault, make(chan struct{})
}

// awaitFault returns the fault to act on, once it is not Hang.
func (r *Repository) awaitFault(ctx context.Context) Fault {
	for {
		r.mu.Lock()
		fault, healed := r.fault, r.healed
		r.mu.Unlock()
		if fault != Hang {
			return fault
		}
		select {
		case <-healed:
		case <-ctx.Done():
			return ServerError
		case <-r.server.ctx.Done():
			return ServerError
		}
	}
}

// reply counts what git sends and, under CutPack, drops all that follows the start of the pack.
type reply struct {
	to         io.Writer
	repository *Repository
	fault      Fault
	// left is what may still pass, once inPack.
	left   int
	inPack bool
}

func (r *reply) Write(p []byte) (int, error) {
	const bytesOfCutPack = 60 // Less than any commit needs.
	pass := p
	if r.fault == CutPack {
		if at := bytes.Index(p, []byte("PACK")); at >= 0 && !r.inPack {
			r.inPack, r.left = true, at+bytesOfCutPack
		}
		if r.inPack {
			pass = p[:min(len(p), r.left)]
			r.left -= len(pass)
		}
	}
	r.repository.sent.Add(int64(len(pass)))
	_, err := r.to.Write(pass)
	return len(p), err
}
