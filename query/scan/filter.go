package scan

import (
	"cmp"
	"slices"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/predicate"
)

// A filter is a compiled condition. It goes through a whole blocklet before the
// next one starts, so that each knows which pages are still worth reading.
type filter interface {
	// apply removes the candidates for which the condition is not true.
	apply(c *Cursor, rows *candidates) error
	cost() cost
}

// cost ranks filters, so that cheap ones thin out the rows first.
type cost int

const (
	integerCost cost = iota
	textCost
	patternCost
	// Expressions can fail, so they keep the order in which the user wrote them.
	expressionCost
)

func compile(condition predicate.Condition) filter {
	switch c := condition.(type) {
	case predicate.Always:
		return everything{}
	case predicate.Never:
		return anyOf{}
	case predicate.And:
		return allOf(compileTerms(c))
	case predicate.Or:
		return anyOf(compileTerms(c))
	case predicate.InSet:
		return newSetFilter(c)
	case predicate.Like:
		return newLikeFilter(c)
	}
	if column, keyFilter, ok := sqlfilter.RuntimeFilterOf(condition); ok {
		return runtimeFilter{column, keyFilter}
	}
	return newExpressionFilter(condition)
}

func compileTerms(terms []predicate.Condition) []filter {
	filters := make([]filter, len(terms))
	for i, term := range terms {
		filters[i] = compile(term)
	}
	slices.SortStableFunc(filters, func(a, b filter) int { return cmp.Compare(a.cost(), b.cost()) })
	return filters
}

func costliest(filters []filter) (most cost) {
	for _, f := range filters {
		most = max(most, f.cost())
	}
	return most
}

type everything struct{}

func (everything) apply(*Cursor, *candidates) error { return nil }
func (everything) cost() cost                       { return integerCost }

type allOf []filter

func (f allOf) cost() cost { return costliest(f) }

func (f allOf) apply(c *Cursor, rows *candidates) error {
	for _, term := range f {
		if err := term.apply(c, rows); err != nil || rows.pages.Empty() {
			return err
		}
	}
	return nil
}

type anyOf []filter

func (f anyOf) cost() cost { return costliest(f) }

func (f anyOf) apply(c *Cursor, rows *candidates) error {
	var undecided, passed candidates
	undecided.copyFrom(rows)
	for _, term := range f {
		if undecided.pages.Empty() {
			break
		}
		passed.copyFrom(&undecided)
		if err := term.apply(c, &passed); err != nil {
			return err
		}
		undecided.remove(&passed)
	}
	rows.remove(&undecided)
	return nil
}

// expressionFilter decodes the candidates and evaluates any condition on them.
type expressionFilter struct {
	expr    sqlfilter.Expr
	columns []int
}

func newExpressionFilter(condition predicate.Condition) *expressionFilter {
	expr := sqlfilter.ExprOf(condition)
	return &expressionFilter{expr, sqlfilter.Columns(expr)}
}

func (f *expressionFilter) cost() cost { return expressionCost }

func (f *expressionFilter) apply(c *Cursor, rows *candidates) error {
	for page := range each(rows.pages) {
		if err := f.applyToPage(c, rows, page); err != nil {
			return err
		}
	}
	return nil
}

func (f *expressionFilter) applyToPage(c *Cursor, rows *candidates, page int) (err error) {
	if f == nil {
		return nil
	}
	alive := PageRows{Page: page, Count: rows.in(page).Count()}
	if alive.Count < c.part.File.PageLen(c.part.Number, page) {
		alive.mask = rows.in(page)
	}
	c.matches = vector.Zeroed(c.matches, rows.pageWords)
	err = c.decode(f.columns, alive, rows.pages, func() (err error) {
		c.passed, err = c.evaluator.Select(c.ctx, f.expr, &c.input, c.passed[:0])
		isWhole := alive.Whole() && c.input.Rows == alive.Count
		for _, row := range c.passed {
			if !isWhole {
				row = c.rows[row]
			}
			c.matches.Add(int(row))
		}
		return err
	})
	if err != nil {
		return err
	}
	rows.keep(page, c.matches)
	return nil
}
