package loader

import (
	"context"
	"slices"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/loader/infer"
)

// BadKeys is the keys whose rows are bad records. It must be safe for concurrent use.
type BadKeys interface {
	// Columns lists the key's columns, which are those of the batches below.
	Columns() types.Schema
	Has(keys *vector.Batch, row int) bool
	Explain(keys *vector.Batch, row int) string
}

// keySieve finds the rows of some keys again, by reading their cells as the attempt that found the keys did.
type keySieve struct {
	BadKeys
	readings []infer.Reading
}

// keyMisfit ends an attempt whose rows have bad keys.
type keyMisfit struct{ keySieve }

func (*keyMisfit) Error() string { return "some rows have keys that the table cannot take" }

// checkKeys looks at a finished attempt. Only then are the keys' types, and so their equality, known.
func (l *load) checkKeys(ctx context.Context, result *Result) (err error) {
	if l.FindBadKeys == nil || l.Options.BadRecords == Fail || l.keys != nil || result.Rows == 0 {
		return nil
	}
	l.hold.Release() // the search queues behind queries, which may be waiting for it
	files := make([]*format.File, len(result.Files))
	for i, written := range result.Files {
		if files[i], err = format.Open("a new data file", written.File, written.Footer, l.Budget.Cache()); err != nil {
			return err
		}
	}
	bad, err := l.FindBadKeys(ctx, result.Schema, files)
	if bad == nil || err != nil {
		return err
	}
	return &keyMisfit{keySieve{bad, l.decision.Readings}}
}

// judgeKeys drops the rows of the page below that have a bad key, and reports whether there are none.
func (s *sievedBlock) judgeKeys(rows int) (clean bool) {
	sieve := s.load.keys
	if sieve == nil || rows == 0 {
		return true
	}
	columns := sieve.Columns()
	s.keyWork = vector.Resize(s.keyWork, len(columns))
	keys := &vector.Batch{Rows: rows}
	for i, column := range columns {
		keys.Columns = append(keys.Columns, s.readKey(&s.keyWork[i], column, rows))
	}
	clean = true
	for row := range rows {
		isNull := func(v *vector.Vector) bool { return v.IsNull(row) }
		if s.verdicts[row].dropped || slices.ContainsFunc(keys.Columns, isNull) || !sieve.Has(keys, row) {
			continue
		}
		s.verdicts[row], clean = verdict{bad: true, dropped: true, column: wholeRow}, false
		if s.report != nil {
			s.verdicts[row].cause = sieve.Explain(keys, row)
		}
	}
	return clean
}

func (s *sievedBlock) readKey(w *job, column types.Column, rows int) *vector.Vector {
	l, field := s.load, types.Schema(s.load.columns).Find(column.ID)
	w.block = s.block
	switch {
	case field < 0:
		value, _ := column.DefaultValue() // the attempt that found the keys has read it
		w.values.Fill(column.Type, value, rows)
	case l.direct[field]:
		l.readValues(w, field)
	default:
		l.readCells(w, field)
		w.bad = l.keys.readings[field].Convert(&w.values, &w.cells, w.bad[:0])
	}
	return &w.values
}
