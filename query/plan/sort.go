package plan

import (
	"fmt"
	"strings"

	"example.com/tablefs/query/exec"
	"example.com/tablefs/sqlfilter"
)

// Sort orders rows, and keeps ties in the order of its input.
type Sort struct {
	Input Node
	Keys  []SortKey
	Top   int64 // only so many rows are needed, or 0 for all
}

func (n *Sort) String() string {
	terms := make([]string, len(n.Keys))
	for i, key := range n.Keys {
		if terms[i] = key.Expr.String(); key.Descending {
			terms[i] += " DESC"
		}
		if key.NullsFirst {
			terms[i] += " NULLS FIRST"
		}
	}
	if n.Top > 0 {
		return fmt.Sprintf("top %d by %s", n.Top, strings.Join(terms, ", "))
	}
	return "sort by " + strings.Join(terms, ", ")
}

func (n *Sort) Columns() []Column       { return n.Input.Columns() }
func (n *Sort) Inputs() []Node          { return []Node{n.Input} }
func (n *Sort) Exprs() []sqlfilter.Expr { return exec.KeyExprs(n.Keys) }
func (n *Sort) With(inputs []Node) Node { return &Sort{inputs[0], n.Keys, n.Top} }

func (n *Sort) Stream(env *exec.Env, inputs []exec.Stream) exec.Stream {
	return exec.Sort(env, n.Order(), inputs[0])
}

// Order is the sort as a stream takes it.
func (n *Sort) Order() exec.Order { return exec.Order{Columns: n.Columns(), Keys: n.Keys, Top: n.Top} }
