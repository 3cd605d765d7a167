package loader

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/tablefs/format/csv"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/format/xlsx"
	"example.com/tablefs/internal/fault"
	jobs "example.com/tablefs/internal/job"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/loader/infer"
)

// Load reads the request's source and writes its rows as data files. It returns
// when the source is complete, at its first malformed record, or when ctx ends.
// A fault in the content is a *csv.Error, prefixed with the file's name.
func Load(ctx context.Context, request Request) (*Result, error) {
	result, err := request.inTwoSteps(ctx, func(r Request) (*Result, error) { return convert(ctx, r) })
	switch {
	case err == nil:
		return result, nil
	case isMalformed(err):
		return nil, fmt.Errorf("%s %w", request.Name, withAdvice(err, &request.Options))
	}
	return nil, fmt.Errorf("cannot load %s: %w", request.Name, err)
}

// convert writes the rows in the order of the file, starting again whenever an attempt has learned how to do better.
func convert(ctx context.Context, request Request) (*Result, error) {
	files := &ledger{Target: request.Target}
	request.Target = files
	ctx, leave, err := request.admit(ctx)
	if err != nil {
		return nil, err
	}
	defer leave()
	if _, extension := splitExtensions(request.Name); extension != "" {
		room := memory.Allowance{Share: request.Budget.Spare}
		defer room.Release()
		request.Options.BlockBytes = coverExpansion(&room, request.Options.blockBytes())
	}
	var learned lessons
	result, err := attempt(ctx, request, learned)
	for learned.learn(err, request.Options.BadRecords) {
		if err = files.removeAll(); err == nil {
			result, err = attempt(ctx, request, learned)
		}
	}
	return result, err
}

// load is the state of one reading of a file.
type load struct {
	Request
	lessons
	input     input
	text      text
	reader    reader
	delimited *csv.Reader     // below reader, if the file is read as delimited text
	shared    xlsx.SharedText // of a workbook
	header    header
	output    output
	columns   []types.Column // the table's column for each field
	direct    []bool         // for each column, whether its pages need no conversion
	evidence  *infer.File
	decision  *infer.Decision // nil until every row has been seen

	blocklets []blocklet // one for every block, even if it had no rows
	skipped   csv.Skipped
	notes     []string
}

func attempt(ctx context.Context, request Request, learned lessons) (result *Result, err error) {
	defer fault.Recover(&err)
	l := &load{Request: request, lessons: learned, input: input{ctx: ctx, source: request.Source, progress: request.Progress}}
	l.output = l.newOutput()
	l.text = &l.input
	if _, extension := splitExtensions(l.Name); extension != "" {
		inner := newCompressed(ctx, l, codecs[extension])
		defer inner.close()
		l.text = inner
	}
	defer l.shared.Close()
	if err := l.start(ctx); err != nil {
		return nil, err
	}
	switch err := runPass(ctx, l.Budget, &firstPass{load: l, running: jobs.Of(ctx)}); {
	case isMalformed(err) && len(l.blocklets) > 0 && l.Options.BadRecords == Fail:
		return nil, l.firstFault(ctx, err)
	case err != nil:
		return nil, err
	}
	return l.finish(ctx)
}

// start reads the header and matches it to the table.
func (l *load) start(ctx context.Context) (err error) {
	if l.reader, err = openerFor(l.Name)(ctx, l); err != nil {
		return err
	}
	if l.Options.BadRecords != Fail {
		l.reader = sievedReader{l.reader, l}
	}
	l.header = l.reader.header()
	if l.columns, l.notes, err = matchColumns(&l.header, l.Schema, l.NextID); err != nil {
		if l.header.partial {
			return errMoreColumns // what seems to be missing may yet come
		}
		return err
	}
	if err := limits.CheckWidth("a file", len(l.columns), limits.BytesPerColumn); err != nil {
		return err
	}
	if jobBytes(0, len(l.columns)) > max(l.Budget.Work.Limit()/5, vector.BatchBytes) {
		if err := l.longRows(); err != nil {
			return err
		}
	}
	l.adoptTypes()
	if !l.header.partial {
		if err := l.Options.Order.Check(mergeColumns(l.Schema, l.columns)); err != nil {
			return err
		}
	}
	values := l.Options.Values
	values.Earlier, values.EmptyTable, values.Delimiter = l.Settled, l.EmptyTable, l.header.delimiter
	values.Literal = l.header.literal
	l.evidence = infer.NewFile(l.columns, values)
	return nil
}

// decide settles the type of each column, once.
func (l *load) decide() error {
	if l.decision != nil {
		return nil
	}
	decision, err := l.evidence.Decide()
	if cell, ok := errors.AsType[*infer.CellError](err); ok {
		line, err := l.lineOf(cell.Row, cell.Column)
		if err != nil {
			return err
		}
		return l.cellError(line, cell.Column, fmt.Sprintf("%q %s", cell.Value, cell.Reason))
	}
	for i := range decision.Columns {
		if l.direct[i] {
			decision.Columns[i] = l.columns[i]
		}
	}
	l.decision = &decision
	return err
}

func (l *load) finish(ctx context.Context) (*Result, error) {
	if err := l.decide(); err != nil {
		return nil, err
	}
	result := &Result{
		Schema: mergeColumns(l.Schema, l.decision.Columns), Settled: l.decision.Settled,
		Bytes: l.input.offset,
		Notes: slices.Concat(l.reader.notes(), l.skipped.Notes(), l.notes, l.decision.Notes),
	}
	if l.delimited != nil && l.delimited.Trailer != "" {
		result.Settled.Trailer = l.delimited.Trailer
	}
	result.ContentBytes, result.Hash = l.text.identity()
	for _, b := range l.blocklets {
		result.Rows += int64(b.rows)
	}
	if err := l.output.close(withoutDefaulted(result.Schema, l.columns)); err != nil {
		return nil, err
	}
	if err := l.correct(ctx, result); err != nil {
		return nil, err
	}
	if err := l.checkKeys(ctx, result); err != nil {
		return nil, err
	}
	return result, l.accountForFaults(ctx, result)
}
