package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
)

// A reader is a program that is given the path of a result.
type reader struct {
	name      string
	command   []string // the last word is completed by the path
	workloads []string
	// copies is for a program that prints what it reads. The others print a summary, as CSV.
	copies bool
	// seeks is for a program that cannot read a pipe.
	seeks bool
}

const (
	awkSummary = `NR > 1 { n++; sum += $2 } END { printf "n,sum\n%.0f,%.0f\n", n, sum }`

	pythonSummary = `import csv, sys
rows = csv.reader(open(sys.argv[1], newline=""))
next(rows)
print("sum", sum(float(row[1]) for row in rows), sep="\n")`

	mmapSummary = `import mmap, os, sys
text = mmap.mmap(os.open(sys.argv[1], os.O_RDONLY), 0, prot=mmap.PROT_READ)
print("lines", sum(text[at:at + 65536].count(b"\n") for at in range(0, len(text), 65536)), sep="\n")`
)

func readers(python string) []reader {
	return []reader{
		{name: "cat", command: []string{"cat", ""}, workloads: []string{"shipdate", "columns"}, copies: true},
		{name: "4 KiB reads", command: []string{"dd", "bs=4096", "status=none", "if="}, workloads: []string{"shipdate", "export"}, copies: true},
		{name: "awk", command: []string{"awk", "-F,", awkSummary, ""}, workloads: []string{"shipdate", "columns"}},
		{name: "Python", command: []string{python, "-I", "-c", pythonSummary, ""}, workloads: []string{"shipdate", "columns"}},
		{name: "mmap", command: []string{python, "-I", "-c", mmapSummary, ""}, workloads: []string{"shipdate", "columns"}, seeks: true},
	}
}

// studyReaders times programs that read the mount, and the same programs reading what a peer writes.
func studyReaders(p *panel) {
	p.do(func() error { return installPolars(p.product.ctx, p.folders) }) // for its pinned Python
	for _, r := range readers(p.cached(polarsFolder, "bin", "python")) {
		for _, name := range r.workloads {
			w := p.suite.workload(name)
			p.race(r.name+": "+name, p.each(func(_ string, e engine) attempt { return p.reading(r, e, w) }))
		}
	}
}

func (p *panel) reading(r reader, e engine, w workload) attempt {
	var summary bytes.Buffer
	a := attempt{
		prepare: func() error { summary.Reset(); return os.WriteFile(p.path("result.csv"), nil, 0o600) },
		run:     func(int) (timing, error) { return stopwatch(func() error { return p.feed(r, e, w, &summary) }) },
		answer:  func() (answer, error) { return comparison{}.digest(&summary) },
	}
	if r.copies {
		a.run = func(int) (timing, error) { return stopwatch(func() error { return p.feed(r, e, w, nil) }) }
		// The workloads themselves check the values.
		a.answer = func() (answer, error) {
			var lines lineCounter
			err := p.feed(r, e, w, &lines)
			return answer{rowSums: rowSums{Rows: int64(lines) - 1}}, err
		}
	}
	return a
}

type lineCounter int64

func (c *lineCounter) Write(text []byte) (int, error) {
	*c += lineCounter(bytes.Count(text, []byte("\n")))
	return len(text), nil
}

// feed returns when the reader has ended. A nil out is the null device.
func (p *panel) feed(r reader, e engine, w workload, out io.Writer) error {
	on := func(path string) *exec.Cmd {
		words := slices.Clone(r.command)
		words[len(words)-1] += path
		program := exec.CommandContext(p.product.ctx, words[0], words[1:]...)
		program.Stdout, program.Stderr = out, os.Stderr
		return program
	}
	switch t, mounted := e.(*tablefs); {
	case mounted:
		return t.mount.explain(on(t.mount.path(w.query, "out.csv")).Run())
	case r.seeks:
		if _, err := e.query(w, p.path("result.csv")); err != nil {
			return err
		}
		return on(p.path("result.csv")).Run()
	default:
		return pipeInto(on("/dev/stdin"), e, w)
	}
}

// pipeInto has a peer open the pipe through /proc. Unlike a named one, that never waits for a side that has failed.
func pipeInto(program *exec.Cmd, peer engine, w workload) error {
	from, to, err := os.Pipe()
	if err != nil {
		return err
	}
	program.Stdin = from
	if err := errors.Join(program.Start(), from.Close()); err != nil {
		return errors.Join(err, to.Close())
	}
	_, err = peer.query(w, fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), to.Fd()))
	return errors.Join(err, to.Close(), program.Wait())
}
