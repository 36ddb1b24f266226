package gitsource

import (
	"bufio"
	"context"
	"io"
	"maps"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

// unpack adds a pack's objects to the store: all of them or, after any error, none.
func (s *store) unpack(ctx context.Context, pack io.Reader, limits Limits) error {
	u := &unpacker{
		store:   s,
		limits:  limits,
		out:     bufio.NewWriterSize(io.NewOffsetWriter(s.file, s.size), 64<<10),
		end:     s.size,
		added:   map[plumbing.Hash]object{},
		waiting: map[baseID][]delta{},
	}
	err := u.scan(packfile.NewScanner(pack))
	if err == nil {
		err = u.resolveDeltas(ctx)
	}
	if err != nil {
		s.file.truncate(s.size)
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.size = u.end; s.index == nil {
		s.index, s.firstSize = u.added, s.size
	} else {
		maps.Copy(s.index, u.added)
	}
	return nil
}

// baseID names the base of a delta, either by hash or by position in the pack.
type baseID struct {
	hash     plumbing.Hash
	position int64
}

// delta is an object that is given as edits to another.
type delta struct {
	edits    object
	position int64
}

// unpacked is an object that deltas may be waiting for.
type unpacked struct {
	hash     plumbing.Hash
	position int64
}

type unpacker struct {
	store  *store
	limits Limits
	out    *bufio.Writer
	end    int64

	added   map[plumbing.Hash]object
	fresh   []unpacked
	waiting map[baseID][]delta
}

func (u *unpacker) scan(pack *packfile.Scanner) error {
	_, count, err := pack.Header()
	if err != nil {
		return err
	}
	// Beside the files and folders there are the root, the commit and perhaps a tag.
	if int64(count) > int64(u.limits.Files)+3 {
		return u.limits.tooManyFiles()
	}
	inflate := func(to io.Writer) (int64, error) {
		written, _, err := pack.NextObject(to)
		return written, err
	}
	for range count {
		header, err := pack.NextObjectHeader()
		if err != nil {
			return err
		}
		if !header.Type.IsDelta() {
			if err := u.add(header.Type, header.Length, header.Offset, inflate); err != nil {
				return err
			}
			continue
		}
		edits, err := u.write(header.Type, header.Length, u.out, inflate)
		if err != nil {
			return err
		}
		base := baseID{hash: header.Reference, position: header.OffsetReference}
		u.waiting[base] = append(u.waiting[base], delta{edits: edits, position: header.Offset})
	}
	_, err = pack.Checksum()
	return err
}

// write refuses an object by its stated size, before any of it is inflated.
func (u *unpacker) write(kind plumbing.ObjectType, size int64, to io.Writer, content func(io.Writer) (int64, error)) (object, error) {
	if size < 0 || size > u.limits.InflatedBytes-u.end {
		return object{}, tooLarge("the unpacked repository", u.limits.InflatedBytes)
	}
	if u.store.file.account(u.end+size) > u.limits.DiskBytes {
		return object{}, tooLarge("the sum of all tracked repositories", u.limits.DiskBytes)
	}
	written, err := content(to)
	if err == nil && written != size {
		err = errDamaged
	}
	u.end += size
	return object{offset: u.end - size, size: size, kind: kind}, err
}

func (u *unpacker) add(kind plumbing.ObjectType, size, position int64, content func(io.Writer) (int64, error)) error {
	hasher := plumbing.NewHasher(kind, size)
	written, err := u.write(kind, size, io.MultiWriter(u.out, hasher), content)
	if err != nil {
		return err
	}
	hash := hasher.Sum()
	u.added[hash] = written
	u.fresh = append(u.fresh, unpacked{hash: hash, position: position})
	return nil
}

// resolveDeltas works through the chains one generation at a time, starting from whole objects and from
// those of earlier packs.
func (u *unpacker) resolveDeltas(ctx context.Context) error {
	for base := range u.waiting {
		if held, ok := u.store.find(base.hash); ok {
			u.added[base.hash] = held
			u.fresh = append(u.fresh, unpacked{hash: base.hash})
		}
	}
	var patcher patcher
	for len(u.fresh) > 0 {
		if err := u.out.Flush(); err != nil {
			return err
		}
		generation := u.fresh
		u.fresh = nil
		for _, base := range generation {
			for _, id := range []baseID{{hash: base.hash}, {position: base.position}} {
				for _, delta := range u.waiting[id] {
					if err := u.resolve(ctx, &patcher, u.added[base.hash], delta); err != nil {
						return err
					}
				}
				delete(u.waiting, id)
			}
		}
	}
	if len(u.waiting) > 0 {
		return errIncomplete
	}
	return nil
}

func (u *unpacker) resolve(ctx context.Context, p *patcher, base object, d delta) error {
	size, err := p.start(u.store.open(base), u.store.open(d.edits))
	if err != nil {
		return err
	}
	return u.add(base.kind, size, d.position, func(to io.Writer) (int64, error) { return p.apply(ctx, to, size) })
}
