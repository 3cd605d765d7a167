package plan

import (
	"slices"

	"example.com/tablefs/query/exec"
	"example.com/tablefs/sqlfilter"
)

// Project passes on some of its input's columns and computes others.
type Project struct {
	Input   Node
	Keep    []Column
	Compute []Assignment
}

func (n *Project) Columns() []Column       { return append(slices.Clip(n.Keep), Assigned(n.Compute)...) }
func (n *Project) Inputs() []Node          { return []Node{n.Input} }
func (n *Project) Exprs() []sqlfilter.Expr { return AssignedExprs(n.Compute) }
func (n *Project) With(inputs []Node) Node { return &Project{inputs[0], n.Keep, n.Compute} }
func (n *Project) String() string          { return clause("compute ", Spell(n.Exprs(), ", ")) }

func (n *Project) Stream(_ *exec.Env, inputs []exec.Stream) exec.Stream {
	return exec.Project(n.Compute, inputs[0])
}

func (n *Project) Narrow(needed Needs) Node {
	return &Project{n.Input, needed.Among(n.Keep), slices.DeleteFunc(slices.Clone(n.Compute), func(a Assignment) bool { return !needed[a.Column.Index] })}
}
