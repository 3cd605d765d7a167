package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

func measureSuite(ctx context.Context, o options, s suite) (suiteResult, error) {
	o = o.forForm(s.form)
	result := suiteResult{Name: s.String(), totalled: s.dataset.duckDBOnly}
	inputs, err := s.inputs(ctx, o.folders)
	if err != nil {
		return result, err
	}
	for _, in := range inputs {
		size, err := fileBytes(in.path)
		if err != nil {
			return result, err
		}
		result.InputBytes += size
	}
	workloads := slices.Clone(s.dataset.draw(o.random(), s.size))
	if s.dataset.fetch != nil {
		if workloads, err = s.dataset.fetch(ctx, o.folders); err != nil {
			return result, err
		}
	}
	workloads = slices.DeleteFunc(workloads, func(w workload) bool { return !o.wants(w.name) })
	if len(workloads) > 0 || o.wants(loadName) || o.wantsProbes(s.dataset) {
		if err := result.compare(ctx, o, s, workloads, inputs); err != nil {
			return result, err
		}
	}
	for _, st := range s.dataset.studies {
		if !o.wants(st.name) || !o.hasProduct() {
			continue
		}
		figures, err := st.measure(ctx, o, s, inputs)
		if err != nil {
			return result, fmt.Errorf("%s: %w", st.name, err)
		}
		result.Studies = append(result.Studies, figures)
	}
	return result, nil
}

func (o options) wantsProbes(d dataset) bool { return o.wants(probesName) && d.lookup.query != "" }

// compare runs the engines one after another, so that each has the machine to itself.
func (r *suiteResult) compare(ctx context.Context, o options, s suite, workloads []workload, inputs []input) error {
	for _, kind := range o.engines {
		if s.dataset.duckDBOnly && kind.name != "duckdb" && kind.name != productName {
			continue
		}
		log.Printf("%s: %s", s, kind.name)
		measured, err := measureEngine(ctx, o, kind, s.dataset, workloads, inputs)
		switch {
		case errors.Is(err, errOutOfMemory):
			r.Notes = append(r.Notes, fmt.Sprintf("%s was stopped: %v.", kind.name, errOutOfMemory))
		case err != nil:
			return fmt.Errorf("%s: %w", kind.name, err)
		default:
			r.Engines = append(r.Engines, measured)
		}
	}
	return nil
}

// A trial is one engine's turn at one suite.
type trial struct {
	options
	engine  engine
	scratch string
	result  engineResult
}

func measureEngine(ctx context.Context, o options, kind engineKind, d dataset, workloads []workload, inputs []input) (_ engineResult, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, o.timeout, errors.New("the -timeout ran out"))
	defer cancel()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	t := trial{options: o, result: engineResult{Name: kind.name, TrimsSpaces: kind.trimsSpaces}}
	// Not the system's temporary folder, which may be in memory, where a sync is free.
	if t.scratch, err = os.MkdirTemp(o.cache, "run-"); err != nil {
		return t.result, err
	}
	defer func() { err = errors.Join(context.Cause(ctx), err, os.RemoveAll(t.scratch)) }()
	if err := os.Mkdir(t.store(), 0o700); err != nil {
		return t.result, err
	}
	if t.engine, err = kind.start(ctx, o.folders, t.store()); err != nil {
		return t.result, err
	}
	if kind.name != productName {
		go guardMemory(ctx, t.engine.pid(), stop)
	}
	if err := errors.Join(t.run(d, workloads, inputs), t.engine.close()); err != nil {
		return t.result, err
	}
	t.result.DiskBytes, err = fileBytes(t.store())
	return t.result, err
}

func (t *trial) store() string { return filepath.Join(t.scratch, "store") }

