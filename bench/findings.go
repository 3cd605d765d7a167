package main

import (
	"maps"
	"slices"
	"time"
)

// findings are what a study measured. Every row and limit reaches the verdict and the published figures.
type findings struct {
	Name    string     `json:"name"` // the study's; set by measure
	Rows    []timedRow `json:"rows,omitempty"`
	Limits  []limit    `json:"limits,omitempty"`
	Figures [][]string `json:"figures,omitempty"` // a table that has no target, header first
}

// A timedRow is one task, with the best time of each engine that can do it.
type timedRow struct {
	Name  string                   `json:"name"`
	Times map[string]time.Duration `json:"times_ns"` // by the names in engineKinds
}

// speedup is the best peer's time over tablefs's, if both have one.
func (r timedRow) speedup() (float64, bool) {
	peers := maps.Clone(r.Times)
	maps.DeleteFunc(peers, func(name string, elapsed time.Duration) bool { return name == productName || elapsed == 0 })
	if len(peers) == 0 || r.Times[productName] == 0 {
		return 0, false
	}
	return slices.Min(slices.Collect(maps.Values(peers))).Seconds() / r.Times[productName].Seconds(), true
}

// A limit is a figure of tablefs's that must not exceed a bound.
type limit struct {
	Name  string  `json:"name"` // with its unit, as in "idle RSS, MB"
	Value float64 `json:"value"`
	Most  float64 `json:"most"`
}

func (l limit) met() bool { return l.Value <= l.Most }
