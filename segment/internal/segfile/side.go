package segfile

import (
	"io"

	"github.com/zeebo/xxh3"

	"example.com/tablefs/segment/internal/codec"
	"example.com/tablefs/segment/internal/dirs"
	"example.com/tablefs/segment/journal"
	"example.com/tablefs/segment/manifest"
)

const SideMagic journal.Magic = "TFSA"

type SideDirectory struct {
	Segment manifest.Key
	Name    string
	Parts   []manifest.SidePart
}

func (d *SideDirectory) Code(c *codec.Coder) {
	d.Segment.Code(c)
	codec.Text(c, &d.Name)
	codec.List(c, &d.Parts, func(p *manifest.SidePart, c *codec.Coder) {
		codec.Number(c, &p.Offset)
		codec.Number(c, &p.Size)
		codec.Number(c, &p.Sum)
	})
}

// Side reads a side file: bytes that were worked out from each data file of a segment.
type Side struct {
	Path  string
	in    io.ReaderAt
	parts []manifest.SidePart
}

// ReadSide reads the directory of a side file.
func ReadSide(s *manifest.Segment, f *manifest.SideFile, path string, in io.ReaderAt) (*Side, error) {
	frame, err := journal.ReadFrame(in, path, SideMagic, f.Directory)
	if err != nil {
		return nil, err
	}
	var directory SideDirectory
	if err := codec.Decode(path, frame.Meta, directory.Code); err != nil {
		return nil, err
	}
	if directory.Segment != s.Key || directory.Name != f.Name {
		return nil, journal.Damaged(path, "it is not the side file %s of segment %d", f.Name, s.ID)
	}
	return &Side{path, in, directory.Parts}, nil
}

// Part returns the bytes that go with a data file, numbered as in Files, or nil if
// there are none. Only Check verifies them whole, so they must have checksums of their own.
func (s *Side) Part(file int) *io.SectionReader {
	if file >= len(s.parts) || s.parts[file].Size == 0 {
		return nil
	}
	return io.NewSectionReader(s.in, s.parts[file].Offset, s.parts[file].Size)
}

func (s *Side) Verify() error {
	for _, part := range s.parts {
		hash := xxh3.New()
		if _, err := io.Copy(hash, io.NewSectionReader(s.in, part.Offset, part.Size)); err != nil {
			return err
		}
		if hash.Sum64() != part.Sum {
			return journal.Damaged(s.Path, "the part at byte %d fails its checksum", part.Offset)
		}
	}
	return nil
}

// OpenSide is ReadSide for a table's own file. The directory is cached.
func OpenSide(dir *dirs.Table, s *manifest.Segment, f *manifest.SideFile) (*Side, error) {
	path := dir.SidePath(f)
	in := journal.Committed(dir.Pool.Reader(path), path)
	if parts := f.Parts.Get(); parts != nil {
		return &Side{path, in, *parts}, nil
	}
	side, err := ReadSide(s, f, path, in)
	if err == nil {
		const overhead, perPart = 256, 24
		f.Parts.Put(dir.Budget.Cache(), new(side.parts), overhead+perPart*int64(len(side.parts)))
	}
	return side, err
}
