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

// measureSuite runs the engines one after another, so that each has the machine to itself.
func measureSuite(ctx context.Context, o options, s suite) (suiteResult, error) {
	o = o.forForm(s.form)
	result := suiteResult{Name: s.String()}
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
	for _, kind := range o.engines {
		log.Printf("%s: %s", s, kind.name)
		measured, err := measureEngine(ctx, o, kind, s.dataset, inputs)
		if err != nil {
			return result, fmt.Errorf("%s: %w", kind.name, err)
		}
		result.Engines = append(result.Engines, measured)
	}
	return result, nil
}

// A trial is one engine's turn at one suite.
type trial struct {
	options
	engine  engine
	scratch string
	result  engineResult
}

func measureEngine(ctx context.Context, o options, kind engineKind, d dataset, inputs []input) (_ engineResult, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, o.timeout, errors.New("the -timeout ran out"))
	defer cancel()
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
	if err := errors.Join(t.run(d, inputs), t.engine.close()); err != nil {
		return t.result, err
	}
	t.result.DiskBytes, err = fileBytes(t.store())
	return t.result, err
}

func (t *trial) store() string { return filepath.Join(t.scratch, "store") }

func (t *trial) run(d dataset, inputs []input) (err error) {
	if err := t.measureLoad(inputs); err != nil {
		return fmt.Errorf("%s: %w", loadName, err)
	}
	if slices.Equal(t.only, []string{loadName}) {
		if t.result.Workloads[0].Answer, err = t.warmUp(d.check); err != nil {
			return fmt.Errorf("checking the %s: %w", loadName, err)
		}
	}
	for _, w := range d.workloads {
		if !t.wants(w.name) {
			continue
		}
		if err := t.measureQuery(w); err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
	}
	if product, ok := t.engine.(*tablefs); ok && t.wants(probesName) {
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
	result := workloadResult{Name: w.name}
	if result.Answer, err = t.warmUp(w); err != nil {
		return err
	}
	result.Runs, err = t.repeat(func() (timing, error) {
		return t.withCPU(func() (timing, error) { return t.engine.query(w, os.DevNull) })
	})
	t.result.Workloads = append(t.result.Workloads, result)
	return err
}

// warmUp runs a query once, untimed, and returns its answer if there is another engine to compare with.
func (t *trial) warmUp(w workload) (*answer, error) {
	if len(t.engines) == 1 {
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
	a, err := digestFile(file.Name())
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

// repeat does the work -runs times, and goes on for -min-time: a few runs of a millisecond are mostly noise.
func (o options) repeat(work func() (timing, error)) (runs, error) {
	var all runs
	for start := time.Now(); len(all) < o.runs || time.Since(start) < o.minTime; {
		one, err := work()
		if err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, nil
}
