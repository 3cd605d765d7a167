package secondary

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"hash"
	"hash/crc32"
	"io"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/spill"
)

// run gives sorted entries one at a time.
type run interface {
	next() (e entry, found bool, err error)
}

type heldRun struct{ entries []entry }

func (r *heldRun) next() (e entry, found bool, err error) {
	if found = len(r.entries) > 0; found {
		e, r.entries = r.entries[0], r.entries[1:]
	}
	return e, found, nil
}

// spilledRun is a run in scratch space. Each entry is its head, its row, the length of its tail, and the tail.
type spilledRun struct {
	offset, size int64
	sum          uint32

	in   *bufio.Reader
	read hash.Hash32
	data []byte
}

const (
	fixedEntryBytes               = 8 + 8 + 4
	leastRunBuffer, mostRunBuffer = 1 << 10, 64 << 10
)

var errScratchDamaged = fault.Damaged.Errorf("the scratch file of an index fails its checksum; check the disk and try again")

func writeRun(to *spill.File, entries func(emit func(entry) error) error) (*spilledRun, error) {
	start, sum := to.Size(), crc32.NewIEEE()
	out := bufio.NewWriterSize(io.MultiWriter(to, sum), mostRunBuffer)
	err := entries(func(e entry) error {
		data := binary.LittleEndian.AppendUint64(out.AvailableBuffer(), e.head)
		data = binary.LittleEndian.AppendUint64(data, uint64(e.row))
		data = binary.LittleEndian.AppendUint32(data, uint32(len(e.tail)))
		_, err := out.Write(append(data, e.tail...))
		return err
	})
	if err == nil {
		err = out.Flush()
	}
	return &spilledRun{offset: start, size: to.Size() - start, sum: sum.Sum32()}, err
}

func (r *spilledRun) open(from io.ReaderAt, buffer int) run {
	r.read = crc32.NewIEEE()
	r.in = bufio.NewReaderSize(io.TeeReader(io.NewSectionReader(from, r.offset, r.size), r.read), min(max(buffer, leastRunBuffer), mostRunBuffer))
	return r
}

func (r *spilledRun) next() (e entry, found bool, err error) {
	if r.size == 0 {
		if r.read.Sum32() != r.sum {
			err = errScratchDamaged
		}
		return e, false, err
	}
	if err := r.fill(fixedEntryBytes); err != nil {
		return e, false, err
	}
	e.head, e.row = binary.LittleEndian.Uint64(r.data), int64(binary.LittleEndian.Uint64(r.data[8:]))
	err = r.fill(int64(binary.LittleEndian.Uint32(r.data[16:])))
	e.tail = string(r.data)
	return e, true, err
}

func (r *spilledRun) fill(n int64) error {
	if r.size -= n; r.size < 0 {
		return errScratchDamaged
	}
	r.data = vector.Resize(r.data, int(n))
	if _, err := io.ReadFull(r.in, r.data); err != nil {
		return fmt.Errorf("cannot read back the scratch file of an index: %w", err)
	}
	return nil
}
