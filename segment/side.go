package segment

import (
	"errors"
	"io"
	"slices"

	"github.com/zeebo/xxh3"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/segment/journal"
)

const (
	sideMagic  journal.Magic = "TFSA"
	sideSuffix string        = ".side"
)

// errDetached means that a side file was dropped and cleaned up after the reader took its snapshot.
var errDetached = fault.Busy.Errorf("an index was dropped while the query ran; try again")

// sideFile is the log's record of a named attachment of a segment. The file has a
// part for each data file, and then a frame that says where the parts are.
type sideFile struct {
	name      string
	key       key // of the transaction's files, which is not the segment's if it was added later
	number    int
	size      int64
	directory int64 // the offset of the frame

	opened memory.Slot[Side]
}

func (f *sideFile) code(c *coder) {
	text(c, &f.name)
	f.key.code(c)
	number(c, &f.number)
	number(c, &f.size)
	number(c, &f.directory)
}

type sideDirectory struct {
	segment key
	name    string
	parts   []sidePart
}

type sidePart struct {
	offset, size int64
	sum          uint64
}

func (d *sideDirectory) code(c *coder) {
	d.segment.code(c)
	text(c, &d.name)
	list(c, &d.parts, func(p *sidePart, c *coder) {
		number(c, &p.offset)
		number(c, &p.size)
		number(c, &p.sum)
	})
}

// Side reads a side file: bytes that were worked out from each data file of a segment.
type Side struct {
	path  string
	in    io.ReaderAt
	parts []sidePart
}

// Side returns the segment's side file of this name, or nil if it has none.
func (s *Segment) Side(name string) (*Side, error) {
	f := findSide(s.sides, name)
	if f == nil {
		return nil, nil
	}
	if side := f.opened.Get(); side != nil {
		return side, nil
	}
	side, err := s.openSide(f)
	if err != nil {
		return nil, err
	}
	const overhead, perPart = 256, 24
	return f.opened.Put(s.table.store.budget.Cache(), side, overhead+perPart*int64(len(side.parts))), nil
}

func findSide(sides []*sideFile, name string) *sideFile {
	if i := slices.IndexFunc(sides, func(f *sideFile) bool { return f.name == name }); i >= 0 {
		return sides[i]
	}
	return nil
}

func (s *Segment) openSide(f *sideFile) (*Side, error) {
	path := s.table.numberedPath(f.key, f.number, sideSuffix)
	return s.readSide(f, path, sideReader{committed{s.table.store.pool.Reader(path), path}, s, f})
}

func (s *Segment) readSide(f *sideFile, path string, in io.ReaderAt) (*Side, error) {
	frame, err := journal.ReadFrame(in, path, sideMagic, f.directory)
	if err != nil {
		return nil, err
	}
	var directory sideDirectory
	if err := decode(path, frame.Meta, directory.code); err != nil {
		return nil, err
	}
	if directory.segment != s.key || directory.name != f.name {
		return nil, journal.Damaged(path, "it is not the side file %s of segment %d", f.name, s.ID)
	}
	return &Side{path, in, directory.parts}, nil
}

// Path names the file, for errors.
func (s *Side) Path() string { return s.path }

// Part returns the bytes that go with a data file, numbered as in Files, or nil if
// there are none. Only Check verifies them whole, so they must have checksums of their own.
func (s *Side) Part(file int) *io.SectionReader {
	if file >= len(s.parts) || s.parts[file].size == 0 {
		return nil
	}
	return io.NewSectionReader(s.in, s.parts[file].offset, s.parts[file].size)
}

func (s *Side) verify() error {
	for _, part := range s.parts {
		hash := xxh3.New()
		if _, err := io.Copy(hash, io.NewSectionReader(s.in, part.offset, part.size)); err != nil {
			return err
		}
		if hash.Sum64() != part.sum {
			return journal.Damaged(s.path, "the part at byte %d fails its checksum", part.offset)
		}
	}
	return nil
}

// sideReader tells a file that is lost from one that a clean-up was right to delete.
type sideReader struct {
	committed
	segment *Segment
	file    *sideFile
}

func (r sideReader) ReadAt(buf []byte, offset int64) (int, error) {
	n, err := r.committed.ReadAt(buf, offset)
	if errors.Is(err, fault.Damaged) && r.detached() {
		return n, errDetached
	}
	return n, err
}

func (r sideReader) detached() bool {
	st, err := r.segment.table.refresh()
	if err != nil || !isIndexSide(r.file.name) {
		return false
	}
	live := st.segment(r.segment.ID)
	if live == nil {
		return true
	}
	now := findSide(live.sides, r.file.name)
	return now == nil || now.key != r.file.key
}

// withSides returns the segment with other side files, and its size to match.
func (s *Segment) withSides(sides []*sideFile) *Segment {
	changed := s.addedIn(s.Version)
	changed.sides = sides
	changed.Bytes += changed.SideBytes() - s.SideBytes()
	return changed
}

// SideBytes is the part of Bytes that side files take.
func (s *Segment) SideBytes() (bytes int64) {
	for _, f := range s.sides {
		bytes += f.size
	}
	return bytes
}

func (s *Segment) checkSides() error {
	for _, f := range s.sides {
		side, err := s.openSide(f)
		if err == nil {
			err = side.verify()
		}
		if err != nil && !errors.Is(err, errDetached) {
			return err
		}
	}
	return nil
}

func sameSides(a, b *Segment) bool {
	return slices.EqualFunc(a.sides, b.sides, func(f, g *sideFile) bool { return f.key == g.key && f.number == g.number })
}
