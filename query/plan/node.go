package plan

import (
	"slices"
	"strings"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/query/exec"
	"example.com/tablefs/sqlfilter"
)

// Node is one step of a query. What walks a plan goes by these methods, and leaves a node that it does not know as it is.
type Node interface {
	// Columns are those that the node gives to the one above.
	Columns() []Column
	Inputs() []Node
	// Exprs are all that the node reads of its inputs, besides the columns that it passes on. None is nil.
	Exprs() []sqlfilter.Expr
	// With returns a copy over other inputs.
	With(inputs []Node) Node
	// String is the node's line in explain.txt, or empty.
	String() string
}

// Operator is a Node that can run by itself. All are but Scan, Aggregate and Join, which package query runs.
type Operator interface {
	Node
	Stream(env *exec.Env, inputs []exec.Stream) exec.Stream
}

// Narrower is a Node that does less work for fewer columns.
type Narrower interface {
	// Narrow returns a copy that may lack the columns which are not needed.
	Narrow(needed Needs) Node
}

// MapInputs returns a copy of a node over what visit makes of its inputs.
func MapInputs(node Node, visit func(Node) Node) Node {
	inputs := slices.Clone(node.Inputs())
	for i, input := range inputs {
		inputs[i] = visit(input)
	}
	return node.With(inputs)
}

// Scans lists the scans under a node.
func Scans(node Node) (scans []*Scan) {
	if scan, ok := node.(*Scan); ok {
		return []*Scan{scan}
	}
	for _, input := range node.Inputs() {
		scans = append(scans, Scans(input)...)
	}
	return scans
}

// Needs is the slots that the nodes above some point read.
type Needs map[int]bool

// Add notes the columns of some expressions.
func (n Needs) Add(exprs ...sqlfilter.Expr) {
	for _, slot := range sqlfilter.Columns(exprs...) {
		n[slot] = true
	}
}

// Among returns those of some columns that are needed.
func (n Needs) Among(columns []Column) []Column {
	return slices.DeleteFunc(slices.Clone(columns), func(column Column) bool { return !n[column.Index] })
}

// Descend narrows a node, notes what that reads, and returns it over the inputs that visit
// returns. Those must give every column that is needed by then, and may lack the rest.
func (n Needs) Descend(node Node, visit func(Node) Node) Node {
	if narrower, ok := node.(Narrower); ok {
		node = narrower.Narrow(n)
	}
	n.Add(node.Exprs()...)
	return MapInputs(node, visit)
}

func clause(lead, text string) string {
	if text == "" {
		return ""
	}
	return lead + text
}

// Spell writes some expressions out.
func Spell(exprs []sqlfilter.Expr, separator string) string {
	spelled := make([]string, len(exprs))
	for i, expr := range exprs {
		if spelled[i] = expr.String(); separator == " AND " && len(exprs) > 1 && len(sqlfilter.Disjuncts(expr)) > 1 {
			spelled[i] = "(" + spelled[i] + ")"
		}
	}
	return strings.Join(spelled, separator)
}

// Describe has a line for a node and each below it, indented from indent on.
func Describe(node Node, indent string) (lines []string) {
	if line := node.String(); line != "" {
		lines, indent = []string{indent + fault.OneLine(line)}, indent+"  "
	}
	for _, input := range node.Inputs() {
		lines = append(lines, Describe(input, indent)...)
	}
	return lines
}
