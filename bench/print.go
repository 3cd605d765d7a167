package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

func (r report) heading() string {
	return fmt.Sprintf("Commit %s on %d cores of %s, with -seed %d. The best run of each workload, in milliseconds.\n",
		r.Commit, r.Cores, r.CPU, r.Seed)
}

// text is Markdown, aligned so that it reads as well in a terminal.
func (s suiteResult) text() string {
	text := fmt.Sprintf("\n### %s (%s MB)\n", s.name(), megabytes(s.InputBytes))
	if len(s.Engines) > 0 {
		text += "\n" + markdown(s.comparison()) + "\n" + s.agreement() + "\n"
	}
	for _, note := range s.Notes {
		text += note + "\n"
	}
	for _, e := range s.Engines {
		if e.Probes != nil {
			text += "\n" + markdown(e.Probes.rows())
		}
	}
	for _, found := range s.Studies {
		text += found.text()
	}
	return text + "\n"
}

func (f findings) text() (text string) {
	if len(f.Rows) > 0 {
		rows := [][]string{timesHeader(f.Name)}
		for _, row := range f.Rows {
			rows = append(rows, row.cells())
		}
		text += "\n" + markdown(rows)
	}
	if len(f.Limits) > 0 {
		text += "\n" + markdown(limitRows(f.Name, f.Limits))
	}
	if len(f.Figures) > 0 {
		text += "\n" + markdown(f.Figures)
	}
	return text
}

func limitRows(title string, limits []limit) [][]string {
	rows := [][]string{{title, productName, "at most"}}
	for _, l := range limits {
		rows = append(rows, []string{l.Name, rounded(l.Value), rounded(l.Most)})
	}
	return rows
}

func timesHeader(title string) []string {
	header := []string{title}
	for _, e := range engineKinds {
		header = append(header, e.name)
	}
	return append(header, "speedup")
}

// cells go under a timesHeader.
func (r timedRow) cells() []string {
	cells := []string{r.Name}
	for _, e := range engineKinds {
		cells = append(cells, milliseconds(r.Times[e.name]))
	}
	return append(cells, times(r.speedup()))
}

// times is blank for a ratio that was not taken. It rounds down, so that a near miss does not look like a hit.
func times(ratio float64, taken bool) string {
	if !taken {
		return ""
	}
	return rounded(math.Floor(ratio*100+1e-9)/100) + "x"
}

func (s suiteResult) comparison() [][]string {
	header := s.row("workload", "rows", func(e engineResult) string { return e.Name })
	rows := [][]string{append(header, "speedup", "first byte", "daemon CPU")}
	for i, w := range s.Engines[0].Workloads {
		count := ""
		if w.Answer != nil {
			count = strconv.FormatInt(w.Answer.Rows, 10)
		}
		row := s.row(w.Name, count, func(e engineResult) string { return milliseconds(e.Workloads[i].Runs.best().Elapsed) })
		rows = append(rows, append(row, s.productCells(i)...))
		if slices.ContainsFunc(s.Engines, func(e engineResult) bool { return e.Workloads[i].Index.Elapsed > 0 }) {
			rows = append(rows, s.row("building its index or view", "", func(e engineResult) string { return milliseconds(e.Workloads[i].Index.Elapsed) }))
		}
	}
	if s.Dataset == tpch.name {
		total := s.total()
		rows = append(rows, s.row(total.Name, "", func(e engineResult) string { return milliseconds(total.Times[e.Name]) }))
	}
	return append(rows,
		s.row("on disk, MB", "", func(e engineResult) string { return megabytes(e.DiskBytes) }),
		s.row("peak RSS, MB", "", func(e engineResult) string { return megabytes(e.PeakMemoryBytes) }))
}

func (s suiteResult) row(label, count string, cell func(engineResult) string) []string {
	row := []string{label, count}
	for _, e := range s.Engines {
		row = append(row, cell(e))
	}
	return row
}

func (s suiteResult) productCells(workload int) []string {
	product := s.product()
	if product.Name == "" {
		return nil
	}
	best := product.Workloads[workload].Runs.best()
	return []string{times(s.timed(workload).speedup()), milliseconds(best.FirstByte), milliseconds(best.CPU)}
}

func (s suiteResult) agreement() string {
	switch {
	case len(s.Failures) > 0:
		return "PART OF THIS SUITE FAILED, as the end of the run explains, so its times may mean nothing."
	case !s.Checked:
		return "Answers were not compared: that takes a query and two engines."
	default:
		return "The answers agree."
	}
}

func (p probes) rows() [][]string {
	return [][]string{
		{"probe", productName},
		{"head -1 of the whole table", milliseconds(p.Head.best().Elapsed)},
		{"stat of the whole table", milliseconds(p.Stat.best().Elapsed)},
		{"cat of the whole table", milliseconds(p.Cat.best().Elapsed)},
		{"pages read by the lookup", p.PagesRead},
	}
}

// markdown lays out a header and its rows: labels to the left, figures to the right.
func markdown(rows [][]string) string {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], len(cell))
		}
	}
	rule := []string{strings.Repeat("-", widths[0])}
	for _, width := range widths[1:] {
		rule = append(rule, strings.Repeat("-", width-1)+":")
	}
	var text strings.Builder
	for _, row := range slices.Concat(rows[:1], [][]string{rule}, rows[1:]) {
		cells := make([]string, len(widths))
		copy(cells, row)
		fmt.Fprintf(&text, "| %-*s |", widths[0], cells[0])
		for i := 1; i < len(cells); i++ {
			fmt.Fprintf(&text, " %*s |", widths[i], cells[i])
		}
		text.WriteByte('\n')
	}
	return text.String()
}

// milliseconds is blank for a figure that was not taken.
func milliseconds(d time.Duration) string {
	if d == 0 {
		return ""
	}
	return rounded(d.Seconds() * 1e3)
}

func megabytes(bytes int64) string { return rounded(float64(bytes) / 1e6) }

// rounded keeps about three digits.
func rounded(x float64) string {
	switch {
	case x >= 100:
		return fmt.Sprintf("%.0f", x)
	case x >= 10:
		return fmt.Sprintf("%.1f", x)
	default:
		return fmt.Sprintf("%.2f", x)
	}
}
