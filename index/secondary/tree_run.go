package secondary

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"unsafe"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/spill"
	"example.com/tablefs/internal/wire"
)

// run gives sorted entries a batch at a time, and then an empty one. A batch and its tails are valid until the next.
type run interface {
	next() ([]entry, error)
}

// spilledRun is a run in scratch space. Each entry is its head and its row, as steps from those before, and its tail.
type spilledRun struct {
	offset, size int64
	sum          uint32

	in    *bufio.Reader
	read  hash.Hash32
	last  entry
	batch []entry
}

const (
	batchEntries                  = 256
	mostSpilledEntryBytes         = 3*binary.MaxVarintLen64 + maxKeyBytes
	leastRunBuffer, mostRunBuffer = 1 << 9, 64 << 10
)

var errScratchDamaged = fault.Damaged.Errorf("the scratch file of an index fails its checksum; check the disk and try again")

func writeRun(to *spill.File, sorted run) (*spilledRun, error) {
	start, sum := to.Size(), crc32.NewIEEE()
	out := bufio.NewWriterSize(io.MultiWriter(to, sum), mostRunBuffer)
	var last entry
	var data []byte
	for {
		batch, err := sorted.next()
		if err != nil {
			return nil, err
		}
		if len(batch) == 0 {
			err = out.Flush()
			return &spilledRun{offset: start, size: to.Size() - start, sum: sum.Sum32()}, err
		}
		data = data[:0]
		for _, e := range batch {
			data = binary.AppendVarint(binary.AppendUvarint(data, e.head-last.head), e.row-last.row)
			data, last.head, last.row = wire.AppendSized(data, e.tail), e.head, e.row
		}
		if _, err := out.Write(data); err != nil {
			return nil, err
		}
	}
}

// open shares some memory between the run's bytes and its batch.
func (r *spilledRun) open(from io.ReaderAt, memory int) run {
	buffer := min(max(memory/2, leastRunBuffer), mostRunBuffer)
	r.read, r.batch = crc32.NewIEEE(), make([]entry, min(buffer/int(unsafe.Sizeof(entry{})), batchEntries))
	r.in = bufio.NewReaderSize(io.TeeReader(io.NewSectionReader(from, r.offset, r.size), r.read), buffer)
	return r
}

func (r *spilledRun) next() ([]entry, error) {
	if r.size == 0 {
		if r.read.Sum32() != r.sum {
			return nil, errScratchDamaged
		}
		return nil, nil
	}
	data, err := r.in.Peek(int(min(r.size, int64(max(r.in.Buffered(), mostSpilledEntryBytes)))))
	if err != nil {
		return nil, fmt.Errorf("cannot read back the scratch file of an index: %w", err)
	}
	in, n, enough := wire.NewReader(data), 0, mostSpilledEntryBytes
	if int64(len(data)) == r.size {
		enough = 1
	}
	for ; n < len(r.batch) && in.Len() >= enough; n++ {
		r.last.head += in.Uvarint()
		r.last.row += in.Varint()
		r.batch[n] = entry{key{r.last.head, borrowed(in.Sized())}, r.last.row}
	}
	if !in.OK() {
		return nil, errScratchDamaged
	}
	used, err := r.in.Discard(len(data) - in.Len())
	r.size -= int64(used)
	return r.batch[:n], err
}
