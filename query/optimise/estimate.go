package optimise

import (
	"cmp"
	"maps"
	"math"

	"example.com/tablefs/format"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/query/relation"
	"example.com/tablefs/sqlfilter"
)

// estimate is a guess at a node's size. It steers only speed.
type estimate struct {
	rows    float64
	origins map[int]origin // by slot
}

// origin is the table's column that a slot is a copy of.
type origin struct {
	scan   *plan.Scan
	column plan.Column
}

// What share of rows a condition is taken to keep when there is no sample of them.
const (
	conditionShare = 0.3
	havingShare    = 0.05
)

func (o *optimiser) estimate(node plan.Node) *estimate {
	if e := o.estimates[node]; e != nil {
		return e
	}
	if o.estimates == nil {
		o.estimates = map[plan.Node]*estimate{}
	}
	e := &estimate{origins: map[int]origin{}}
	for _, input := range node.Inputs() {
		e.rows += o.estimate(input).rows
		maps.Copy(e.origins, o.estimate(input).origins)
	}
	switch n := node.(type) {
	case *plan.Scan:
		e.rows = float64(n.Relation.Rows()) * o.sampleShare(n)
		for _, column := range n.Read {
			e.origins[column.Index] = origin{n, column}
		}
	case *plan.Values:
		e.rows = float64(len(n.Rows))
	case *plan.Filter:
		if _, having := n.Input.(*plan.Aggregate); having {
			e.rows *= havingShare
		} else {
			e.rows *= conditionShare
		}
	case *plan.Project:
		e.trace(n.Compute)
	case *plan.Aggregate:
		groups := 1.0
		for _, key := range n.Keys {
			groups *= o.distinct(e, key.Expr)
		}
		e.rows = min(e.rows, groups)
		e.trace(n.Keys)
	case *plan.Limit:
		e.rows = min(e.rows, float64(n.Rows))
	case *plan.Join:
		e.rows = o.joinRows(n)
	}
	e.rows = max(e.rows, 1)
	o.estimates[node] = e
	return e
}

func (e *estimate) trace(assignments []plan.Assignment) {
	for _, a := range assignments {
		if source, ok := e.originOf(a.Expr); ok {
			e.origins[a.Column.Index] = source
		}
	}
}

func (e *estimate) originOf(expr sqlfilter.Expr) (source origin, ok bool) {
	if column, plain := expr.(plan.Column); plain {
		source, ok = e.origins[column.Index]
	}
	return source, ok
}

// distinct bounds the values that an expression could have before any filter.
func (o *optimiser) distinct(e *estimate, expr sqlfilter.Expr) float64 {
	source, ok := e.originOf(expr)
	if !ok {
		return e.rows
	}
	most := float64(source.scan.Relation.Rows())
	if stats, known := o.statistics(source.scan, source.column); known && !expr.Type().IsText() && stats.Min.High == stats.Max.High {
		most = min(most, float64(stats.Max.Int)-float64(stats.Min.Int)+1)
	}
	return max(most, 1)
}

// joinRows takes the keys between two tables to be a key of the smaller, as they nearly always are.
func (o *optimiser) joinRows(j *plan.Join) float64 {
	left, right := o.estimate(j.Left), o.estimate(j.Right)
	type tables struct{ left, right *plan.Scan }
	domains, pairs := map[tables]float64{}, left.rows*right.rows
	for _, key := range j.Keys {
		a, _ := left.originOf(key.Left)
		b, _ := right.originOf(key.Right)
		between := tables{a.scan, b.scan}
		before := cmp.Or(domains[between], 1)
		domain := before * min(o.distinct(left, key.Left), o.distinct(right, key.Right))
		if a.scan != nil && b.scan != nil {
			domain = min(domain, float64(max(min(a.scan.Relation.Rows(), b.scan.Relation.Rows()), 1)))
		}
		domains[between], pairs = domain, pairs*before/domain
	}
	if j.Condition != nil {
		pairs *= conditionShare
	}
	switch j.Kind {
	case plan.Inner:
		return min(pairs, math.MaxInt64)
	case plan.Left, plan.Right, plan.Full:
		return max(min(pairs, math.MaxInt64), left.rows, right.rows)
	case plan.Semi:
		return min(pairs, left.rows)
	}
	return left.rows
}

func (o *optimiser) statistics(scan *plan.Scan, column plan.Column) (format.Stats, bool) {
	paged, ok := scan.Relation.(relation.Paged)
	if !ok || column.Column.Hidden() || column.Column.Path != "" {
		return format.Stats{}, false
	}
	stats, err := paged.Index().Stats(column.Column)
	o.err = cmp.Or(o.err, err)
	return stats, err == nil
}

// sampleShare runs a scan's filters on a few pages spread over its table.
func (o *optimiser) sampleShare(scan *plan.Scan) float64 {
	if len(scan.Filters) == 0 || scan.Relation.Rows() == 0 {
		return 1
	}
	paged, ok := scan.Relation.(relation.Paged)
	if !ok {
		return conditionShare
	}
	const samples = 3
	condition := sqlfilter.ExprOf(sqlfilter.Normalize(scan.Filters...))
	var evaluator sqlfilter.Evaluator
	var stored int64 // hidden rows take up places too, and do as a sample
	for i := range paged.Index().Segments() {
		stored += paged.Segment(i).Rows
	}
	seen, passed := 0, 0
	for i := range int64(samples) {
		batch, err := samplePage(paged, sqlfilter.Refs(condition), stored*(2*i+1)/(2*samples))
		if batch == nil {
			o.err = cmp.Or(o.err, err)
			return conditionShare
		}
		truth, err := evaluator.Eval(condition, batch)
		if err != nil {
			return conditionShare // The query reports it, if it ever reaches that row.
		}
		for row, x := range truth.Ints {
			seen, passed = seen+1, passed+int(vector.Bit(x != 0 && !truth.IsNull(row)))
		}
	}
	return max(float64(passed), 0.5) / float64(seen)
}

// samplePage reads some columns of the page that holds a row. It returns nil if they are not plainly stored.
func samplePage(paged relation.Paged, columns []plan.Column, row int64) (*vector.Batch, error) {
	for i := range paged.Index().Segments() {
		if rows := paged.Segment(i).Rows; row >= rows {
			row -= rows
			continue
		}
		files, err := paged.Index().Files(i)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			for blocklet := range file.Blocklets() {
				if rows := int64(file.BlockletRows(blocklet)); row >= rows {
					row -= rows
				} else {
					return readPage(file, blocklet, int(row)/file.PageRows(), columns)
				}
			}
		}
	}
	return nil, nil
}

func readPage(file *format.File, blocklet, number int, columns []plan.Column) (*vector.Batch, error) {
	batch := &vector.Batch{Rows: file.PageLen(blocklet, number)}
	var scratch format.Scratch
	for _, column := range columns {
		if column.Column.Hidden() || column.Column.Path != "" || column.Type().IsNested() {
			return nil, nil
		}
		chunk, err := file.ChunkOf(blocklet, column.Column)
		if err != nil || !chunk.Type.StoredAs(column.Type()) {
			return nil, err
		}
		page, err := chunk.Page(number, nil, &scratch)
		if err != nil {
			return nil, err
		}
		values := new(vector.Vector)
		page.Read(values, nil, &scratch)
		values.Type = column.Type()
		batch.Columns = append(batch.Columns, make([]*vector.Vector, max(column.Index+1-len(batch.Columns), 0))...)
		batch.Columns[column.Index] = values
	}
	return batch, nil
}
