package engine_test

import (
	"context"
	"strings"

	"example.com/tablefs/format/render"
	"example.com/tablefs/query/result"
	"example.com/tablefs/table/engine"
)

// printed returns a query's rows as CSV, and closes it.
func printed(q *engine.Query, err error) (string, error) {
	if err != nil {
		return "", err
	}
	defer q.Close()
	file := q.Result(result.Printed(render.CSV))
	defer file.Close()
	var rows strings.Builder
	_, err = file.WriteTo(context.Background(), &rows)
	return rows.String(), err
}
