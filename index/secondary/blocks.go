package secondary

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/memory"
)

// An index is one stream of bytes, stored in blocks of one size that each end
// with a checksum. So any byte can be found and verified without a directory.
const (
	blockSize   = 4096
	sumSize     = 4
	payloadSize = blockSize - sumSize

	version     = 1
	magic       = "TFSX"
	trailerSize = 4 + 1 + len(magic) // the descriptor's length, the version, the magic
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// blockSum starts from the block's number, so that a block in the wrong place fails.
func blockSum(number int64, payload []byte) uint32 {
	return crc32.Update(uint32(number), castagnoli, payload)
}

type blockWriter struct {
	out     *bufio.Writer
	block   []byte
	flushed int64 // blocks
	err     error // the first
}

func newBlockWriter(out io.Writer) *blockWriter {
	return &blockWriter{out: bufio.NewWriterSize(out, 16*blockSize), block: make([]byte, 0, blockSize)}
}

// offset is where the next byte goes in the stream.
func (w *blockWriter) offset() int64 { return w.flushed*payloadSize + int64(len(w.block)) }

func (w *blockWriter) write(data []byte) {
	for len(data) > 0 {
		if len(w.block) == payloadSize {
			w.flushBlock()
		}
		n := min(len(data), payloadSize-len(w.block))
		w.block, data = append(w.block, data[:n]...), data[n:]
	}
}

func (w *blockWriter) flushBlock() {
	// A bufio.Writer keeps returning its first error.
	_, w.err = w.out.Write(binary.LittleEndian.AppendUint32(w.block, blockSum(w.flushed, w.block)))
	w.block = w.block[:0]
	w.flushed++
}

func (w *blockWriter) finish(descriptor []byte) error {
	w.write(descriptor)
	w.write(append(append(binary.LittleEndian.AppendUint32(nil, uint32(len(descriptor))), version), magic...))
	w.flushBlock()
	return w.out.Flush()
}

type blockReader struct {
	name   string
	in     io.ReaderAt
	size   int64 // as stored
	length int64 // of the stream
	cache  *memory.Cache
	slots  []memory.Slot[[]byte]
}

func newBlockReader(name string, in io.ReaderAt, size int64, cache *memory.Cache) *blockReader {
	blocks := (size + blockSize - 1) / blockSize
	return &blockReader{name, in, size, size - blocks*sumSize, cache, make([]memory.Slot[[]byte], blocks)}
}

func (r *blockReader) descriptor() ([]byte, error) {
	if last := r.size % blockSize; r.length < int64(trailerSize) || last > 0 && last <= sumSize {
		return nil, r.damaged("it is cut short")
	}
	end := r.length - int64(trailerSize)
	trailer, err := r.bytes(end, trailerSize)
	switch {
	case err != nil:
		return nil, err
	case string(trailer[5:]) != magic:
		return nil, r.damaged("it does not end as a tablefs index does")
	case trailer[4] > version:
		return nil, fault.Damaged.Errorf("%s has index version %d and this tablefs reads up to %d; upgrade tablefs", r.name, trailer[4], version)
	}
	length := int(binary.LittleEndian.Uint32(trailer))
	return r.bytes(end-int64(length), length)
}

// bytes returns n verified bytes of the stream, which must not be written to.
func (r *blockReader) bytes(offset int64, n int) ([]byte, error) {
	if offset < 0 || n < 0 || int64(n) > r.length-offset {
		return nil, r.damaged("it refers to bytes that it does not have")
	}
	var joined []byte
	for number, skip := offset/payloadSize, offset%payloadSize; len(joined) < n; number, skip = number+1, 0 {
		payload, err := r.block(number)
		if err != nil {
			return nil, err
		}
		if payload = payload[skip:]; joined == nil && len(payload) >= n {
			return payload[:n], nil
		}
		joined = append(joined, payload[:min(len(payload), n-len(joined))]...)
	}
	return joined, nil
}

// slotOverhead is about what the cache spends on keeping a block.
const slotOverhead = 160

func (r *blockReader) block(number int64) ([]byte, error) {
	slot := &r.slots[number]
	if payload := slot.Get(); payload != nil {
		return *payload, nil
	}
	start := number * blockSize
	block := make([]byte, min(blockSize, r.size-start))
	if n, err := r.in.ReadAt(block, start); n < len(block) && errors.Is(err, io.EOF) {
		return nil, r.damaged("it is cut short before byte %d", start+int64(len(block)))
	} else if n < len(block) {
		return nil, fmt.Errorf("cannot read %s at byte %d: %w", r.name, start, err)
	}
	payload := block[:len(block)-sumSize]
	if blockSum(number, payload) != binary.LittleEndian.Uint32(block[len(payload):]) {
		return nil, r.damaged("the block at byte %d fails its checksum", start)
	}
	return *slot.Put(r.cache, &payload, int64(len(block)+slotOverhead)), nil
}

func (r *blockReader) damaged(format string, args ...any) error {
	return fault.Damaged.Errorf("the index %s is damaged: %s", r.name, fmt.Sprintf(format, args...))
}
