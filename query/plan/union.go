package plan

import (
	"context"
	"slices"

	"example.com/tablefs/query/exec"
	"example.com/tablefs/sqlfilter"
)

// Union gives the rows of each branch in turn. Sources[b][i] is what branch b puts in Out[i], and has its type.
type Union struct {
	Out      []Column
	Branches []Node
	Sources  [][]Column
}

var _ Operator = (*Union)(nil)

func (n *Union) Columns() []Column       { return n.Out }
func (n *Union) Inputs() []Node          { return n.Branches }
func (n *Union) Exprs() []sqlfilter.Expr { return AsExprs(slices.Concat(n.Sources...)) }
func (n *Union) With(inputs []Node) Node { return &Union{n.Out, inputs, n.Sources} }
func (n *Union) String() string          { return "union all" }

func (n *Union) Stream(_ *exec.Env, inputs []exec.Stream) exec.Stream {
	u := new(union)
	for b, branch := range inputs {
		renames := make([]Assignment, len(n.Out))
		for i, column := range n.Out {
			renames[i] = Assignment{Column: column, Expr: n.Sources[b][i]}
		}
		u.unread = append(u.unread, exec.Project(renames, branch))
	}
	return u
}

func (n *Union) Narrow(needed Needs) Node {
	narrow := &Union{needed.Among(n.Out), n.Branches, make([][]Column, len(n.Branches))}
	for i, out := range n.Out {
		for b := 0; b < len(n.Branches) && needed[out.Index]; b++ {
			narrow.Sources[b] = append(narrow.Sources[b], n.Sources[b][i])
		}
	}
	return narrow
}

// union frees a branch once it is read.
type union struct{ unread []exec.Stream }

func (u *union) Next(ctx context.Context) (int, error) {
	for ; len(u.unread) > 0; u.unread = u.unread[1:] {
		if parts, err := u.unread[0].Next(ctx); parts > 0 || err != nil {
			return parts, err
		}
		u.unread[0].Close()
	}
	return 0, nil
}

func (u *union) Read(ctx context.Context, worker, part int, emit exec.Emit) error {
	return u.unread[0].Read(ctx, worker, part, emit)
}

func (u *union) Close() {
	for _, branch := range u.unread {
		branch.Close()
	}
	u.unread = nil
}
