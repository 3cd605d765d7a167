package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

const (
	targetSpeedup = 2
	tpchAllowance = 1.5 // times DuckDB's time
)

// An entry is a timed row, with where it was measured.
type entry struct {
	timedRow
	dataset string
	study   string // empty for a load or a query
	size    size
	core    bool
}

func (e entry) label() string {
	place := strings.TrimSpace(e.dataset + " " + e.study)
	if e.size != usual {
		place += ", " + string(e.size)
	}
	return place + ": " + e.Name
}

// entries lists every timed row. TPC-H's queries count only as their total.
func (r report) entries() (all []entry) {
	for _, s := range r.Suites {
		extra := slices.ContainsFunc(datasets, func(d dataset) bool { return d.name == s.Dataset && d.extra })
		for i, w := range s.product().Workloads {
			e := entry{timedRow: s.timed(i), dataset: s.Dataset, size: s.Size, core: w.Core && !extra}
			if s.Form != forms[0].name {
				e.Name, e.core = e.Name+" "+s.Form, false
			}
			if s.Dataset != tpch.name || w.Name == loadName {
				all = append(all, e)
			}
		}
		for _, found := range s.Studies {
			for _, row := range found.Rows {
				all = append(all, entry{timedRow: row, dataset: s.Dataset, study: found.Name, size: s.Size})
			}
		}
	}
	return all
}

// core lists a data set's load and main queries at the usual size, if a peer ran them too.
func (r report) core(dataset string) []entry {
	return slices.DeleteFunc(r.entries(), func(e entry) bool {
		_, compared := e.speedup()
		return !compared || !e.core || e.size != usual || e.dataset != dataset
	})
}

// suite is empty if that one was not run.
func (r report) suite(dataset string, size size) suiteResult {
	for _, s := range r.Suites {
		if s.Dataset == dataset && s.Size == size && s.Form == forms[0].name {
			return s
		}
	}
	return suiteResult{}
}

// at returns the same row at another size, with no times if it was not measured.
func (r report) at(e entry, size size) timedRow {
	for _, other := range r.entries() {
		if other.size == size && other.dataset == e.dataset && other.study == e.study && other.Name == e.Name {
			return other.timedRow
		}
	}
	return timedRow{}
}

// growth is tablefs's time at the large size over its time at the usual.
func (r report) growth(e entry) (float64, bool) {
	before, after := r.at(e, usual).Times[productName], r.at(e, large).Times[productName]
	return after.Seconds() / before.Seconds(), before > 0 && after > 0
}

func (r report) dataGrowth(dataset string) float64 {
	return float64(r.suite(dataset, large).InputBytes) / float64(r.suite(dataset, usual).InputBytes)
}

func meanSpeedup(entries []entry) (float64, bool) {
	var logarithms float64
	for _, e := range entries {
		speedup, _ := e.speedup()
		logarithms += math.Log(speedup)
	}
	return math.Exp(logarithms / float64(len(entries))), len(entries) > 0
}

// limits lists the daemon's peak memory in every suite, and what the studies hold to a bound.
func (r report) limits() (memory, others []limit) {
	for _, s := range r.Suites {
		if p := s.product(); p.MemoryLimitBytes > 0 {
			memory = append(memory, limit{s.name() + ": peak RSS, MB", float64(p.PeakMemoryBytes) / 1e6, float64(p.MemoryLimitBytes) / 1e6})
		}
		for _, found := range s.Studies {
			for _, l := range found.Limits {
				l.Name = fmt.Sprintf("%s, %s: %s", s.Dataset, s.Size, l.Name)
				others = append(others, l)
			}
		}
	}
	return memory, others
}

// A target is one promise, and how the figures that it covers came out.
type target struct {
	name    string
	summary string
	judged  int
	short   []string // the figures that miss it
}

type verdict []target

func (t *target) judge(met bool, figure string) {
	if t.judged++; !met {
		t.short = append(t.short, figure)
	}
}

func (r report) verdict() verdict {
	v := verdict{speedupTarget("lineitem: the load and each query at least 2x the best peer", r.core(lineitem.name), targetSpeedup)}
	for _, d := range datasets {
		if !d.extra && d.name != lineitem.name {
			v = append(v, r.meanTarget(d.name))
		}
	}
	others := slices.DeleteFunc(r.entries(), func(e entry) bool { return e.core && e.size == usual && e.dataset == lineitem.name })
	memory, bounded := r.limits()
	return append(v,
		speedupTarget("every other row at least 1x", others, 1),
		r.tpchTarget(),
		r.growthTarget(),
		limitTarget("peak RSS within the default `--memory`", memory),
		limitTarget("the studies' limits: idle, and memory under strain", bounded))
}

func speedupTarget(name string, entries []entry, least float64) target {
	t, lowest := target{name: name}, math.Inf(1)
	for _, e := range entries {
		if speedup, ok := e.speedup(); ok {
			t.judge(speedup >= least, e.label()+", "+times(speedup, true))
			lowest = min(lowest, speedup)
		}
	}
	t.summary = "lowest " + times(lowest, true)
	return t
}

func (r report) meanTarget(dataset string) target {
	mean, ok := meanSpeedup(r.core(dataset))
	t := target{name: dataset + ": geometric mean at least 2x", summary: times(mean, ok)}
	if ok {
		t.judge(mean >= targetSpeedup, dataset+": geometric mean, "+t.summary)
	}
	return t
}

func (r report) tpchTarget() target {
	t := target{name: "TPC-H: the queries together in at most 1.5 times DuckDB's time"}
	if speedup, ok := r.suite(tpch.name, usual).total().speedup(); ok {
		t.summary = rounded(1/speedup) + " times"
		t.judge(1/speedup <= tpchAllowance, "TPC-H, "+t.summary)
	}
	return t
}

func (r report) growthTarget() target {
	t, highest := target{name: "time grows no faster than the data, at ten times the size"}, 0.0
	for _, e := range r.entries() {
		if growth, ok := r.growth(e); ok && e.size == large {
			data := r.dataGrowth(e.dataset)
			t.judge(growth <= data, fmt.Sprintf("%s, %s times as long for %s times the bytes", e.label(), rounded(growth), rounded(data)))
			highest = max(highest, growth)
		}
	}
	t.summary = "at most " + rounded(highest) + " times"
	return t
}

func limitTarget(name string, limits []limit) target {
	t, highest := target{name: name}, 0.0
	for _, l := range limits {
		t.judge(l.met(), fmt.Sprintf("%s, %s against %s", l.Name, rounded(l.Value), rounded(l.Most)))
		if l.Most > 0 {
			highest = max(highest, l.Value/l.Most)
		}
	}
	t.summary = fmt.Sprintf("at most %.0f%% of the limit", highest*100)
	return t
}

func (v verdict) text() string {
	rows := [][]string{{"target", "result", "met by"}}
	var short []string
	for _, t := range v {
		if t.judged == 0 {
			rows = append(rows, []string{t.name, "not measured"})
			continue
		}
		rows = append(rows, []string{t.name, t.summary, fmt.Sprintf("%d of %d", t.judged-len(t.short), t.judged)})
		short = append(short, t.short...)
	}
	if len(short) == 0 {
		return markdown(rows)
	}
	return markdown(rows) + "\nThese fall short:\n\n- " + strings.Join(short, "\n- ") + "\n"
}
