package gitsource

import (
	"bufio"
	"context"
	"encoding/binary"
	"io"
)

// patcher applies deltas (see gitformat-pack) in constant memory. go-git's appliers either hold the base
// and the result in memory, or read the base again from its start for every copy that goes backwards.
type patcher struct {
	base   *io.SectionReader
	edits  bufio.Reader
	buffer [32 << 10]byte
}

// start reads a delta's header and returns the size of its result.
func (p *patcher) start(base *io.SectionReader, edits io.Reader) (int64, error) {
	p.base = base
	p.edits.Reset(edits)
	baseSize, err := binary.ReadUvarint(&p.edits)
	if err != nil || baseSize != uint64(base.Size()) {
		return 0, errDamaged
	}
	size, err := binary.ReadUvarint(&p.edits)
	return int64(size), err
}

func (p *patcher) apply(ctx context.Context, to io.Writer, size int64) (int64, error) {
	var written int64
	for written < size {
		if err := ctx.Err(); err != nil {
			return written, err
		}
		from, length, err := p.next()
		if err != nil || length == 0 || length > size-written {
			return written, errDamaged
		}
		n, err := io.CopyBuffer(to, from, p.buffer[:])
		if written += n; err != nil {
			return written, err
		}
		if n != length {
			return written, errDamaged
		}
	}
	return written, nil
}

// next decodes one instruction: insert the bytes that follow, or copy a stretch of the base.
func (p *patcher) next() (io.Reader, int64, error) {
	const copyFlag, operandBytes, defaultLength = 0x80, 7, 0x10000
	instruction, err := p.edits.ReadByte()
	if instruction&copyFlag == 0 {
		return io.LimitReader(&p.edits, int64(instruction)), int64(instruction), err
	}
	// Each low bit says that one byte is present, of a four-byte offset and a three-byte length.
	var operands int64
	for i := range operandBytes {
		if instruction&(1<<i) != 0 {
			b, err := p.edits.ReadByte()
			if err != nil {
				return nil, 0, err
			}
			operands |= int64(b) << (8 * i)
		}
	}
	offset, length := operands&0xffffffff, operands>>32
	if length == 0 {
		length = defaultLength
	}
	return io.NewSectionReader(p.base, offset, length), length, nil
}
