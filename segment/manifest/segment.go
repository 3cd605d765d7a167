package manifest

import (
	"slices"
	"sync/atomic"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"example.com/tablefs/format"
	"example.com/tablefs/index"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/segment/internal/codec"
	"example.com/tablefs/segment/journal"
)

// Segment stores the rows of one load or, once compacted, of several.
type Segment struct {
	ID      uint64 // that of its load, or of the first segment that it replaced
	Load    uint64 // 0 if compacted
	File    string // the name that the load's file had; empty if compacted
	Rows    int64  // stored, whether or not they show
	Bytes   int64  // of its data files, their index and its side files
	Version uint64 // the version that added its first load

	newest         uint64 // if compacted, the version that added its last load
	CompactedLoads *Set   // nil unless compacted
	Key            Key
	Location       *Location // nil if the segment has files of its own
	Sides          []*SideFile

	// What readers have worked out, kept here so that all versions share it.
	Files  memory.Slot[[]*format.File]
	Hiding atomic.Pointer[Hiding]
}

// Location is where in the log an inline segment's index starts. Its data files
// follow. In a prepare record the generation is 0, and the offset is into the blob.
type Location struct {
	Generation uint64
	Offset     int64
}

func (s *Segment) code(c *codec.Coder) {
	codec.Number(c, &s.ID)
	codec.Number(c, &s.Load)
	codec.Text(c, &s.File)
	codec.Number(c, &s.Rows)
	codec.Number(c, &s.Bytes)
	codec.Number(c, &s.Version)
	if s.Load == 0 {
		c.Set(&s.CompactedLoads)
		codec.Number(c, &s.newest)
	}
	s.Key.Code(c)
	codec.Optional(c, &s.Location, func(l *Location, c *codec.Coder) {
		codec.Number(c, &l.Generation)
		codec.Number(c, &l.Offset)
	})
	codec.Pointers(c, &s.Sides, (*SideFile).code)
}

func (s *Segment) before(other *Segment) bool { return s.ID < other.ID }

// locate ties a segment that was just decoded to the record that held it.
func (s *Segment) locate(stored journal.Record) {
	if s.Location != nil {
		s.Location = &Location{stored.Generation, stored.BlobOffset + s.Location.Offset}
	}
}

func (s *Segment) addedIn(version uint64) *Segment {
	return &Segment{
		ID: s.ID, Load: s.Load, File: s.File, Rows: s.Rows, Bytes: s.Bytes, Version: version,
		newest: s.newest, CompactedLoads: s.CompactedLoads, Key: s.Key, Location: s.Location, Sides: s.Sides,
	}
}

// Compacted reports whether the segment's files store _load, _file and _row.
func (s *Segment) Compacted() bool { return s.CompactedLoads != nil }

// Loads returns the loads whose rows the segment holds.
func (s *Segment) Loads() *Set {
	if s.Compacted() {
		return s.CompactedLoads
	}
	return roaring64.BitmapOf(s.Load)
}

func (s *Segment) HoldsAny(loads *Set) bool {
	if s.Compacted() {
		return loads.Intersects(s.CompactedLoads)
	}
	return loads.Contains(s.Load)
}

// Inline reports whether the segment lives in its log record.
func (s *Segment) Inline() bool { return s.Location != nil }

// Identity names the segment's stored rows, for good. Unlike its ID it is never given
// to other rows, not even by a copy of the store that goes its own way.
func (s *Segment) Identity() string { return s.Key.String() }

// withSides returns the segment with other side files, and its size to match.
func (s *Segment) withSides(sides []*SideFile) *Segment {
	changed := s.addedIn(s.Version)
	changed.Sides = sides
	changed.Bytes += changed.SideBytes() - s.SideBytes()
	return changed
}

// SideBytes is the part of Bytes that side files take.
func (s *Segment) SideBytes() (bytes int64) {
	for _, f := range s.Sides {
		bytes += f.Size
	}
	return bytes
}

func sameSides(a, b *Segment) bool {
	return slices.EqualFunc(a.Sides, b.Sides, func(f, g *SideFile) bool { return f.Key == g.Key && f.Number == g.Number })
}

// Hiding is the part of a logical state that bears on one segment, with the masks that follow from it.
type Hiding struct {
	Dead    *Set // loads
	Deleted Deletions
	Masks   []memory.Slot[index.Hidden] // by file
}

// SideFile is the log's record of a named attachment of a segment. The file has a
// part for each data file, and then a frame that says where the parts are.
type SideFile struct {
	Name      string
	Key       Key // of the transaction's files, which is not the segment's if it was added later
	Number    int
	Size      int64
	Directory int64 // the offset of the frame

	Parts memory.Slot[[]SidePart] // as last read from that
}

func (f *SideFile) code(c *codec.Coder) {
	codec.Text(c, &f.Name)
	f.Key.Code(c)
	codec.Number(c, &f.Number)
	codec.Number(c, &f.Size)
	codec.Number(c, &f.Directory)
}

type SidePart struct {
	Offset, Size int64
	Sum          uint64
}

func FindSide(sides []*SideFile, name string) *SideFile {
	if i := slices.IndexFunc(sides, func(f *SideFile) bool { return f.Name == name }); i >= 0 {
		return sides[i]
	}
	return nil
}

// Attachment is a side file for a segment that was committed earlier.
type Attachment struct {
	Segment uint64
	Of      Key // the segment's, since a compacted one takes over an id
	Side    *SideFile
}

func (a *Attachment) code(c *codec.Coder) {
	codec.Number(c, &a.Segment)
	a.Of.Code(c)
	codec.Optional(c, &a.Side, (*SideFile).code)
	c.In.Require(a.Side != nil)
}
