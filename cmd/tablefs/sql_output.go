package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize/english"
	"github.com/rivo/uniseg"
	"golang.org/x/term"

	"example.com/tablefs/format/render"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/query/result"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/statements"
)

// A table is printed once it has so many rows or bytes, and its columns widen if later rows need it.
const (
	alignedRows  = 1000
	alignedBytes = 4 << 20
	// paddedCells is the most that one long value widens its column for the other rows.
	paddedCells = 80
)

// showOn prints a query as CSV, or as an aligned table if w is a terminal.
func showOn(w io.Writer) statements.Show {
	file, isFile := w.(*os.File)
	onTerminal := isFile && term.IsTerminal(int(file.Fd()))
	return func(ctx context.Context, q *engine.Query, explain bool) error {
		switch {
		case explain:
			return printPlan(ctx, w, q)
		case onTerminal:
			return printAligned(ctx, w, q)
		}
		rows := q.Result(result.Printed(render.CSV))
		defer rows.Close()
		_, err := rows.WriteTo(ctx, w)
		return err
	}
}

func printPlan(ctx context.Context, w io.Writer, q *engine.Query) error {
	text, err := q.Plan.Explain(ctx)
	for line := range strings.Lines(text) {
		if err == nil {
			_, err = fmt.Fprintln(w, harmless(strings.TrimSuffix(line, "\n")))
		}
	}
	return err
}

// harmless spells out what a terminal would obey.
func harmless(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// grid gathers rows and prints them in columns.
type grid struct {
	w      io.Writer
	schema types.Schema
	widths []int
	rows   [][]string // not yet printed; nil stands for the rule under the header
	bytes  int
}

func printAligned(ctx context.Context, w io.Writer, q *engine.Query) error {
	g := &grid{w: w, schema: q.Plan.Schema(), widths: make([]int, len(q.Plan.Schema()))}
	g.add(g.schema.Names())
	g.add(nil)
	var count int64
	err := q.Plan.Batches(ctx, func(batch *vector.Batch) error {
		for row := range batch.Rows {
			g.add(cellsOf(batch, row))
		}
		if count += int64(batch.Rows); len(g.rows) < alignedRows && g.bytes < alignedBytes {
			return nil
		}
		return g.flush()
	})
	if err == nil {
		err = g.flush()
	}
	if err == nil {
		_, err = fmt.Fprintf(w, "(%s)\n", english.Plural(int(count), "row", ""))
	}
	return err
}

func cellsOf(batch *vector.Batch, row int) []string {
	cells := make([]string, len(batch.Columns))
	for i, v := range batch.Columns {
		if cells[i] = "NULL"; !v.IsNull(row) {
			cells[i] = types.Text(v.Type, v.Value(row))
		}
	}
	return cells
}

func (g *grid) add(cells []string) {
	for i, cell := range cells {
		cells[i] = harmless(cell)
		g.widths[i] = max(g.widths[i], min(uniseg.StringWidth(cells[i]), paddedCells))
		g.bytes += len(cell)
	}
	g.rows = append(g.rows, cells)
}

func (g *grid) flush() error {
	var out strings.Builder
	line := make([]string, len(g.widths))
	for _, cells := range g.rows {
		for i := range line {
			line[i] = g.padded(cells, i)
		}
		out.WriteString(strings.TrimRight(strings.Join(line, "  "), " ") + "\n")
	}
	g.rows, g.bytes = g.rows[:0], 0
	_, err := io.WriteString(g.w, out.String())
	return err
}

func (g *grid) padded(cells []string, i int) string {
	if cells == nil {
		return strings.Repeat("-", g.widths[i])
	}
	padding := strings.Repeat(" ", max(0, g.widths[i]-uniseg.StringWidth(cells[i])))
	if g.schema[i].Type.IsNumber() {
		return padding + cells[i]
	}
	return cells[i] + padding
}
