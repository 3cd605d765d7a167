package exec

import (
	"context"

	"example.com/tablefs/query/plan"
)

// Union gives the rows of each branch in turn, and frees a branch once it is read.
func Union(node *plan.Union, branches []Stream) Stream {
	u := new(union)
	for b, branch := range branches {
		renames := make([]plan.Assignment, len(node.Out))
		for i, column := range node.Out {
			renames[i] = plan.Assignment{Column: column, Expr: node.Sources[b][i]}
		}
		u.unread = append(u.unread, Project(renames, branch))
	}
	return u
}

type union struct{ unread []Stream }

func (u *union) Next(ctx context.Context) (int, error) {
	for ; len(u.unread) > 0; u.unread = u.unread[1:] {
		if parts, err := u.unread[0].Next(ctx); parts > 0 || err != nil {
			return parts, err
		}
		u.unread[0].Close()
	}
	return 0, nil
}

func (u *union) Read(ctx context.Context, worker, part int, emit Emit) error {
	return u.unread[0].Read(ctx, worker, part, emit)
}

func (u *union) Close() {
	for _, branch := range u.unread {
		branch.Close()
	}
	u.unread = nil
}
