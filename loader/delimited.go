package loader

import (
	"context"
	"regexp"

	"example.com/tablefs/format/csv"
	"example.com/tablefs/format/vector"
)

// delimitedReader reads CSV and its relatives.
type delimitedReader struct {
	*csv.Reader
	text text
}

var jsonStart = regexp.MustCompile(`^\x{FEFF}?\s*(\[\s*)?\{\s*"[^"]*"\s*:`)

// openDelimited takes the separator that the file's name suggests, or 0.
func openDelimited(separator byte) opener {
	return func(ctx context.Context, l *load) (reader, error) {
		if l.Options.Layout.Bare != nil {
			return readDelimited(l, separator)
		}
		head, err := l.textHead(ctx)
		if err != nil {
			return nil, err
		}
		if jsonStart.Match(head) && !l.Options.Layout.Delimiter.Given {
			return nil, misnamed("delimited text", "JSON", "with one object on each line, end its name with .jsonl; or else set delimiter")
		}
		return readDelimited(l, separator)
	}
}

func readDelimited(l *load, separator byte) (reader, error) {
	r, err := csv.Open(l.text.open, l.Options.Layout, csv.Hints{
		Columns: l.Schema.Names(), Separator: separator,
		KeepUnnamed: l.thorough, Review: l.review, Trailer: l.Settled.Trailer, BlockBytes: l.Options.blockBytes(), LongRows: l.longRows,
	})
	l.delimited = r
	return delimitedReader{r, l.text}, err
}

func (r delimitedReader) header() header {
	h := header{names: r.Layout.Names, named: r.Layout.HasHeader, line: r.Layout.Line}
	if len(h.names) > 1 {
		h.delimiter = r.Layout.Separator
	}
	return h
}

func (r delimitedReader) await(ctx context.Context) (int, error) {
	if r.Done() {
		return 0, nil
	}
	bytes := r.NextBytes()
	most, err := r.text.await(ctx, r.Layout.MostFileBytes(bytes))
	if !r.Layout.Decoded() {
		bytes, r.Most = int(min(int64(bytes), most)), most
	}
	return bytes, err
}

func (r delimitedReader) next(spare block) (block, bool, error) {
	b := reuse[delimitedBlock](spare)
	b.layout = r.Layout
	err := r.Next(&b.Block)
	return b, r.Done(), err
}

func (r delimitedReader) replay() (rereader, error) {
	replay, err := r.Replay()
	return func(spare block, at csv.Extent) (block, error) {
		b := reuse[delimitedBlock](spare)
		b.layout = r.Layout
		return b, replay.Read(&b.Block, at)
	}, err
}

func (r delimitedReader) notes() []string { return r.Notes }

type delimitedBlock struct {
	csv.Block
	layout  *csv.Layout
	scanner csv.Scanner
}

func (b *delimitedBlock) extent() csv.Extent                    { return b.Extent }
func (b *delimitedBlock) rewind()                               { b.scanner.Reset(&b.Block, b.layout) }
func (b *delimitedBlock) nextPage(maxRows int) (int, error)     { return b.scanner.NextPage(maxRows) }
func (b *delimitedBlock) column(column int, dst *vector.Vector) { b.scanner.Column(column, dst) }
func (b *delimitedBlock) line(row, column int) int64            { return b.scanner.Line(row, column) }
func (b *delimitedBlock) skipped() csv.Skipped                  { return b.scanner.Skipped }

func (b *delimitedBlock) fork(spare block) block {
	fork := reuse[delimitedBlock](spare)
	fork.scanner.Fork(&b.scanner)
	return fork
}
