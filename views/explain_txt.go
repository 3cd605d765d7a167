package views

import (
	"context"
	"strings"

	"example.com/tablefs/views/vfs"
)

func (d *queryDir) explainTxt(ctx context.Context) (vfs.Node, error) {
	q, err := d.bind(ctx)
	if err != nil {
		return nil, err
	}
	explain := func(ctx context.Context) (vfs.Content, error) {
		text, err := q.Plan.Explain(ctx)
		return strings.NewReader(text), err
	}
	return &vfs.Text{Modified: q.Time(), Render: explain, Release: q.Close}, nil
}
