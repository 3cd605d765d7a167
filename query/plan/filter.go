package plan

import (
	"example.com/tablefs/query/exec"
	"example.com/tablefs/sqlfilter"
)

// Filter keeps the rows for which every condition is true.
type Filter struct {
	Input      Node
	Conditions []sqlfilter.Expr
}

func (n *Filter) Columns() []Column       { return n.Input.Columns() }
func (n *Filter) Inputs() []Node          { return []Node{n.Input} }
func (n *Filter) Exprs() []sqlfilter.Expr { return n.Conditions }
func (n *Filter) With(inputs []Node) Node { return &Filter{inputs[0], n.Conditions} }
func (n *Filter) String() string          { return "filter " + Spell(n.Conditions, " AND ") }

func (n *Filter) Stream(env *exec.Env, inputs []exec.Stream) exec.Stream {
	return exec.Filter(env, n.Columns(), n.Conditions, inputs[0])
}