func (t *trial) run(d dataset, workloads []workload, inputs []input) (err error) {
	if err := t.measureLoad(inputs); err != nil {
		return fmt.Errorf("%s: %w", loadName, err)
	}
	if t.wants(loadName) && len(workloads) == 0 {
		if t.result.Workloads[0].Answer, err = t.warmUp(d.check); err != nil {
			return fmt.Errorf("checking the %s: %w", loadName, err)
		}
	}
	for _, w := range workloads {
		if err := t.measureQuery(w); err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
	}
	if product, ok := t.engine.(*tablefs); ok && t.wantsProbes(d) {
		if t.result.Probes, err = product.probe(t.options, d); err != nil {
			return fmt.Errorf("%s: %w", probesName, err)
		}
	}
	t.result.PeakMemoryBytes, err = t.engine.peakMemory()
	return err
}

func (t *trial) measureLoad(inputs []input) error {
	if !t.wants(loadName) {
		_, err := t.load(inputs)
		return err
	}
	loads, err := t.repeat(func() (timing, error) { return t.load(inputs) })
	t.result.Workloads = append(t.result.Workloads, workloadResult{Name: loadName, Runs: loads})
	return err
}

func (t *trial) load(inputs []input) (total timing, err error) {
	if err := t.engine.clear(inputs); err != nil {
		return total, err
	}
	// Otherwise this load's sync would pay for the writes of the one before.
	syscall.Sync()
	for _, in := range inputs {
		one, err := t.withCPU(func() (timing, error) { return t.engine.load(in) })
		if err != nil {
			return total, err
		}
		total.Elapsed += one.Elapsed
		total.CPU += one.CPU
	}
	return total, nil
}

func (t *trial) measureQuery(w workload) (err error) {
	result := workloadResult{Name: w.name, SQL: w.sql}
	if product, ok := t.engine.(*tablefs); ok && w.index != "" {
		if result.Index, err = product.statement(w.index); err != nil {
			return err
		}
	}
	if product, ok := t.engine.(*tablefs); ok && w.view {
		if _, err = product.statement("CREATE VIEW " + w.name + " AS " + w.sql); err != nil {
			return err
		}
	}
	if result.Answer, err = t.warmUp(w); errors.Is(err, errors.ErrUnsupported) {
		t.result.Workloads = append(t.result.Workloads, result)
		return nil
	} else if err != nil {
		return err
	}
	result.Runs, err = t.repeat(func() (timing, error) {
		return t.withCPU(func() (timing, error) { return t.engine.query(w, os.DevNull) })
	})
	t.result.Workloads = append(t.result.Workloads, result)
	return err
}

// warmUp runs a query once, untimed, and returns its answer if that is CSV and there is another engine to compare with.
func (t *trial) warmUp(w workload) (*answer, error) {
	if len(t.engines) == 1 || w.output != (output{}) {
		_, err := t.engine.query(w, os.DevNull)
		return nil, err
	}
	file, err := os.Create(filepath.Join(t.scratch, "answer.csv"))
	if err != nil {
		return nil, err
	}
	if err := file.Close(); err != nil {
		return nil, err
	}
	if _, err := t.engine.query(w, file.Name()); err != nil {
		return nil, err
	}
	a, err := digestFile(file.Name(), w.inexact)
	return &a, errors.Join(err, os.Remove(file.Name()))
}

func (t *trial) withCPU(work func() (timing, error)) (timing, error) {
	before, err := cpuTime(t.engine.pid())
	if err != nil {
		return timing{}, err
	}
	result, err := work()
	if err != nil {
		return result, err
	}
	after, err := cpuTime(t.engine.pid())
	result.CPU = after - before
	return result, err
}

// longRun is the time beyond which one run is steady enough, unless -runs says otherwise.
const longRun = 5 * time.Second

// repeat does the work -runs times, and goes on for -min-time: a few runs of a millisecond are mostly noise.
func (o options) repeat(work func() (timing, error)) (runs, error) {
	var all runs
	for start := time.Now(); len(all) < o.runs || time.Since(start) < o.minTime; {
		one, err := work()
		if err != nil {
			return nil, err
		}
		all = append(all, one)
		if one.Elapsed > longRun && !o.given["runs"] {
			break
		}
	}
	return all, nil
}
