package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"
)

// A report is everything that was measured, in the shape of the JSON file.
type report struct {
	Started     time.Time     `json:"started"`
	Commit      string        `json:"commit"`
	CPU         string        `json:"cpu"`
	Cores       int           `json:"cores"`
	Seed        uint64        `json:"seed"`
	MemoryBytes int64         `json:"memory_bytes"`
	Suites      []suiteResult `json:"suites"`
}

type suiteResult struct {
	Dataset    string         `json:"dataset"`
	Size       size           `json:"size"`
	Form       string         `json:"form"`
	InputBytes int64          `json:"input_bytes"`
	Elapsed    time.Duration  `json:"elapsed_ns"`
	Engines    []engineResult `json:"engines"`
	Studies    []findings     `json:"studies,omitempty"`
	Notes      []string       `json:"notes,omitempty"`
	Checked    bool           `json:"answers_checked"`
	Failures   []string       `json:"failures,omitempty"` // errors, and answers that were wrong
}

func (s suiteResult) name() string { return fmt.Sprintf("%s, %s, %s", s.Dataset, s.Size, s.Form) }

// product is empty if tablefs did not run.
func (s suiteResult) product() engineResult {
	if i := slices.IndexFunc(s.Engines, func(e engineResult) bool { return e.Name == productName }); i >= 0 {
		return s.Engines[i]
	}
	return engineResult{}
}

// timed gives each engine's best run of the workload at that index.
func (s suiteResult) timed(workload int) timedRow {
	row := timedRow{s.Engines[0].Workloads[workload].Name, map[string]time.Duration{}}
	for _, e := range s.Engines {
		row.Times[e.Name] = e.Workloads[workload].Runs.best().Elapsed
	}
	return row
}

// total adds up each engine's queries.
func (s suiteResult) total() timedRow {
	row := timedRow{"all the queries", map[string]time.Duration{}}
	for _, e := range s.Engines {
		for _, w := range e.Workloads {
			if w.Name != loadName {
				row.Times[e.Name] += w.Runs.best().Elapsed
			}
		}
	}
	return row
}

type engineResult struct {
	Name             string           `json:"name"`
	TrimsSpaces      bool             `json:"trims_spaces,omitempty"`
	Workloads        []workloadResult `json:"workloads"` // the same ones, in the same order, for every engine
	DiskBytes        int64            `json:"disk_bytes"`
	PeakMemoryBytes  int64            `json:"peak_memory_bytes"`
	MemoryLimitBytes int64            `json:"memory_limit_bytes,omitempty"`
	Probes           *probes          `json:"probes,omitempty"`
}

type workloadResult struct {
	Name   string  `json:"name"`
	Core   bool    `json:"core,omitempty"`
	SQL    string  `json:"sql,omitempty"`
	Index  timing  `json:"index,omitzero"` // building the one that the workload uses
	Answer *answer `json:"answer,omitempty"`
	Runs   runs    `json:"runs"`
}

type runs []timing

// best is zero for an engine that cannot run the workload.
func (r runs) best() timing {
	if len(r) == 0 {
		return timing{}
	}
	return slices.MinFunc(r, func(a, b timing) int { return cmp.Compare(a.Elapsed, b.Elapsed) })
}

// newReport describes the source and the machine. Neither is worth failing over:
// an archive has no commit, and not every processor gives its name.
func newReport(ctx context.Context, o options) report {
	commit, _ := exec.CommandContext(ctx, "git", "-C", o.checkout, "describe", "--always", "--dirty").Output()
	processor, _ := lineAfter("/proc/cpuinfo", "model name")
	return report{
		Started:     time.Now().UTC(),
		Commit:      cmp.Or(strings.TrimSpace(string(commit)), "unknown"),
		CPU:         cmp.Or(processor, runtime.GOARCH),
		Cores:       runtime.NumCPU(),
		Seed:        o.seed,
		MemoryBytes: machineMemory(),
	}
}

func (r report) save(path string) error {
	text, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return saveWhole(path, func(partial string) error { return os.WriteFile(partial, append(text, '\n'), 0o644) })
}

func readReport(path string) (r report, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return r, err
	}
	if err := json.Unmarshal(text, &r); err != nil {
		return r, fmt.Errorf("%s is not a results file: %w", path, err)
	}
	return r, nil
}

// failures lists those of every suite.
func (r report) failures() error {
	var all []error
	for _, s := range r.Suites {
		for _, failure := range s.Failures {
			all = append(all, fmt.Errorf("%s: %s", s.name(), failure))
		}
	}
	return errors.Join(all...)
}

// checkAnswers compares every other engine's answers with the reference's.
func (s *suiteResult) checkAnswers(reference engineResult, others []engineResult) {
	for _, w := range reference.Workloads {
		if w.Answer != nil && w.Answer.Rows == 0 {
			s.fail(fmt.Errorf("%s matches no row in %s, so agreement proves nothing", w.Name, reference.Name))
		}
		for _, e := range others {
			i := slices.IndexFunc(e.Workloads, func(theirs workloadResult) bool { return theirs.Name == w.Name })
			if w.Answer == nil || i < 0 {
				continue
			}
			s.Checked = true
			if got := e.Workloads[i].Answer; !got.equals(*w.Answer, reference.TrimsSpaces || e.TrimsSpaces) {
				s.fail(fmt.Errorf("answers to %s differ:\n  %s\n  %s: %s\n  %s: %s", w.Name, w.SQL, reference.Name, w.Answer, e.Name, got))
			}
		}
	}
}

func (s *suiteResult) fail(err error) {
	if err != nil {
		s.Failures = append(s.Failures, err.Error())
	}
}
