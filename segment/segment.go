package segment

import (
	"bytes"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"example.com/tablefs/format"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/segment/journal"
)

const (
	indexMagic journal.Magic = "TFSI"
	dataSuffix string        = ".data"
)

// Segment stores the rows of one load or, once compacted, of several.
type Segment struct {
	ID      uint64 // that of its load, or of the first segment that it replaced
	Load    uint64 // 0 if compacted
	File    string // the name that the load's file had; empty if compacted
	Rows    int64  // stored, whether or not they show
	Bytes   int64  // of its data files, their index and its side files
	Version uint64 // the version that added its first load

	newest uint64                 // if compacted, the version that added its last load
	loads  *Set                   // nil unless compacted
	hiding atomic.Pointer[hiding] // as last worked out
	key    key
	inline *location // nil if the segment has files of its own
	sides  []*sideFile
	table  *Table
	files  memory.Slot[[]*format.File]
}

// location is where in the log an inline segment's index starts. Its data files
// follow. In a prepare record the generation is 0, and the offset is into the blob.
type location struct {
	generation uint64
	offset     int64
}

// segmentIndex holds the footers of all data files of a segment, so that
// planning a query takes one read per segment.
type segmentIndex struct {
	segment key
	files   []indexedFile
}

type indexedFile struct {
	number int // in the file's name
	size   int64
	footer string
}

func (s *Segment) code(c *coder) {
	number(c, &s.ID)
	number(c, &s.Load)
	text(c, &s.File)
	number(c, &s.Rows)
	number(c, &s.Bytes)
	number(c, &s.Version)
	if s.Load == 0 {
		c.set(&s.loads)
		number(c, &s.newest)
	}
	s.key.code(c)
	optional(c, &s.inline, func(l *location, c *coder) {
		number(c, &l.generation)
		number(c, &l.offset)
	})
	pointers(c, &s.sides, (*sideFile).code)
}

func (x *segmentIndex) code(c *coder) {
	x.segment.code(c)
	list(c, &x.files, func(f *indexedFile, c *coder) {
		number(c, &f.number)
		number(c, &f.size)
		text(c, &f.footer)
	})
}

// locate ties a segment that was just decoded to the record that held it.
func (s *Segment) locate(t *Table, stored journal.Record) {
	s.table = t
	if s.inline != nil {
		s.inline = &location{stored.Generation, stored.BlobOffset + s.inline.offset}
	}
}

func (s *Segment) addedIn(version uint64) *Segment {
	return &Segment{
		ID: s.ID, Load: s.Load, File: s.File, Rows: s.Rows, Bytes: s.Bytes, Version: version,
		newest: s.newest, loads: s.loads, key: s.key, inline: s.inline, sides: s.sides, table: s.table,
	}
}

// Compacted reports whether the segment's files store _load, _file and _row.
func (s *Segment) Compacted() bool { return s.loads != nil }

// Loads returns the loads whose rows the segment holds.
func (s *Segment) Loads() *Set {
	if s.Compacted() {
		return s.loads
	}
	return roaring64.BitmapOf(s.Load)
}

func (s *Segment) holdsAny(loads *Set) bool {
	if s.Compacted() {
		return loads.Intersects(s.loads)
	}
	return loads.Contains(s.Load)
}

// Inline reports whether the segment lives in its log record.
func (s *Segment) Inline() bool { return s.inline != nil }

// Files returns the data files in row order. They are cached within the memory
// budget, hold no descriptor and need no closing.
func (s *Segment) Files() ([]*format.File, error) {
	if files := s.files.Get(); files != nil {
		return *files, nil
	}
	store := s.table.store
	files, held, err := s.open(store.pool.Reader, store.budget.Cache())
	if err != nil {
		return nil, err
	}
	return *s.files.Put(store.budget.Cache(), &files, held), nil
}

const (
	// decodedOverhead is about how many times its stored size a decoded footer takes.
	decodedOverhead = 4
	// tinyFileBytes is the size up to which one read of a whole file is cheaper than a read for each chunk.
	tinyFileBytes = 16 << 10
)

// open also returns the memory that the files hold.
func (s *Segment) open(reader func(path string) io.ReaderAt, cache *memory.Cache) (files []*format.File, held int64, err error) {
	path, offset := s.table.indexPath(s.key), int64(0)
	if s.inline != nil {
		path, offset = journal.Path(s.table.path(logDir), s.inline.generation), s.inline.offset
	}
	frame, err := journal.ReadFrame(reader(path), path, indexMagic, offset)
	if err != nil {
		return nil, 0, err
	}
	var index segmentIndex
	if err := decode(path, frame.Meta, index.code); err != nil {
		return nil, 0, err
	}
	var rows int64
	offset = frame.End()
	for _, indexed := range index.files {
		dataPath, start := path, offset
		if s.inline == nil {
			dataPath, start = s.table.dataPath(s.key, indexed.number), 0
		}
		var data io.ReaderAt = io.NewSectionReader(committed{reader(dataPath), dataPath}, start, indexed.size)
		if indexed.size <= tinyFileBytes {
			whole := make([]byte, max(indexed.size, 0))
			if _, err := data.ReadAt(whole, 0); err != nil {
				return nil, 0, err
			}
			data, held = bytes.NewReader(whole), held+indexed.size
		}
		file, err := format.Open(dataPath, data, []byte(indexed.footer), cache)
		if err != nil {
			return nil, 0, err
		}
		files, rows, offset = append(files, file), rows+file.Rows(), offset+indexed.size
	}
	if index.segment != s.key || rows != s.Rows {
		return nil, 0, journal.Damaged(path, "it is not the index of segment %d", s.ID)
	}
	return files, held + decodedOverhead*int64(len(frame.Meta)), nil
}

// committed reads bytes that the log says exist, so their absence is damage.
type committed struct {
	io.ReaderAt
	path string
}

func (c committed) ReadAt(buf []byte, offset int64) (int, error) {
	n, err := c.ReaderAt.ReadAt(buf, offset)
	if n < len(buf) && err == io.EOF {
		return n, journal.Damaged(c.path, "it ends before byte %d", offset+int64(len(buf)))
	}
	return n, journal.MustExist(err, c.path)
}

func (t *Table) indexPath(k key) string { return t.path(segmentsDir, k.String()+".index") }

func (t *Table) dataPath(k key, number int) string { return t.numberedPath(k, number, dataSuffix) }

func (t *Table) numberedPath(k key, number int, suffix string) string {
	return t.path(segmentsDir, fmt.Sprintf("%s.%d%s", k, number, suffix))
}
