package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"
)

// A report is everything that was measured, in the shape of the JSON file.
type report struct {
	Started time.Time     `json:"started"`
	Commit  string        `json:"commit"`
	CPU     string        `json:"cpu"`
	Cores   int           `json:"cores"`
	Seed    uint64        `json:"seed"`
	Suites  []suiteResult `json:"suites"`
}

type suiteResult struct {
	Name       string         `json:"name"`
	InputBytes int64          `json:"input_bytes"`
	Engines    []engineResult `json:"engines"`
	Notes      []string       `json:"notes,omitempty"`
	Studies    [][][]string   `json:"studies,omitempty"` // tables, as they are printed

	totalled bool // the queries' times are also added up
}

type engineResult struct {
	Name            string           `json:"name"`
	TrimsSpaces     bool             `json:"trims_spaces,omitempty"`
	Workloads       []workloadResult `json:"workloads"` // the same ones, in the same order, for every engine
	DiskBytes       int64            `json:"disk_bytes"`
	PeakMemoryBytes int64            `json:"peak_memory_bytes"`
	Probes          *probes          `json:"probes,omitempty"`
}

type workloadResult struct {
	Name   string  `json:"name"`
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
		Started: time.Now().UTC(),
		Commit:  cmp.Or(strings.TrimSpace(string(commit)), "unknown"),
		CPU:     cmp.Or(processor, runtime.GOARCH),
		Cores:   runtime.NumCPU(),
		Seed:    o.seed,
	}
}

func (r report) save(path string) error {
	text, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	log.Printf("writing %s", path)
	return os.WriteFile(path, append(text, '\n'), 0o644)
}

// checkAnswers compares every engine's answers with the first engine's.
func (s suiteResult) checkAnswers() error {
	if len(s.Engines) == 0 {
		return nil
	}
	var problems []error
	reference := s.Engines[0]
	for i, w := range reference.Workloads {
		if w.Answer == nil {
			continue
		}
		if w.Answer.Rows == 0 {
			problems = append(problems, fmt.Errorf("%s: %s matches no row in %s, so agreement proves nothing",
				s.Name, w.Name, reference.Name))
		}
		for _, e := range s.Engines[1:] {
			if got := e.Workloads[i].Answer; !got.equals(*w.Answer, reference.TrimsSpaces || e.TrimsSpaces) {
				problems = append(problems, fmt.Errorf("%s: answers to %s differ:\n  %s: %s\n  %s: %s",
					s.Name, w.Name, reference.Name, w.Answer, e.Name, got))
			}
		}
	}
	return errors.Join(problems...)
}

// speedup is the best peer's time over tablefs's, if both ran the workload at that index.
func (s suiteResult) speedup(workload int) (float64, bool) {
	var product, peers runs
	for _, e := range s.Engines {
		if e.Name == productName {
			product = e.Workloads[workload].Runs
		} else {
			peers = append(peers, e.Workloads[workload].Runs...)
		}
	}
	if len(product) == 0 || len(peers) == 0 {
		return 0, false
	}
	return peers.best().Elapsed.Seconds() / product.best().Elapsed.Seconds(), true
}
