package main

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// The names that -only takes besides those of workloads and studies.
const (
	loadName   = "load"
	probesName = "probes"
)

// folders says where the sources are, and where everything made from them goes.
type folders struct{ checkout, cache string }

func (f folders) cached(elements ...string) string {
	return filepath.Join(f.cache, filepath.Join(elements...))
}

type options struct {
	folders
	engines    []engineKind
	suites     []suite
	only       []string
	runs       int
	seed       uint64
	minTime    time.Duration
	timeout    time.Duration
	jsonPath   string
	publish    string // a results file to put in the docs, instead of measuring
	largePeers bool
	given      map[string]bool // the flags on the command line
}

func (o options) wants(name string) bool { return slices.Contains(o.only, name) }

// random starts afresh at each call, so that every engine is asked the same.
func (o options) random() *rand.Rand { return rand.New(rand.NewPCG(o.seed, 0)) }

func (o options) hasProduct() bool {
	return slices.ContainsFunc(o.engines, func(e engineKind) bool { return e.name == productName })
}

// forSuite keeps the default run short: a form that is not queried is only loaded, and the large size is for tablefs alone.
func (o options) forSuite(s suite) options {
	o.engines = slices.DeleteFunc(slices.Clone(o.engines), func(e engineKind) bool {
		return e.name != productName && (s.dataset.duckDBOnly && e.name != "duckdb" || s.size == large && !o.largePeers)
	})
	if !s.form.queried && !o.given["only"] {
		o.only = []string{loadName}
	}
	return o
}

func parseOptions(args []string) (options, error) {
	userCache, err := os.UserCacheDir()
	if err != nil {
		return options{}, err
	}
	var o options
	flags := flag.NewFlagSet("bench/run", flag.ExitOnError)
	flags.StringVar(&o.checkout, "checkout", ".", "the tablefs source `folder`")
	flags.StringVar(&o.cache, "cache", filepath.Join(userCache, "tablefs-bench"), "`folder` for peers, data and stores")
	flags.StringVar(&o.jsonPath, "json", "", "`file` for the results (default results.json in the cache folder)")
	flags.StringVar(&o.publish, "report", "", "measure nothing, and put the results in this `file` into docs/benchmarks.md and its chart")
	flags.BoolVar(&o.largePeers, "large-peers", false, "time the peers at the large size too")
	flags.Uint64Var(&o.seed, "seed", uint64(rand.Uint32()), "chooses the constants of the queries; new for each run")
	flags.IntVar(&o.runs, "runs", 3, "timed runs of each workload, at least")
	flags.DurationVar(&o.minTime, "min-time", 200*time.Millisecond, "repeat a short workload for this long")
	flags.DurationVar(&o.timeout, "timeout", 10*time.Minute, "limit for one engine on one data set")
	chosenEngines := choose(flags, "engines", engineKinds, func(e engineKind) string { return e.name })
	chosenData := choose(flags, "data", datasets, func(d dataset) string { return d.name })
	chosenSizes := choose(flags, "sizes", sizes, func(s size) string { return string(s) })
	chosenForms := choose(flags, "forms", forms, func(f form) string { return f.name })
	only := choose(flags, "only", measurementNames(), func(name string) string { return name })
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	if flags.NArg() > 0 {
		return o, fmt.Errorf("unexpected argument %q; -h lists the flags", flags.Arg(0))
	}
	if o.runs < 1 {
		return o, fmt.Errorf("-runs is %d; it must be at least 1", o.runs)
	}
	o.given = map[string]bool{}
	flags.Visit(func(f *flag.Flag) { o.given[f.Name] = true })
	o.engines, o.only = *chosenEngines, *only
	o.suites = combine(*chosenData, *chosenSizes, *chosenForms)
	o.jsonPath = cmp.Or(o.jsonPath, o.cached("results.json"))
	if o.checkout, err = filepath.Abs(o.checkout); err != nil {
		return o, err
	}
	if o.cache, err = filepath.Abs(o.cache); err != nil {
		return o, err
	}
	return o, os.MkdirAll(o.cache, 0o755)
}

// choose defines a flag that picks rows of a table by name. The default is all of them.
func choose[T any](flags *flag.FlagSet, flagName string, table []T, nameOf func(T) string) *[]T {
	var names []string
	for _, row := range table {
		names = append(names, nameOf(row))
	}
	all := strings.Join(names, ",")
	chosen := table
	flags.Func(flagName, "comma-separated `names` (default "+all+")", func(list string) error {
		wanted := strings.Split(list, ",")
		for _, name := range wanted {
			if !slices.Contains(names, name) {
				return fmt.Errorf("%q is not one of %s", name, all)
			}
		}
		chosen = slices.DeleteFunc(slices.Clone(table), func(row T) bool { return !slices.Contains(wanted, nameOf(row)) })
		return nil
	})
	return &chosen
}

func measurementNames() []string {
	names := []string{loadName}
	for _, d := range datasets {
		for _, w := range d.draw(&sampler{Rand: options{}.random()}) {
			if !slices.Contains(names, w.name) {
				names = append(names, w.name)
			}
		}
		for _, s := range slices.Concat(d.studies, d.usualStudies) {
			names = append(names, s.name)
		}
	}
	return append(names, probesName)
}
