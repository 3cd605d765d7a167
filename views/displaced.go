package views

import "strings"

// Displaceable is a Dir of a table, which a statement can drop or rename while a transport keeps the Dir.
type Displaceable interface {
	// Displaced reports, cheaply, whether its path from the root no longer leads to it.
	Displaced(path string) bool
}

func topOf(path string) string {
	top, _, _ := strings.Cut(path, "/")
	return top
}

func (d *tableDir) Displaced(path string) bool    { return !d.table.IsNamed(topOf(path)) }
func (d *incomingDir) Displaced(path string) bool { return !d.table.IsNamed(topOf(path)) }
func (d *rejectedDir) Displaced(path string) bool { return !d.table.IsNamed(topOf(path)) }
func (d *queryDir) Displaced(path string) bool {
	return d.table != nil && !d.table.IsNamed(topOf(path))
}
