package scan

import (
	"sync"

	"example.com/tablefs/format"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/metrics"
)

// Trace records what the scans of a query read, in the order in which they start. A nil one records nothing.
type Trace struct {
	mu    sync.Mutex
	scans []*reads
}

// reads is what one scan has read.
type reads struct {
	source *source
	run    *Run // nil if statistics gave the answer

	mu    sync.Mutex
	pages map[chunkKey]vector.Mask
	rows  int64
}

type chunkKey struct{ part, column int }

func (t *Trace) record(r *reads) *reads {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.scans = append(t.scans, r)
	return r
}

// watch makes the cursors of a run count their pages.
func (t *Trace) watch(run *Run) *reads {
	if t == nil {
		return nil
	}
	run.countPages = true
	return t.record(&reads{source: run.plan.source, run: run, pages: map[chunkKey]vector.Mask{}})
}

func (t *Trace) fromStatistics(s *source) {
	if t != nil {
		t.record(&reads{source: s})
	}
}

// add counts the pages that a cursor has read of its part, and the rows that it gave.
func (r *reads) add(c *Cursor, part, rows int) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.rows += int64(rows)
	for column, read := range c.columns {
		if key := (chunkKey{part, column}); r.pages[key] != nil && read.read != nil {
			r.pages[key].Or(read.read)
		} else if read.read != nil {
			r.pages[key] = read.read
		}
	}
}

func (r *reads) report() ([]string, error) {
	title := fault.OneLine("scan " + r.source.name + ":")
	if r.run == nil {
		return []string{title, "answered from statistics, without reading a page"}, nil
	}
	read := tally{rows: r.rows}
	for _, pages := range r.pages {
		read.pages += int64(pages.Count())
	}
	lines, err := r.run.report(read, "rows kept")
	return append([]string{title}, lines...), err
}

// Report describes each scan that ran, after an empty line.
func (t *Trace) Report() (lines []string, err error) {
	for _, scan := range t.scans {
		report, err := scan.report()
		if err != nil {
			return nil, err
		}
		lines = append(append(lines, ""), report...)
	}
	return lines, nil
}

// countSkippedParts counts by rows, since the files that were ruled out are never opened.
func (r *Run) countSkippedParts() {
	rows := r.plan.source.Rows()
	for _, p := range r.parts {
		rows -= int64(p.end)
	}
	metrics.PagesSkipped.Add((max(rows, 0) + format.PageRows - 1) / format.PageRows)
}

// countPart records how many pages of a part the indexes have left to look at.
func (r *Run) countPart(p *part, left int) {
	if r.first != nil { // else the part is of a stored result, and no table's
		metrics.PagesRead.Add(int64(left))
		metrics.PagesSkipped.Add(int64(p.File.Pages(p.Number) - left))
	}
}
