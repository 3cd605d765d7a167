package drop

import (
	"bytes"
	"context"

	"example.com/tablefs/format/csv"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
)

// Appender streams the rows of one writer, which may cut its text anywhere. Calls come one at a time.
type Appender struct {
	to         Destination
	unfinished []byte
	lines      int64 // before the unfinished one
}

// NewAppender starts a stream of rows without a header, in the table's column order.
func (to Destination) NewAppender() *Appender { return &Appender{to: to} }

// Write commits the rows that p completes, all or none, and holds back an
// unfinished last one. After an error it is as if p had not been written.
func (a *Appender) Write(ctx context.Context, p []byte) error {
	text, whole := p, 0
	if len(a.unfinished) > 0 {
		text = append(a.unfinished, p...)
	}
	layout, err := a.to.streamLayout()
	if err != nil {
		return err
	}
	rows, err := layout.TrimMark(text)
	if err != nil {
		return err
	}
	if bytes.ContainsAny(p, "\r\n") {
		whole = layout.WholeRows(rows)
	}
	if len(rows)-whole > limits.Row.Bytes() {
		return fault.TooLarge.Errorf("%s line %d: the row is longer than %v; end each row with a newline, and close each quote",
			StreamFile, a.lines+countLines(rows[:whole])+1, limits.Row)
	}
	if whole == 0 && len(a.unfinished) > 0 {
		a.unfinished = text
		return nil
	}
	if whole > 0 {
		if err := a.to.stream(ctx, rows[:whole], a.lines+1); err != nil {
			return err
		}
	}
	a.unfinished, a.lines = bytes.Clone(rows[whole:]), a.lines+countLines(rows[:whole])
	return nil
}

// Unfinished counts the bytes that are held back.
func (a *Appender) Unfinished() int { return len(a.unfinished) }

// Finish says that the writer is done, so a last line that lacks only its line end is a row.
func (a *Appender) Finish(ctx context.Context) error {
	if len(a.unfinished) == 0 {
		return nil
	}
	err := a.Write(ctx, []byte("\n"))
	if err == nil && len(a.unfinished) > 0 {
		err = fault.BadData.Errorf("%s line %d: a quote in this row is never closed; close it, or set quote or escape", StreamFile, a.lines+1)
	}
	a.unfinished = nil
	return err
}

// Append commits whole rows, all or none. The last needs no line end.
func (to Destination) Append(ctx context.Context, rows []byte) error {
	layout, err := to.streamLayout()
	if err == nil {
		rows, err = layout.TrimMark(rows)
	}
	if err != nil {
		return err
	}
	if !bytes.HasSuffix(rows, []byte("\n")) {
		rows = append(bytes.Clone(rows), '\n')
	}
	if layout.WholeRows(rows) < len(rows) { // the open quote would swallow other writers' rows
		return to.commitStreamed(ctx, []*streamed{{text: rows, firstLine: 1}})
	}
	return to.stream(ctx, rows, 1)
}

// streamLayout is read for each write, since a stream may stay open for months.
func (to Destination) streamLayout() (*csv.Options, error) {
	now, err := to.Table.Snapshot()
	if err != nil {
		return nil, err
	}
	defer now.Close()
	if len(now.Schema()) == 0 {
		return nil, noColumnsToStream(to.Table.Name())
	}
	settings, err := settingsOf(now.Properties(), to.With)
	return &settings.reading.Layout, err
}

func countLines(text []byte) int64 { return int64(bytes.Count(text, []byte("\n"))) }
