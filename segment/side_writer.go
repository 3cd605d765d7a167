package segment

import (
	"io"

	"github.com/zeebo/xxh3"

	"example.com/tablefs/format"
	"example.com/tablefs/segment/journal"
)

// BuildPart writes a side file's part for one data file, which may be empty.
type BuildPart func(out io.Writer, file *format.File) error

// Attach gives the stage's finished data files a side file, unless they have one
// of that name. A segment that has side files is never inline.
func (s *Stage) Attach(name string, build BuildPart) error {
	s.mu.Lock()
	d := s.draft
	s.mu.Unlock()
	if d == nil {
		return nil
	}
	files, err := d.readBack()
	if err != nil {
		return err
	}
	return d.attach(name, files, build)
}

func (d *draft) attach(name string, files []*format.File, build BuildPart) error {
	if findSide(d.sides, name) != nil {
		return nil
	}
	side, err := d.writeSide(d.key, name, files, build)
	if side != nil {
		d.sides = append(d.sides, side)
	}
	return err
}

// readBack opens the finished data files.
func (d *draft) readBack() (files []*format.File, err error) {
	for _, f := range d.allFiles() {
		if f.suffix != dataSuffix || f.state != fileFinished {
			continue
		}
		file, err := format.Open(f.path(), io.NewSectionReader(f, 0, f.size), []byte(f.footer), d.table.store.budget.Cache())
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

// writeSide writes and syncs a side file for the data files of a segment, but not
// its directory. It returns nil if no data file has a part.
func (d *draft) writeSide(segment key, name string, files []*format.File, build BuildPart) (_ *sideFile, err error) {
	out, directory := d.createFile(sideSuffix), sideDirectory{segment, name, make([]sidePart, len(files))}
	for i := 0; i < len(files) && err == nil; i++ {
		start, hash := out.size, xxh3.New()
		err = build(io.MultiWriter(out, hash), files[i])
		directory.parts[i] = sidePart{start, out.size - start, hash.Sum64()}
	}
	if err != nil || out.size == 0 {
		out.Discard()
		return nil, err
	}
	side := &sideFile{name: name, key: d.key, number: out.number, directory: out.size}
	if _, err = out.Write(journal.EncodeFrame(sideMagic, encode(directory.code), nil)); err == nil {
		err = out.persist()
	}
	if side.size = out.size; err != nil {
		out.Discard()
		return nil, err
	}
	return side, nil
}
