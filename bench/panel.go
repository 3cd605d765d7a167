package main

import (
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// lineitemStudies time the interfaces and the features that the plain workloads leave out.
var lineitemStudies = []study{
	panelStudy("readers", studyReaders, duckDBName, clickHouseName, polarsName),
	panelStudy("commands", studyCommands),
	panelStudy("api", studyAPI, duckDBName),
	panelStudy("indexes", studyIndexes, duckDBName, clickHouseName, polarsName),
	panelStudy("views", studyViews, duckDBName, clickHouseName, polarsName),
	panelStudy("changes", studyChanges, duckDBName, clickHouseName),
	panelStudy("copies", studyCopies, duckDBName, clickHouseName, polarsName),
	panelStudy("cold", studyColdStart, duckDBName, clickHouseName, polarsName),
	panelStudy("crowd", studyCrowd, duckDBName),
	panelStudy("idle", studyIdle),
}

// A panel is a mount and some peers, which all hold the same table and take turns at the same tasks.
// After the first failure it runs nothing more, so a study reads as a list of tasks.
type panel struct {
	options
	suite   suite
	input   input
	product *tablefs
	running map[string]engine // by name, the product too
	scratch string
	found   findings
	err     error
}

// panelStudy has those of the named peers that -engines chose.
func panelStudy(name string, tasks func(*panel), peers ...string) study {
	return study{name, func(t *tablefs, o options, s suite, inputs []input) (findings, error) {
		scratch, err := os.MkdirTemp(o.cache, "run-")
		if err != nil {
			return findings{}, err
		}
		p := &panel{options: o, suite: s, input: inputs[0], product: t, running: map[string]engine{productName: t}, scratch: scratch}
		for _, kind := range o.engines {
			if slices.Contains(peers, kind.name) {
				p.do(func() error { return errors.Join(os.Mkdir(p.path(kind.name), 0o700), p.start(kind)) })
			}
		}
		for _, e := range p.running {
			p.do(func() error { _, err := e.load(p.input); return err })
		}
		if p.err == nil {
			tasks(p)
		}
		for name, e := range p.running {
			if e != t {
				p.err = errors.Join(p.err, p.stop(name))
			}
		}
		return p.found, errors.Join(p.err, os.RemoveAll(scratch))
	}}
}

func (p *panel) path(name string) string { return filepath.Join(p.scratch, name) }

func (p *panel) do(work func() error) {
	if p.err == nil {
		p.err = work()
	}
}

func (p *panel) start(kind engineKind) error {
	e, err := kind.start(p.product.ctx, p.folders, p.path(kind.name))
	if err == nil {
		p.running[kind.name] = e
	}
	return err
}

func (p *panel) stop(name string) error {
	defer delete(p.running, name)
	return p.running[name].close()
}

// An attempt is one engine's way to do a task. Only run is timed, and only run is needed.
type attempt struct {
	prepare func() error
	run     func(round int) (timing, error)
	answer  func() (answer, error) // after the last round
}

// attempts are by the engine's name.
type attempts map[string]attempt

// each gives an attempt to every running engine.
func (p *panel) each(by func(name string, e engine) attempt) attempts {
	all := attempts{}
	for name, e := range p.running {
		all[name] = by(name, e)
	}
	return all
}

// checked gives each attempt its engine's answer to a query.
func (p *panel) checked(all attempts, w workload) attempts {
	for name, a := range all {
		a.answer = p.asking(p.running[name], w).answer
		all[name] = a
	}
	return all
}

func (p *panel) asking(e engine, w workload) attempt {
	return p.writing(w.numbers, func(destination string) (timing, error) { return e.query(w, destination) })
}

// writing is an attempt whose work is to write CSV, which goes to the null device while it is timed.
func (p *panel) writing(kind numbers, write func(destination string) (timing, error)) attempt {
	return attempt{
		run: func(int) (timing, error) { return write(os.DevNull) },
		answer: func() (answer, error) {
			path := p.path("answer.csv")
			if err := os.WriteFile(path, nil, 0o600); err != nil {
				return answer{}, err
			}
			if _, err := write(path); err != nil {
				return answer{}, err
			}
			return comparison{numbers: kind}.digestFile(path)
		},
	}
}

// ask times a query in every running engine.
func (p *panel) ask(task string, w workload) {
	p.race(task, p.each(func(_ string, e engine) attempt { return p.asking(e, w) }))
}

// longAttempt ends the rounds early, unless -runs is given. It is short because there are so many tasks.
const longAttempt = time.Second

// race times a task that can be repeated any number of times.
func (p *panel) race(task string, all attempts) {
	p.compete(task, all, func(done runs, spent time.Duration) bool {
		long := spent > longAttempt && !p.given["runs"]
		return long || len(done) >= p.runs && spent >= p.minTime
	})
}

// changeRounds is fixed, so that every engine ends with the same rows.
const changeRounds = 3

// change times a task that alters the table, differently in each round.
func (p *panel) change(task string, all attempts) {
	p.compete(task, all, func(done runs, _ time.Duration) bool { return len(done) == changeRounds })
}

// once times a task that leaves nothing for a second round to do.
func (p *panel) once(task string, all attempts) {
	p.compete(task, all, func(runs, time.Duration) bool { return true })
}

// compete adds a row of best times, unless the answers differ.
func (p *panel) compete(task string, all attempts, enough func(runs, time.Duration) bool) {
	if p.err != nil {
		return
	}
	row, answers := timedRow{Name: task, Times: map[string]time.Duration{}}, map[string]answer{}
	progress := "  " + task
	for _, name := range slices.Sorted(maps.Keys(all)) {
		best, err := p.best(name, all[name], enough)
		if err == nil && all[name].answer != nil {
			answers[name], err = all[name].answer()
		}
		if err != nil {
			p.err = fmt.Errorf("%s: %s: %w", task, name, err)
			return
		}
		row.Times[name] = best.Elapsed
		progress += fmt.Sprintf("; %s %s ms (CPU %s)", name, milliseconds(best.Elapsed), milliseconds(best.CPU))
	}
	log.Print(progress)
	if p.err = agree(task, answers); p.err == nil {
		p.found.Rows = append(p.found.Rows, row)
	}
}

func (p *panel) best(name string, a attempt, enough func(runs, time.Duration) bool) (timing, error) {
	var done runs
	for start := time.Now(); len(done) == 0 || !enough(done, time.Since(start)); {
		if a.prepare != nil {
			if err := a.prepare(); err != nil {
				return timing{}, err
			}
		}
		before := p.processorTime(name)
		one, err := a.run(len(done))
		if err != nil {
			return timing{}, err
		}
		one.CPU = p.processorTime(name) - before
		done = append(done, one)
	}
	return done.best(), nil
}

// processorTime has been used by an engine, if it is running, and by the commands that have ended. It is only logged.
func (p *panel) processorTime(name string) time.Duration {
	var ended syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &ended) // fails only for a bad argument
	total := time.Duration(ended.Utime.Nano() + ended.Stime.Nano())
	if e, ok := p.running[name]; ok {
		own, _ := cpuTime(e.pid())
		total += own
	}
	return total
}

// agree compares the peers' answers with tablefs's.
func agree(task string, answers map[string]answer) error {
	ours, checked := answers[productName]
	if checked && ours.Rows == 0 {
		return fmt.Errorf("%s: the answer has no row, so agreement proves nothing", task)
	}
	for _, kind := range engineKinds {
		if theirs, ok := answers[kind.name]; ok && !ours.equals(theirs, kind.trimsSpaces) {
			return fmt.Errorf("%s: the answers differ:\n  %s: %s\n  %s: %s", task, kind.name, theirs, productName, ours)
		}
	}
	return nil
}
