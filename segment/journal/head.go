package journal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/wait"
)

const (
	headMagic    Magic = "TFSH"
	sealedMagic  Magic = "TFSB"
	recordMagic  Magic = "TFSL"
	headMetaSize       = 24
)

// headWait bounds the wait of one who can do without the head's lock.
const headWait = 100 * time.Millisecond

// HeadName is the name of a journal's head file.
const HeadName = "head"

// Position is a boundary between records.
type Position struct {
	Generation uint64
	Offset     int64
	chain      uint64 // the header sum of the record before
	sealed     bool   // of a head: the journal ends here, whatever follows in its file
}

func (p Position) before(q Position) bool {
	return p.Generation < q.Generation || p.Generation == q.Generation && p.Offset < q.Offset
}

// Path names the file of one generation of the journal in dir.
func Path(dir string, generation uint64) string {
	return filepath.Join(dir, fmt.Sprintf("%08d.log", generation))
}

// GenerationOf returns the generation that a file of this name holds, if it is one.
func GenerationOf(name string) (generation uint64, ok bool) {
	_, err := fmt.Sscanf(name, "%d.log", &generation)
	return generation, err == nil && name == Path("", generation)
}

// encodeHead returns a head file. It fits one sector, so a crash leaves the old
// head or the new one.
func encodeHead(synced Position) []byte {
	meta := le.AppendUint64(nil, synced.Generation)
	meta = le.AppendUint64(meta, uint64(synced.Offset))
	magic := headMagic
	if synced.sealed {
		magic = sealedMagic
	}
	return EncodeFrame(magic, le.AppendUint64(meta, synced.chain), nil)
}

// readHead returns the position up to which the journal is known to be synced.
func (j *Journal) readHead() (Position, error) {
	whole := window{data: make([]byte, headerSize+headMetaSize)}
	if err := readFull(j.head, whole.data, 0); err != nil {
		return Position{}, required(err, j.headPath, 0)
	}
	magic := headMagic
	if Magic(whole.data[:len(sealedMagic)]) == sealedMagic {
		magic = sealedMagic
	}
	frame, err := ReadFrame(whole, j.headPath, magic, 0)
	if err != nil {
		return Position{}, err
	}
	if len(frame.Meta) != headMetaSize || le.Uint64(frame.Meta) == 0 {
		return Position{}, Damaged(j.headPath, "it names no generation")
	}
	return Position{le.Uint64(frame.Meta), int64(le.Uint64(frame.Meta[8:])), le.Uint64(frame.Meta[16:]), magic == sealedMagic}, nil
}

// peekHead is readHead for a caller that may not hold the lock. A read that
// overlaps a write can see a mix of both, so only a second read, with writers of
// the head shut out, proves damage. One that keeps the lock is not in mid-write.
func (j *Journal) peekHead() (Position, error) {
	synced, err := j.readHead()
	if !errors.Is(err, fault.Damaged) {
		return synced, err
	}
	if network, _ := j.fsys.Network(j.dir); network != disk.Local { // setHead takes no lock there
		time.Sleep(headWait)
		return j.readHead()
	}
	if j.headLock.Do(wait.AtMost(context.Background(), headWait), func() error {
		synced, err = j.readHead()
		return nil
	}) != nil {
		return j.readHead()
	}
	return synced, err
}

// advanceHead moves the head forward to a position, never back.
func (j *Journal) advanceHead(ctx context.Context, to Position) error {
	return j.headLock.Do(ctx, func() error {
		synced, err := j.readHead()
		if err != nil {
			return err
		}
		if synced.before(to) {
			synced = to
		}
		_, err = j.head.WriteAt(encodeHead(synced), 0)
		return err
	})
}

// nextRecord reads the record at a position. It verifies the blob only on
// request, because a synced blob cannot be torn and its reader checks it anyway.
func nextRecord(r io.ReaderAt, path string, at Position, withBlob bool) (Frame, Position, error) {
	frame, err := readFrame(r, path, recordMagic, at.chain, at.Offset)
	if err == nil && withBlob {
		_, err = readVerified(r, frame.BlobOffset, frame.BlobSize, frame.blobSum)
	}
	return frame, Position{Generation: at.Generation, Offset: frame.End(), chain: frame.sum}, err
}

// verifyRecords checks every byte from a position up to the offset end.
func verifyRecords(r io.ReaderAt, path string, at Position, end int64) error {
	for at.Offset < end {
		_, next, err := nextRecord(r, path, at, true)
		if err != nil {
			return required(err, path, at.Offset)
		}
		at = next
	}
	return nil
}
