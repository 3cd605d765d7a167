package plan

import (
	"context"
	"fmt"
	"slices"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/query/exec"
	"example.com/tablefs/sqlfilter"
)

// Values is constant rows. SELECT without FROM has one row of no columns.
type Values struct {
	Out  []Column
	Rows [][]sqlfilter.Expr
}

func (n *Values) Columns() []Column       { return n.Out }
func (n *Values) Inputs() []Node          { return nil }
func (n *Values) Exprs() []sqlfilter.Expr { return slices.Concat(n.Rows...) }
func (n *Values) With([]Node) Node        { return n }
func (n *Values) String() string          { return fmt.Sprintf("values, %d in all", len(n.Rows)) }

func (n *Values) Stream(env *exec.Env, _ []exec.Stream) exec.Stream {
	return exec.Rows(env, n.Out, func(context.Context) ([]exec.Row, error) {
		rows := make([]exec.Row, len(n.Rows))
		for i, exprs := range n.Rows {
			var evaluator sqlfilter.Evaluator
			for _, expr := range exprs {
				v, err := evaluator.Eval(expr, &vector.Batch{Rows: 1})
				if err != nil {
					return nil, err
				}
				rows[i] = append(rows[i], v.Value(0))
			}
		}
		return rows, nil
	})
}
