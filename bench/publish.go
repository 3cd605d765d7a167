package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	figuresStart = "<!-- bench/run -report writes from here -->\n"
	figuresEnd   = "<!-- to here -->\n"
	chartFile    = "benchmarks.svg"
)

// publish puts a run's figures between the markers in docs/benchmarks.md, and draws their chart.
func publish(resultsPath, checkout string) error {
	r, err := readReport(resultsPath)
	if err != nil {
		return err
	}
	if len(r.plots()) == 0 {
		return fmt.Errorf("%s does not compare tablefs with a peer at the usual size; run `make bench` first", resultsPath)
	}
	path := filepath.Join(checkout, "docs", "benchmarks.md")
	page, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	before, rest, _ := strings.Cut(string(page), figuresStart)
	_, after, found := strings.Cut(rest, figuresEnd)
	if !found {
		return fmt.Errorf("%s lacks the lines %q and %q, between which the figures go", path, figuresStart, figuresEnd)
	}
	return errors.Join(
		os.WriteFile(path, []byte(before+figuresStart+"\n"+r.figures()+"\n"+figuresEnd+after), 0o644),
		os.WriteFile(filepath.Join(checkout, "docs", chartFile), []byte(r.chart()), 0o644))
}

func (r report) figures() string {
	text := fmt.Sprintf("One run, of commit %s with `-seed %d`, on %d cores of %s with %.0f GB of memory.\n\n",
		r.Commit, r.Seed, r.Cores, strings.TrimSpace(r.CPU), float64(r.MemoryBytes)/1e9)
	text += "![Speedups over the best peer](" + chartFile + ")\n\n" + r.verdict().text()
	if err := r.failures(); err != nil {
		text += "\nThese parts of the run failed:\n\n```\n" + err.Error() + "\n```\n"
	}
	for _, d := range datasets {
		if s := r.suite(d.name, usual); s.Dataset != "" {
			text += fmt.Sprintf("\n### %s, %s MB\n", d.name, megabytes(s.InputBytes)) + r.datasetFigures(s)
		}
	}
	return text
}

func (r report) datasetFigures(s suiteResult) (text string) {
	if len(s.Engines) > 0 {
		text += "\n" + markdown(withoutEmptyColumns(slices.Concat(r.timesTable("workload", s.Dataset, ""), r.footing(s))))
	}
	for _, note := range s.Notes {
		text += "\n" + note + "\n"
	}
	if big := r.suite(s.Dataset, large); big.product().Name != "" {
		text += fmt.Sprintf("\nThe large file has %s times the bytes. With it, the daemon peaks at %s MB under a `--memory` of %s MB.\n",
			rounded(r.dataGrowth(s.Dataset)), megabytes(big.product().PeakMemoryBytes), megabytes(big.product().MemoryLimitBytes))
	}
	if p := s.product().Probes; p != nil {
		text += "\n" + markdown(p.rows())
	}
	for _, found := range s.Studies {
		if len(found.Rows) > 0 {
			text += "\n" + markdown(withoutEmptyColumns(r.timesTable(found.Name, s.Dataset, found.Name)))
		}
		found.Rows = nil
		text += found.text()
	}
	return text
}

// timesTable gives rows at the usual size, and beside them how they fare at the others.
func (r report) timesTable(title, dataset, study string) [][]string {
	rows := [][]string{append(timesHeader(title), "at 1 MB", "growth")}
	for _, e := range r.entries() {
		if e.dataset != dataset || e.study != study || e.size != usual {
			continue
		}
		row := append(e.cells(), times(r.at(e, small).speedup()))
		if growth, ok := r.growth(e); ok {
			row = append(row, rounded(growth))
		}
		rows = append(rows, row)
	}
	return rows
}

// footing sums up a suite, in rows that go under a timesHeader.
func (r report) footing(s suiteResult) (rows [][]string) {
	if s.Dataset == tpch.name {
		rows = append(rows, s.total().cells())
	}
	disk, memory := make([]string, 1+len(engineKinds)), make([]string, 1+len(engineKinds))
	disk[0], memory[0] = "on disk, MB", "peak RSS, MB"
	for _, e := range s.Engines {
		column := slices.Index(timesHeader(""), e.Name)
		if column > 0 {
			disk[column], memory[column] = megabytes(e.DiskBytes), megabytes(e.PeakMemoryBytes)
		}
	}
	return append(rows, disk, memory)
}

func withoutEmptyColumns(rows [][]string) [][]string {
	kept := make([][]string, len(rows))
	for column := range rows[0] {
		if column > 0 && !slices.ContainsFunc(rows[1:], func(row []string) bool { return column < len(row) && row[column] != "" }) {
			continue
		}
		for i, row := range rows {
			if column < len(row) {
				kept[i] = append(kept[i], row[column])
			}
		}
	}
	return kept
}
