package staging

import (
	"io"

	"github.com/zeebo/xxh3"

	"example.com/tablefs/format"
	"example.com/tablefs/segment/internal/codec"
	"example.com/tablefs/segment/internal/dirs"
	"example.com/tablefs/segment/internal/segfile"
	"example.com/tablefs/segment/journal"
	"example.com/tablefs/segment/manifest"
)

// readBack opens the finished data files.
func (d *Draft) readBack() (files []*format.File, err error) {
	for _, f := range d.allFiles() {
		if f.suffix != dirs.DataSuffix || f.state != fileFinished {
			continue
		}
		file, err := format.Open(f.path(), io.NewSectionReader(f, 0, f.size), []byte(f.footer), d.dir.Budget.Cache())
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

// writeSide writes and syncs a side file for the data files of a segment, but not
// its directory. It returns nil if no data file has a part.
func (d *Draft) writeSide(segment manifest.Key, name string, files []*format.File, build func(io.Writer, *format.File) error) (_ *manifest.SideFile, err error) {
	out, directory := d.createFile(dirs.SideSuffix), segfile.SideDirectory{Segment: segment, Name: name, Parts: make([]manifest.SidePart, len(files))}
	for i := 0; i < len(files) && err == nil; i++ {
		start, hash := out.size, xxh3.New()
		err = build(io.MultiWriter(out, hash), files[i])
		directory.Parts[i] = manifest.SidePart{Offset: start, Size: out.size - start, Sum: hash.Sum64()}
	}
	if err != nil || out.size == 0 {
		out.Discard()
		return nil, err
	}
	side := &manifest.SideFile{Name: name, Key: d.key, Number: out.number, Directory: out.size}
	if _, err = out.Write(journal.EncodeFrame(segfile.SideMagic, codec.Encode(directory.Code), nil)); err == nil {
		err = out.persist()
	}
	if side.Size = out.size; err != nil {
		out.Discard()
		return nil, err
	}
	return side, nil
}
