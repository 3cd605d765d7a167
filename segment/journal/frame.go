package journal

import (
	"encoding/binary"
	"errors"
	"io"
	"io/fs"

	"github.com/zeebo/xxh3"

	"example.com/tablefs/internal/fault"
)

// A frame is the unit of every file of a store other than a data file:
//
//	0      4        8          12         16        24        32          40
//	magic | version | meta size | blob size | meta sum | blob sum | header sum | meta | blob
//
// The blob has its own checksum so that meta can be read without it. In a log,
// each header sum is seeded with the previous one, which keeps a record left
// behind by a crash from being valid after the ones before it are replaced.
const (
	headerSize = 40
	// Version is the newest format of a store that this package reads. A frame has the oldest that can hold it.
	Version     = 2
	FirstFormat = 1
)

// Magic is the four letters that say what a frame holds.
type Magic string

// Frame is a frame whose header and meta have been verified.
type Frame struct {
	Format     uint32
	Meta       []byte
	BlobOffset int64
	BlobSize   int64

	path    string
	blobSum uint64
	sum     uint64
}

// errNoFrame is the expected end of a log, so it must be cheap to return.
var errNoFrame = errors.New("no valid frame")

var le = binary.LittleEndian

// EncodeFrame returns the bytes of a frame that stands alone.
func EncodeFrame(magic Magic, meta, blob []byte) []byte {
	return encodeFrame(magic, FirstFormat, 0, meta, blob)
}

func encodeFrame(magic Magic, format uint32, seed uint64, meta, blob []byte) []byte {
	out := append(make([]byte, 0, headerSize+len(meta)+len(blob)), magic...)
	out = le.AppendUint32(out, format)
	out = le.AppendUint32(out, uint32(len(meta)))
	out = le.AppendUint32(out, uint32(len(blob)))
	out = le.AppendUint64(out, xxh3.Hash(meta))
	out = le.AppendUint64(out, xxh3.Hash(blob))
	out = le.AppendUint64(out, xxh3.HashSeed(out, seed))
	return append(append(out, meta...), blob...)
}

// ReadFrame reads a frame that stands alone and must be there.
func ReadFrame(r io.ReaderAt, path string, magic Magic, offset int64) (Frame, error) {
	frame, err := readFrame(r, path, magic, 0, offset)
	return frame, required(err, path, offset)
}

// Blob reads and verifies the frame's blob.
func (f Frame) Blob(r io.ReaderAt) ([]byte, error) {
	blob, err := readVerified(r, f.BlobOffset, f.BlobSize, f.blobSum)
	return blob, required(err, f.path, f.BlobOffset)
}

// End is the offset of the first byte after the frame.
func (f Frame) End() int64 { return f.BlobOffset + f.BlobSize }

func readFrame(r io.ReaderAt, path string, magic Magic, seed uint64, offset int64) (Frame, error) {
	header := make([]byte, headerSize)
	if err := readFull(r, header, offset); err != nil {
		return Frame{}, err
	}
	sum := le.Uint64(header[32:])
	if Magic(header[:4]) != magic || sum != xxh3.HashSeed(header[:32], seed) {
		return Frame{}, errNoFrame
	}
	version := le.Uint32(header[4:])
	if version > Version {
		return Frame{}, fault.Invalid.Errorf("%s has format version %d and this tablefs reads up to %d; upgrade tablefs",
			path, version, Version)
	}
	metaSize := int64(le.Uint32(header[8:]))
	meta, err := readVerified(r, offset+headerSize, metaSize, le.Uint64(header[16:]))
	return Frame{
		Format:     version,
		Meta:       meta,
		BlobOffset: offset + headerSize + metaSize,
		BlobSize:   int64(le.Uint32(header[12:])),
		path:       path,
		blobSum:    le.Uint64(header[24:]),
		sum:        sum,
	}, err
}

func readVerified(r io.ReaderAt, offset, size int64, sum uint64) ([]byte, error) {
	if size > 1<<20 { // allocate much only if the file is that long
		if err := readFull(r, make([]byte, 1), offset+size-1); err != nil {
			return nil, err
		}
	}
	data := make([]byte, size)
	if err := readFull(r, data, offset); err != nil {
		return nil, err
	}
	if xxh3.Hash(data) != sum {
		return nil, errNoFrame
	}
	return data, nil
}

func readFull(r io.ReaderAt, buf []byte, offset int64) error {
	switch n, err := r.ReadAt(buf, offset); {
	case n == len(buf):
		return nil
	case errors.Is(err, io.EOF):
		return errNoFrame
	default:
		return err
	}
}

// required turns the absence of bytes that must exist into damage.
func required(err error, path string, offset int64) error {
	if errors.Is(err, errNoFrame) {
		return Damaged(path, "the record at byte %d is cut short or fails its checksum", offset)
	}
	return MustExist(err, path)
}

// MustExist turns an error that says a file is missing into damage.
func MustExist(err error, path string) error {
	if errors.Is(err, fs.ErrNotExist) {
		return Damaged(path, "the file is missing")
	}
	return err
}

// Damaged reports that a file of the store does not hold what was written.
func Damaged(path, format string, args ...any) error {
	return fault.Damaged.Errorf("%s is damaged: "+format+"; restore it from a backup", append([]any{path}, args...)...)
}

// Committed reads bytes that a log says exist, so their absence is damage.
func Committed(file io.ReaderAt, path string) io.ReaderAt { return committed{file, path} }

type committed struct {
	file io.ReaderAt
	path string
}

func (c committed) ReadAt(buf []byte, offset int64) (int, error) {
	n, err := c.file.ReadAt(buf, offset)
	if n < len(buf) && err == io.EOF {
		return n, Damaged(c.path, "it ends before byte %d", offset+int64(len(buf)))
	}
	return n, MustExist(err, c.path)
}
