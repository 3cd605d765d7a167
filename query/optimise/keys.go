package optimise

import (
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/sqlfilter"
)

// computeTextKeys moves the keys that make text out of joins and into their inputs. A join
// counts the memory of its inputs' columns, and such a key may be far longer than those.
func computeTextKeys(node plan.Node, slots *plan.Slots) plan.Node {
	inputs := slices.Clone(node.Inputs())
	for i, input := range inputs {
		inputs[i] = computeTextKeys(input, slots)
	}
	node = node.With(inputs)
	join, isJoin := node.(*plan.Join)
	if !isJoin {
		return node
	}
	join.Keys = slices.Clone(join.Keys)
	move := func(key *sqlfilter.Expr, input *plan.Node) {
		if makesText(*key) {
			column := slots.New(types.Column{Name: (*key).String(), Type: (*key).Type()})
			*input = &plan.Project{Input: *input, Keep: (*input).Columns(), Compute: []plan.Assignment{{Column: column, Expr: *key}}}
			*key = column
		}
	}
	for i := range join.Keys {
		move(&join.Keys[i].Left, &join.Left)
		move(&join.Keys[i].Right, &join.Right)
	}
	return join
}

func makesText(expr sqlfilter.Expr) bool {
	_, computes := expr.(*sqlfilter.Operation)
	return computes && expr.Type().IsText() || slices.ContainsFunc(expr.Shape().Operands, makesText)
}
