package views

import "context"

func (d *queryDir) explainTxt(ctx context.Context) (Node, error) {
	q, err := d.bind(ctx)
	if err != nil {
		return nil, err
	}
	explain := func(ctx context.Context) ([]byte, error) {
		text, err := q.Plan.Explain(ctx)
		return []byte(text), err
	}
	return &textFile{modified: q.Time(), render: explain, release: q.Close}, nil
}
