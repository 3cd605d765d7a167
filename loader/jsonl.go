package loader

import (
	"context"
	"errors"

	"example.com/tablefs/format/csv"
	"example.com/tablefs/format/jsonl"
	"example.com/tablefs/format/vector"
)

// jsonReader reads JSON Lines.
type jsonReader struct {
	*jsonl.Reader
	text     text
	pageRows int
}

func openJSONLines(ctx context.Context, l *load) (reader, error) {
	if _, err := l.textHead(ctx); err != nil {
		return nil, err
	}
	r, err := jsonl.Open(l.text.open, jsonl.Options{Encoding: l.Options.Layout.Encoding, BlockBytes: l.Options.blockBytes(), AllKeys: l.thorough, LongRows: l.longRows})
	return jsonReader{r, l.text, l.Options.Format.RowsPerPage()}, err
}

func (r jsonReader) header() header {
	return header{names: r.Keys(), named: true, line: 1, partial: r.Partial, literal: true}
}

func (r jsonReader) await(ctx context.Context) (int, error) {
	if r.Done() {
		return 0, nil
	}
	bytes := r.NextBytes()
	most, err := r.text.await(ctx, r.Text.MostFileBytes(bytes))
	if !r.Text.Decoded() {
		bytes, r.Most = int(min(int64(bytes), most)), most
	}
	return bytes + jsonl.PageBytes(min(r.pageRows, bytes), len(r.Keys()), bytes), err
}

func (r jsonReader) next(spare block) (block, bool, error) {
	b := reuse[jsonBlock](spare)
	err := r.Next(&b.Block)
	return b, r.Done(), err
}

func (r jsonReader) replay() (rereader, error) {
	again, err := r.Replay()
	return func(spare block, at csv.Extent) (block, error) {
		b := reuse[jsonBlock](spare)
		return b, again.Reread(&b.Block, at)
	}, err
}

func (r jsonReader) notes() []string { return nil }

type jsonBlock struct {
	jsonl.Block
	scanner jsonl.Scanner
}

func (b *jsonBlock) extent() csv.Extent                    { return b.Extent }
func (b *jsonBlock) rewind()                               { b.scanner.Reset(&b.Block) }
func (b *jsonBlock) column(column int, dst *vector.Vector) { b.scanner.Column(column, dst) }
func (b *jsonBlock) hasStrings(column int) bool            { return b.scanner.HasStrings(column) }
func (b *jsonBlock) fork(block) block                      { return b }
func (b *jsonBlock) line(row, _ int) int64                 { return b.scanner.Line(row) }
func (b *jsonBlock) skipped() csv.Skipped                  { return b.scanner.Skipped }

func (b *jsonBlock) nextPage(maxRows int) (int, error) {
	rows, err := b.scanner.NextPage(maxRows)
	if errors.Is(err, jsonl.ErrNewKey) {
		err = errMoreColumns
	}
	return rows, err
}
