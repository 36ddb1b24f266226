package gitsource

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"
)

// Some servers speak the smart protocol only to an agent that starts with "git/".
const userAgent = "git/tenure"

// wantedCapabilities are asked for where the server has them. Azure DevOps insists on multi_ack, and
// git leaves out what a shallow client already holds only with thin-pack.
var wantedCapabilities = []string{"multi_ack", "multi_ack_detailed", "side-band-64k", "ofs-delta", "thin-pack", "shallow", "no-progress"}

// target is what a reference points to. The two differ for an annotated tag.
type target struct{ want, commit plumbing.Hash }

// listing is the part of a server's references that somebody asked for.
type listing struct {
	targets      map[string]target
	capabilities []string
	empty        bool
}

func (l *listing) supports(capability string) bool {
	return slices.Contains(l.capabilities, capability)
}

// readListing keeps only the names that keep accepts, because forges list every pull request ever made.
func readListing(from io.Reader, keep func(name string) bool) (*listing, error) {
	capped := &cappedReader{Reader: from, what: "the list of references", limit: maxListingBytes}
	lines := pktline.NewScanner(capped)
	listed := &listing{targets: map[string]target{}, empty: true}
	for inPreamble := false; lines.Scan(); {
		line := strings.TrimSuffix(string(lines.Bytes()), "\n")
		switch {
		case strings.HasPrefix(line, "# service="):
			inPreamble = true
		case line == "" && inPreamble:
			inPreamble = false
		case line == "":
			return listed, nil
		case !strings.HasPrefix(line, "shallow ") && line != "version 1":
			inPreamble = false
			if err := listed.add(line, keep); err != nil {
				return nil, err
			}
		}
	}
	if _, refused := errors.AsType[*pktline.ErrorLine](lines.Err()); refused {
		return nil, errorf(NotFound, "the server has no such repository, or hides it from these credentials")
	}
	return nil, cmp.Or(lines.Err(), errDamaged)
}

func (l *listing) add(line string, keep func(name string) bool) error {
	line, capabilities, found := strings.Cut(line, "\x00")
	if found {
		l.capabilities = strings.Fields(capabilities)
		if l.supports("object-format=sha256") {
			return errorf(Invalid, "repositories in SHA-256 format are not supported")
		}
	}
	id, name, _ := strings.Cut(line, " ")
	if !plumbing.IsHash(id) {
		return errDamaged
	}
	hash := plumbing.NewHash(id)
	l.empty = l.empty && hash.IsZero()
	name, peeled := strings.CutSuffix(name, "^{}")
	switch {
	case hash.IsZero() || !keep(name):
	case peeled:
		l.targets[name] = target{want: l.targets[name].want, commit: hash}
	default:
		l.targets[name] = target{want: hash, commit: hash}
	}
	return nil
}

// packRequest asks for commits in one round, with no negotiation.
type packRequest struct {
	wants []plumbing.Hash
	// have is a commit whose files the client holds, or zero.
	have plumbing.Hash
	// history asks for the ancestors too.
	history bool
}

func (r packRequest) encode(listed *listing) ([]byte, error) {
	var lines []string
	for _, want := range r.wants {
		lines = append(lines, "want "+want.String()+"\n")
	}
	capabilities := slices.DeleteFunc(slices.Clone(wantedCapabilities), func(c string) bool { return !listed.supports(c) })
	lines[0] = strings.Join(append([]string{strings.TrimSpace(lines[0])}, capabilities...), " ") + "\n"

	ending := []string{pktline.FlushString, "done\n"}
	if listed.supports("shallow") && !r.history {
		if !r.have.IsZero() {
			lines = append(lines, "shallow "+r.have.String()+"\n")
			ending = slices.Insert(ending, 1, "have "+r.have.String()+"\n")
		}
		lines = append(lines, "deepen 1\n")
	}
	var body bytes.Buffer
	err := pktline.NewEncoder(&body).EncodeString(append(lines, ending...)...)
	return body.Bytes(), err
}

var errWantRefused = errorf(NotFound, "the repository has no such commit on any branch or tag")

// download sends the request and adds the pack that comes back to into.
func (r packRequest) download(ctx context.Context, s session, listed *listing, into *store, limits Limits) error {
	body, err := r.encode(listed)
	if err != nil {
		return err
	}
	reply, err := s.request(ctx, body)
	if err != nil {
		return err
	}
	capped := &cappedReader{Reader: reply, what: "the repository's download", limit: limits.PackBytes}
	buffered := bufio.NewReaderSize(capped, 64<<10)
	if err := skipToPack(buffered); err != nil {
		return cmp.Or(capped.exceeded(), err)
	}
	var pack io.Reader = buffered
	if listed.supports("side-band-64k") {
		pack = sideband.NewDemuxer(sideband.Sideband64k, buffered)
	}
	if err := into.unpack(ctx, pack, limits); err != nil {
		return cmp.Or(capped.exceeded(), err)
	}
	return nil
}

// skipToPack passes over the shallow and acknowledgement lines, of which a client that has said "done" needs none.
func skipToPack(reply *bufio.Reader) error {
	lines := pktline.NewScanner(reply)
	for {
		next, err := reply.Peek(5)
		if err != nil {
			return err
		}
		if string(next[:4]) == "PACK" || sideband.Channel(next[4]) <= sideband.ErrorMessage {
			return nil
		}
		if !lines.Scan() {
			if refusal, ok := errors.AsType[*pktline.ErrorLine](lines.Err()); ok && strings.Contains(refusal.Text, "not our ref") {
				return errWantRefused
			}
			return cmp.Or(lines.Err(), errDamaged)
		}
	}
}
