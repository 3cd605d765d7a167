package staging

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/zeebo/xxh3"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/index/automatic"
	"example.com/tablefs/index/secondary"
	"example.com/tablefs/segment/internal/codec"
	"example.com/tablefs/segment/internal/dirs"
	"example.com/tablefs/segment/internal/segfile"
	"example.com/tablefs/segment/journal"
	"example.com/tablefs/segment/manifest"
)

// BuildIndexes gives a load's data files the side files that a definition asks
// for, and the bloom filters that pay. A load that fits a log record gets none:
// reading it whole costs about as much as asking an index.
func (d *Draft) BuildIndexes(ctx context.Context, def *manifest.Definition) error {
	if d.fitsInline() {
		return nil
	}
	files, err := d.readBack()
	if err != nil {
		return err
	}
	wanted := def.WantedIndexes()
	for _, w := range wanted {
		if manifest.FindSide(d.sides, w.SideName()) != nil {
			continue
		}
		side, err := d.writeIndex(ctx, d.key, w, files)
		if err != nil {
			return err
		} else if side != nil {
			d.sides = append(d.sides, side)
		}
	}
	if d.surveyed {
		return nil
	}
	indexed := func(column types.Column) bool {
		return slices.ContainsFunc(wanted, func(w manifest.WantedIndex) bool { return w.Column.ID == column.ID && w.Kind != secondary.NGram })
	}
	err = automatic.Blooms(ctx, def.Schema, indexed, files, func(job secondary.Job, room int64) (int64, error) {
		side, err := d.writeSide(d.key, manifest.AutomaticName(job.Column), files, d.builder(ctx, job))
		if side == nil {
			return 0, err
		} else if side.Size <= room {
			d.sides = append(d.sides, side)
		} else {
			d.allFiles()[side.Number].Discard()
		}
		return side.Size, nil
	})
	d.surveyed = err == nil
	return err
}

func (d *Draft) writeIndex(ctx context.Context, segment manifest.Key, w manifest.WantedIndex, files []*format.File) (*manifest.SideFile, error) {
	side, err := d.writeSide(segment, w.SideName(), files, d.builder(ctx, secondary.Job{Kind: w.Kind, Column: w.Column}))
	if err != nil {
		return nil, fmt.Errorf("cannot build the %s index on %q: %w", w.Kind, w.Column.Name, err)
	}
	return side, nil
}

func (d *Draft) builder(ctx context.Context, job secondary.Job) func(io.Writer, *format.File) error {
	const mostMemory = 64 << 20
	share := d.dir.Budget.Work
	job.Scratch, job.Memory = d.dir.Scratch, min(share.Limit()/2, mostMemory)
	return func(out io.Writer, file *format.File) error {
		if err := share.Reserve(ctx, job.Memory); err != nil {
			return err
		}
		defer share.Release(job.Memory)
		job.File = file
		return secondary.Build(ctx, out, job)
	}
}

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

// Backfill holds index data for rows that are already in a table, until a
// transaction commits it. One goroutine uses it, and must close it.
type Backfill struct {
	Stage *Stage
	Built []manifest.Attachment
}

// Build adds what some segments lack of some indexes, and keeps what it has built before. It takes no lock.
func (b *Backfill) Build(ctx context.Context, segments []*manifest.Segment, schema types.Schema, indexes []manifest.Index) error {
	type target struct {
		segment manifest.Key
		name    string
	}
	done := map[target]bool{}
	for _, a := range b.Built {
		done[target{a.Of, a.Side.Name}] = true
	}
	for _, w := range (&manifest.Definition{Schema: schema, Indexes: indexes}).WantedIndexes() {
		name := w.SideName()
		for _, s := range segments {
			if s.Inline() || manifest.FindSide(s.Sides, name) != nil || done[target{s.Key, name}] {
				continue
			}
			if err := b.build(ctx, s, w); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *Backfill) build(ctx context.Context, s *manifest.Segment, w manifest.WantedIndex) error {
	files, err := segfile.Files(b.Stage.dir, s)
	if err != nil {
		return err
	}
	d, err := b.Stage.openDraft()
	if err != nil {
		return err
	}
	side, err := d.writeIndex(ctx, s.Key, w, files)
	if side != nil {
		d.sealed, b.Built = true, append(b.Built, manifest.Attachment{Segment: s.ID, Of: s.Key, Side: side})
	}
	return err
}

// Empty reports whether there is nothing to commit.
func (b *Backfill) Empty() bool { return b == nil || len(b.Built) == 0 }

// Close deletes what was not committed.
func (b *Backfill) Close() { b.Stage.Close() }
