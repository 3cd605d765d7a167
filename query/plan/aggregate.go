package plan

import (
	"slices"
	"strings"

	"example.com/tablefs/sqlfilter"
)

// Aggregate gives a row for each group, or exactly one if there are no keys. With no calls it is DISTINCT.
type Aggregate struct {
	Input Node
	Keys  []Assignment
	Calls []Call
}

// Call is an aggregate function, by its name in lower case.
type Call struct {
	Column   Column
	Function string
	Argument sqlfilter.Expr // nil for count(*)
	Distinct bool
}

func (n *Aggregate) Columns() []Column {
	columns := Assigned(n.Keys)
	for _, call := range n.Calls {
		columns = append(columns, call.Column)
	}
	return columns
}

func (n *Aggregate) String() string {
	var calls []string
	for _, call := range n.Calls {
		argument := "*"
		if call.Argument != nil {
			argument = call.Argument.String()
		}
		if call.Distinct {
			argument = "DISTINCT " + argument
		}
		calls = append(calls, call.Function+"("+argument+")")
	}
	return "aggregate" + clause(" ", strings.Join(calls, ", ")) + clause(" by ", Spell(AssignedExprs(n.Keys), ", "))
}

func (n *Aggregate) Inputs() []Node          { return []Node{n.Input} }
func (n *Aggregate) With(inputs []Node) Node { return &Aggregate{inputs[0], n.Keys, n.Calls} }

func (n *Aggregate) Exprs() []sqlfilter.Expr {
	exprs := AssignedExprs(n.Keys)
	for _, call := range n.Calls {
		if call.Argument != nil {
			exprs = append(exprs, call.Argument)
		}
	}
	return exprs
}

func (n *Aggregate) Narrow(needed Needs) Node {
	calls := slices.DeleteFunc(slices.Clone(n.Calls), func(call Call) bool { return !needed[call.Column.Index] })
	if len(n.Keys)+len(calls) == 0 {
		calls = n.Calls[:min(len(n.Calls), 1)]
	}
	return &Aggregate{n.Input, n.Keys, calls}
}
