package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"
)

// A trial is one engine's turn at one suite.
type trial struct {
	options
	suite   suite
	engine  engine
	scratch string
	result  engineResult
}

func measureEngine(ctx context.Context, o options, kind engineKind, s suite, inputs []input) (engineResult, error) {
	return runTrial(ctx, o, kind, s, func(t *trial) error { return t.run(inputs) })
}

// runTrial starts an engine on an empty store, which is gone when it returns.
func runTrial(ctx context.Context, o options, kind engineKind, s suite, work func(*trial) error) (_ engineResult, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, o.timeout, errors.New("the -timeout ran out"))
	defer cancel()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	t := trial{options: o, suite: s, result: engineResult{Name: kind.name, TrimsSpaces: kind.trimsSpaces}}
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
	if err := errors.Join(work(&t), t.engine.close()); err != nil {
		return t.result, err
	}
	t.result.DiskBytes, err = fileBytes(t.store())
	return t.result, err
}

func (t *trial) store() string { return filepath.Join(t.scratch, "store") }

func (t *trial) run(inputs []input) (err error) {
	workloads := t.chosen(t.suite)
	if err := t.measureLoad(inputs); err != nil {
		return fmt.Errorf("%s: %w", loadName, err)
	}
	if t.wants(loadName) && len(workloads) == 0 {
		if t.result.Workloads[0].Answer, err = t.warmUp(t.suite.dataset.check); err != nil {
			return fmt.Errorf("checking the %s: %w", loadName, err)
		}
	}
	for _, w := range workloads {
		if err := t.measureQuery(w); err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
	}
	if product, ok := t.engine.(*tablefs); ok {
		if t.result.MemoryLimitBytes, err = product.memoryLimit(); err != nil {
			return err
		}
		if t.wantsProbes(t.suite) {
			if t.result.Probes, err = product.probe(t.options, t.suite); err != nil {
				return fmt.Errorf("%s: %w", probesName, err)
			}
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
	t.result.Workloads = append(t.result.Workloads, workloadResult{Name: loadName, Core: true, Runs: loads})
	return err
}

func (t *trial) load(inputs []input) (total timing, err error) {
	if err := t.engine.clear(inputs); err != nil {
		return total, err
	}
	// Earlier suites may have pushed the files out of the system's cache.
	for _, in := range inputs {
		if _, err := readResult(in.path, io.Discard); err != nil {
			return total, err
		}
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
	result := workloadResult{Name: w.name, Core: w.core(), SQL: w.sql}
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

// warmUp runs a query once, untimed, and returns its answer if that is CSV and there is another to compare with.
func (t *trial) warmUp(w workload) (*answer, error) {
	if len(t.engines) == 1 && t.suite.size != large || w.output != (output{}) {
		_, err := t.engine.query(w, os.DevNull)
		return nil, err
	}
	return t.answer(w)
}

func (t *trial) answer(w workload) (*answer, error) {
	c := comparison{numbers: w.numbers}
	if t.suite.size == large {
		c.key = t.suite.dataset.tables[0].firstColumn
	}
	if product, ok := t.engine.(*tablefs); ok {
		// Through a pipe, since a large export would take gigabytes of disk.
		text, out := io.Pipe()
		read := make(chan struct{})
		go func() {
			defer close(read)
			_, err := product.read(w, out)
			out.CloseWithError(err)
		}()
		a, err := c.digest(text)
		text.CloseWithError(err)
		<-read
		return &a, err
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
	a, err := c.digestFile(file.Name())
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

// enoughTime of running makes a figure steady enough, unless -runs says otherwise.
const enoughTime = 3 * time.Second

// repeat does the work -runs times, and goes on for -min-time: a few runs of a millisecond are mostly noise.
func (o options) repeat(work func() (timing, error)) (runs, error) {
	var all runs
	var spent time.Duration
	for start := time.Now(); len(all) < o.runs || time.Since(start) < o.minTime; {
		one, err := work()
		if err != nil {
			return nil, err
		}
		all = append(all, one)
		if spent += one.Elapsed; spent > enoughTime && !o.given["runs"] {
			break
		}
	}
	return all, nil
}

// memoryLimit is the daemon's --memory.
func (t *tablefs) memoryLimit() (int64, error) {
	value, err := lineAfter(t.mount.path("_metrics.txt"), "tablefs_memory_limit_bytes")
	if err != nil {
		return 0, err
	}
	bytes, err := strconv.ParseFloat(value, 64)
	return int64(bytes), err
}
