package segfile

import (
	"bytes"
	"io"

	"example.com/tablefs/format"
	"example.com/tablefs/segment/internal/codec"
	"example.com/tablefs/segment/internal/dirs"
	"example.com/tablefs/segment/journal"
	"example.com/tablefs/segment/manifest"
)

const IndexMagic journal.Magic = "TFSI"

// SegmentIndex holds the footers of all data files of a segment, so that
// planning a query takes one read per segment.
type SegmentIndex struct {
	Segment manifest.Key
	Files   []IndexedFile
}

func (x *SegmentIndex) Code(c *codec.Coder) {
	x.Segment.Code(c)
	codec.List(c, &x.Files, func(f *IndexedFile, c *codec.Coder) {
		codec.Number(c, &f.Number)
		codec.Number(c, &f.Size)
		codec.Text(c, &f.Footer)
	})
}

type IndexedFile struct {
	Number int // in the file's name
	Size   int64
	Footer string
}

// Files returns the data files in row order. They are cached within the memory
// budget, hold no descriptor and need no closing.
func Files(dir *dirs.Table, s *manifest.Segment) ([]*format.File, error) {
	if files := s.Files.Get(); files != nil {
		return *files, nil
	}
	files, held, err := Open(dir, s, dir.Pool.Reader)
	if err != nil {
		return nil, err
	}
	return *s.Files.Put(dir.Budget.Cache(), &files, held), nil
}

const (
	// decodedOverhead is about how many times its stored size a decoded footer takes.
	decodedOverhead = 4
	// tinyFileBytes is the size up to which one read of a whole file is cheaper than a read for each chunk.
	tinyFileBytes = 16 << 10
)

// Open is Files through some reader, uncached. It also returns the memory that the files hold.
func Open(dir *dirs.Table, s *manifest.Segment, reader func(path string) io.ReaderAt) (files []*format.File, held int64, err error) {
	path, offset := dir.IndexPath(s.Key), int64(0)
	if s.Location != nil {
		path, offset = dir.LogPath(s.Location.Generation), s.Location.Offset
	}
	frame, err := journal.ReadFrame(reader(path), path, IndexMagic, offset)
	if err != nil {
		return nil, 0, err
	}
	var index SegmentIndex
	if err := codec.Decode(path, frame.Meta, index.Code); err != nil {
		return nil, 0, err
	}
	var rows int64
	offset = frame.End()
	for _, indexed := range index.Files {
		dataPath, start := path, offset
		if s.Location == nil {
			dataPath, start = dir.DataPath(s.Key, indexed.Number), 0
		}
		var data io.ReaderAt = io.NewSectionReader(journal.Committed(reader(dataPath), dataPath), start, indexed.Size)
		if indexed.Size <= tinyFileBytes {
			whole := make([]byte, max(indexed.Size, 0))
			if _, err := data.ReadAt(whole, 0); err != nil {
				return nil, 0, err
			}
			data, held = bytes.NewReader(whole), held+indexed.Size
		}
		file, err := format.Open(dataPath, data, []byte(indexed.Footer), dir.Budget.Cache())
		if err != nil {
			return nil, 0, err
		}
		files, rows, offset = append(files, file), rows+file.Rows(), offset+indexed.Size
	}
	if index.Segment != s.Key || rows != s.Rows {
		return nil, 0, journal.Damaged(path, "it is not the index of segment %d", s.ID)
	}
	return files, held + decodedOverhead*int64(len(frame.Meta)), nil
}

func StoredRows(files []*format.File) (rows int64) {
	for _, file := range files {
		rows += file.Rows()
	}
	return rows
}
