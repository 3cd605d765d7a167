package loader

import (
	"context"
	"fmt"
	"slices"

	"example.com/tablefs/format"
	"example.com/tablefs/format/csv"
	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
)

// secondPass converts again the columns that the final decision reads otherwise
// than the first pass did, and copies the other chunks as they are.
type secondPass struct {
	*load
	replay rereader
	todo   []blocklet
	next   int

	// Both are nil when the pass only looks for bad cells.
	from *format.File
	to   *output
}

func (p *secondPass) await(context.Context) (int64, error) {
	if p.next == len(p.todo) {
		return 0, nil
	}
	return jobBytes(p.todo[p.next].Length, len(p.columns)), nil
}

func (p *secondPass) read(j *job) (err error) {
	j.blocklet, j.number = p.todo[p.next], p.next
	p.next++
	if !p.isStale(j.blocklet) {
		return nil
	}
	j.block, err = p.replay(j.block, j.Extent)
	return err
}

func (p *secondPass) convert(j *job) (err error) {
	j.widen(len(p.columns))
	stale := j.staleColumns(p.decision)
	if err := p.reconvert(j, stale); err != nil || p.from == nil {
		return err
	}
	for column := range p.columns {
		if _, redone := slices.BinarySearch(stale, column); redone {
			continue
		}
		if j.chunks[column], _, err = p.from.RawChunk(j.number, p.columns[column].ID); err != nil {
			return err
		}
	}
	return nil
}

func (p *secondPass) write(j *job) error {
	if p.to == nil {
		return nil
	}
	return p.to.write(j.blocklet, j.chunks)
}

func (l *load) isStale(b blocklet) bool { return b.rows > 0 && len(b.staleColumns(l.decision)) > 0 }

// correct replaces each data file that has a stale chunk, so that no file holds dead bytes.
func (l *load) correct(ctx context.Context, result *Result) error {
	var replay rereader
	for _, file := range l.output.files {
		if !slices.ContainsFunc(file.blocklets, l.isStale) {
			result.Files = append(result.Files, file.Written)
			continue
		}
		from, err := format.Open("a new data file", file.File, file.Footer, nil)
		if err == nil && replay == nil {
			replay, err = l.reader.replay()
		}
		if err != nil {
			return err
		}
		to := new(l.newOutput())
		if err := runPass(ctx, l.Budget, &secondPass{load: l, replay: replay, todo: file.blocklets, from: from, to: to}); err != nil {
			return err
		}
		if err := to.close(withoutDefaulted(result.Schema, l.columns)); err != nil {
			return err
		}
		result.Files = append(result.Files, to.written()...)
		if err := l.Target.Remove(file.File); err != nil {
			return cannotWrite(err)
		}
	}
	return nil
}

// firstFault returns the error of a cell that comes before a malformed record
// and does not fit its column in the table, or else that of the record.
func (l *load) firstFault(ctx context.Context, malformed error) error {
	if len(l.Schema) == 0 {
		return malformed
	}
	decision, err := l.evidence.Decide()
	if err != nil {
		return malformed // the rest of the file might have settled it
	}
	l.decision = &decision
	replay, err := l.reader.replay()
	if err == nil {
		err = runPass(ctx, l.Budget, &secondPass{load: l, replay: replay, todo: l.blocklets})
	}
	if isMalformed(err) {
		return err
	}
	return malformed
}

// reconvert encodes some columns of a job's rows with their final readings. It fails at the first bad cell.
func (l *load) reconvert(j *job, columns []int) error {
	if len(columns) == 0 || j.rows == 0 {
		return nil
	}
	for _, column := range columns {
		j.encoders[column].Reset(l.columns[column].ID, l.decision.Readings[column].Type(), l.Options.Format.For(l.columns[column].Name))
	}
	j.block.rewind()
	for left := j.rows; left > 0; {
		wanted := min(left, l.Options.Format.RowsPerPage())
		if rows, _ := j.block.nextPage(wanted); rows != wanted {
			return csv.ErrChanged
		}
		if err := l.reconvertPage(j, columns); err != nil {
			return err
		}
		left -= wanted
	}
	for _, column := range columns {
		j.chunks[column] = j.encoders[column].Finish()
	}
	return nil
}

func (l *load) reconvertPage(j *job, columns []int) error {
	badRow, badColumn := -1, 0
	for _, column := range columns {
		l.readCells(j, column)
		j.bad = l.decision.Readings[column].Convert(&j.values, &j.cells, j.bad[:0])
		if len(j.bad) > 0 && (badRow < 0 || j.bad[0] < badRow) {
			badRow, badColumn = j.bad[0], column
		}
		j.encoders[column].AppendPage(&j.values)
	}
	if badRow < 0 {
		return nil
	}
	l.readCells(j, badColumn)
	cause := l.decision.Readings[badColumn].Explain(j.cells.Bytes(badRow))
	return &misfit{l.cellError(j.block.line(badRow, badColumn), badColumn, cause), l.decision.Readings, l.remedy(badColumn)}
}

// remedy is for a type that was only inferred from earlier files.
func (l *load) remedy(column int) string {
	c := l.columns[column]
	if c.Declared || c.NotNull || c.Type.IsText() || l.Table == "" {
		return ""
	}
	if c.Unit != "" { // which text would lose
		return "; if such values stand for null, set null_values"
	}
	return fmt.Sprintf("; to keep such values as text, run ALTER TABLE %s ALTER COLUMN %s TYPE STRING", types.QuoteName(l.Table), types.QuoteName(c.Name))
}

func (l *load) cellError(line int64, column int, cause string) error {
	return &csv.Error{Kind: fault.BadData, Line: line, Column: column + 1, Name: l.columns[column].Name, Cause: cause}
}

// lineOf finds the line of a cell by reading its block again.
func (l *load) lineOf(position int64, column int) (int64, error) {
	number, row := splitPosition(position)
	replay, err := l.reader.replay()
	if err != nil {
		return 0, err
	}
	b, err := replay(nil, l.blocklets[number].Extent)
	if err != nil {
		return 0, err
	}
	b.rewind()
	for {
		rows, _ := b.nextPage(format.PageRows)
		if row < rows {
			return b.line(row, column), nil
		}
		if rows == 0 {
			return 0, csv.ErrChanged
		}
		row -= rows
	}
}
