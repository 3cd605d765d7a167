package loader

import (
	"fmt"
	"slices"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/scratch"
)

// output writes blocklets to as many data files as they need. The files stay open
// until the end, because their footers hold the schema.
type output struct {
	target  Target
	options *Options
	spill   *scratch.File // may be nil
	files   []*dataFile

	arrangement *format.Arrangement // nil for the order of arrival
}

func (r *Request) newOutput() output {
	return output{target: r.Target, options: &r.Options, spill: r.spill}
}

type dataFile struct {
	Written
	writer    *format.Writer
	blocklets []blocklet
}

// write adds a blocklet's chunks, leaving out those that were never finished.
func (o *output) write(b blocklet, chunks []format.Chunk) error {
	if len(o.files) == 0 || o.files[len(o.files)-1].writer.Size() >= o.options.fileBytes() {
		file, err := o.target.Create()
		if err != nil {
			return cannotWrite(err)
		}
		o.files = append(o.files, &dataFile{Written: Written{File: file}, writer: format.NewWriter(file, o.options.Format)})
		if o.files[len(o.files)-1].writer.Spill = o.spill; o.arrangement != nil {
			o.files[len(o.files)-1].writer.Arrange(*o.arrangement)
		}
	}
	finished := chunks[:0]
	for _, chunk := range chunks {
		if chunk.Rows > 0 {
			finished = append(finished, chunk)
		}
	}
	last := o.files[len(o.files)-1]
	last.blocklets = append(last.blocklets, b)
	last.Rows += int64(b.rows)
	return cannotWrite(last.writer.WriteBlocklet(b.rows, finished))
}

func (o *output) close(schema types.Schema) (err error) {
	for _, file := range o.files {
		if file.Footer, err = file.writer.Close(schema); err != nil {
			return cannotWrite(err)
		}
		file.Size = file.writer.Size()
	}
	return nil
}

// written lists the files, once they are closed.
func (o *output) written() (files []Written) {
	for _, file := range o.files {
		files = append(files, file.Written)
	}
	return files
}

// ledger is a Target that knows its files, so that a load can start again.
type ledger struct {
	Target
	files []DataFile
}

func (l *ledger) Create() (DataFile, error) {
	file, err := l.Target.Create()
	if err == nil {
		l.files = append(l.files, file)
	}
	return file, err
}

func (l *ledger) Remove(file DataFile) error {
	l.files = slices.DeleteFunc(l.files, func(other DataFile) bool { return other == file })
	return l.Target.Remove(file)
}

func (l *ledger) removeAll() error {
	for len(l.files) > 0 {
		if err := l.Remove(l.files[0]); err != nil {
			return cannotWrite(err)
		}
	}
	return nil
}

func cannotWrite(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write its data files: %w", err)
}
