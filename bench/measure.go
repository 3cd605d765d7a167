package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"time"
)

// measureSuite goes on past an engine or a study that fails, and notes the failure in its result.
func measureSuite(ctx context.Context, o options, s suite) suiteResult {
	start := time.Now()
	r := suiteResult{Dataset: s.dataset.name, Size: s.size, Form: s.form.name}
	r.fail(r.measure(ctx, o.forSuite(s), s))
	r.Elapsed = time.Since(start)
	log.Printf("%s took %.0f s", s, r.Elapsed.Seconds())
	return r
}

func (r *suiteResult) measure(ctx context.Context, o options, s suite) error {
	inputs, err := s.inputs(ctx, o.folders)
	if err != nil {
		return err
	}
	if s.workloads, err = s.draw(ctx, o); err != nil {
		return err
	}
	if r.InputBytes, err = inputBytes(inputs); err != nil {
		return err
	}
	switch {
	case len(o.engines) == 0, len(o.chosen(s)) == 0 && !o.wants(loadName) && !o.wantsProbes(s):
	case s.size == large:
		return r.measureLarge(ctx, o, s, inputs[0])
	default:
		if r.compare(ctx, o, s, inputs); len(r.Engines) > 0 {
			r.checkAnswers(r.Engines[0], r.Engines[1:])
		}
	}
	for _, st := range s.studies() {
		if !o.wants(st.name) || !o.hasProduct() || ctx.Err() != nil {
			continue
		}
		if found, err := st.measure(ctx, o, s, inputs); err != nil {
			r.fail(fmt.Errorf("%s: %w", st.name, err))
		} else {
			r.Studies = append(r.Studies, found)
		}
	}
	return nil
}

func inputBytes(inputs []input) (total int64, err error) {
	for _, in := range inputs {
		info, err := os.Stat(in.path)
		if err != nil {
			return 0, err
		}
		total += info.Size()
	}
	return total, nil
}

// chosen returns the workloads to time. Formats other than CSV are left out at the large size, which no spreadsheet holds.
func (o options) chosen(s suite) []workload {
	return slices.DeleteFunc(slices.Clone(s.workloads), func(w workload) bool {
		return !o.wants(w.name) || s.size == large && w.output != output{}
	})
}

func (o options) wantsProbes(s suite) bool {
	return o.wants(probesName) && s.dataset.probed && s.size != large
}

// compare runs the engines one after another, so that each has the machine to itself.
func (r *suiteResult) compare(ctx context.Context, o options, s suite, inputs []input) {
	for _, kind := range o.engines {
		if ctx.Err() != nil {
			return
		}
		log.Printf("%s: %s", s, kind.name)
		measured, err := measureEngine(ctx, o, kind, s, inputs)
		switch {
		case errors.Is(err, errOutOfMemory):
			r.Notes = append(r.Notes, fmt.Sprintf("%s was stopped: %v.", kind.name, errOutOfMemory))
		case err != nil:
			r.fail(fmt.Errorf("%s: %w", kind.name, err))
		default:
			r.Engines = append(r.Engines, measured)
		}
	}
}
