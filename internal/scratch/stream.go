package scratch

import (
	"io"
	"io/fs"
	"slices"
	"sync"

	"example.com/tablefs/internal/memory"
)

// Stream is a File that one goroutine writes from front to back while any read it. It must be closed.
type Stream struct {
	file       File
	blockBytes int64

	mu     sync.RWMutex
	blocks []Block
	tail   []byte // what does not fill a block yet
	closed bool
}

// The sizes of a Stream's blocks. Any read of a block that is on disk reads all of it.
const (
	ForScans   = 64 << 10
	ForLookups = 4 << 10
)

// NewStream returns an empty stream. A nil room leaves only its last, partial block in memory.
func NewStream(create Create, room Room, blockBytes int64) *Stream {
	return &Stream{file: File{Create: create, Room: room}, blockBytes: blockBytes}
}

// Write appends data.
func (s *Stream) Write(data []byte) (n int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for n < len(data) {
		next := data[n:min(len(data), n+int(s.blockBytes)-len(s.tail))]
		whole := next
		if int64(len(next)) < s.blockBytes {
			whole = append(s.tail, next...)
			if int64(len(whole)) < s.blockBytes {
				s.tail = whole
				break
			}
		}
		block, err := s.file.Put(whole)
		if last := len(s.blocks) - 1; err == nil && block.OnDisk() && last >= 0 && !s.blocks[last].OnDisk() {
			err = s.leaveMemory()
		}
		if err != nil {
			return n, err
		}
		s.blocks, s.tail, n = append(s.blocks, block), s.tail[:0], n+len(next)
	}
	return len(data), nil
}

// leaveMemory frees the room of a stream that has outgrown it, for those that may fit.
func (s *Stream) leaveMemory() error {
	for i, held := range s.blocks {
		block, err := s.file.Put(held.data)
		if err != nil {
			return err
		}
		s.blocks[i] = block
	}
	s.file.Room.Release()
	return nil
}

// Size is how many bytes the stream holds.
func (s *Stream) Size() int64 {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return int64(len(s.blocks))*s.blockBytes + int64(len(s.tail))
}

// Truncate takes back all but the first size bytes.
func (s *Stream) Truncate(size int64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	last := size / s.blockBytes
	data, err := s.block(last, new([]byte))
	if err == nil {
		for _, dropped := range slices.Backward(s.blocks[last:]) {
			if dropped.OnDisk() && dropped.offset+s.blockBytes == s.file.spilled {
				s.file.spilled = dropped.offset
			}
		}
		s.blocks, s.tail = s.blocks[:last], append(s.tail[:0], data[:size%s.blockBytes]...)
	}
	return err
}

// Reset empties the stream, and frees its memory and disk space.
func (s *Stream) Reset() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.file.Close()
	s.file, s.blocks, s.tail = File{Create: s.file.Create, Room: s.file.Room}, nil, nil
}

func (s *Stream) block(i int64, buffer *[]byte) ([]byte, error) {
	switch {
	case s.closed:
		return nil, fs.ErrClosed
	case i < int64(len(s.blocks)):
		return s.file.Get(s.blocks[i], buffer)
	case i == int64(len(s.blocks)):
		return s.tail, nil
	}
	return nil, nil
}

var spareBuffers memory.Pool[[]byte]

// ReadAt implements io.ReaderAt.
func (s *Stream) ReadAt(dst []byte, offset int64) (n int, err error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	spare := spareBuffers.Get()
	defer spareBuffers.Put(spare)
	for n < len(dst) {
		at, rest, buffer := offset+int64(n), dst[n:], spare
		within := at % s.blockBytes
		if within == 0 && int64(len(rest)) >= s.blockBytes {
			buffer = &rest
		}
		data, err := s.block(at/s.blockBytes, buffer)
		if err != nil {
			return n, err
		}
		if within >= int64(len(data)) {
			return n, io.EOF
		}
		n += copy(dst[n:], data[within:])
	}
	return n, nil
}

// Close frees the memory and the disk space, even if something still refers to the stream.
func (s *Stream) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.file.Close()
	s.blocks, s.tail, s.closed = nil, nil, true
}
