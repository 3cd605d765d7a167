package plan

import (
	"fmt"
	"math"

	"example.com/tablefs/query/exec"
	"example.com/tablefs/sqlfilter"
)

// Limit skips Offset rows and then keeps up to Rows.
type Limit struct {
	Input        Node
	Offset, Rows int64
}

func (n *Limit) Columns() []Column       { return n.Input.Columns() }
func (n *Limit) Inputs() []Node          { return []Node{n.Input} }
func (n *Limit) Exprs() []sqlfilter.Expr { return nil }
func (n *Limit) With(inputs []Node) Node { return &Limit{inputs[0], n.Offset, n.Rows} }

func (n *Limit) Stream(env *exec.Env, inputs []exec.Stream) exec.Stream {
	return exec.Limit(env, n.Columns(), n.Offset, n.Rows, inputs[0])
}

func (n *Limit) String() string {
	switch {
	case n.Rows == math.MaxInt64:
		return fmt.Sprintf("offset %d", n.Offset)
	case n.Offset > 0:
		return fmt.Sprintf("limit %d offset %d", n.Rows, n.Offset)
	}
	return fmt.Sprintf("limit %d", n.Rows)
}
