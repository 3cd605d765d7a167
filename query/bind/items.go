package bind

import (
	"slices"
	"strconv"
	"strings"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/binding"
	"example.com/tablefs/sqlfilter/syntax"
)

// item is one column of a select list. It is bound once, by the first clause that needs it.
type item struct {
	syntax.SelectItem
	entry binding.Entry // over the rows before any grouping, and the aggregates
	busy  bool
}

// listItems writes out each *, so that the items can be counted.
func (k *block) listItems(items []syntax.SelectItem) error {
	most := limits.Columns
	for _, n := range items {
		if name, is := n.Expr.(*syntax.Name); is && name.Text == syntax.OrdinalName {
			most = limits.Columns + 2 // UPDATE reads the load and ordinal of a row beside every column
		}
		if n.Expr != nil {
			k.items = append(k.items, &item{SelectItem: n})
		} else if err := k.listStar(n.Table, n.Replace); err != nil {
			return err
		}
		if len(k.items) > most {
			return binding.ErrTooManyColumns
		}
	}
	if len(k.items) == 0 {
		return fault.Invalid.Errorf("* finds no columns; it needs a FROM, and a table has none until a file is loaded")
	}
	return nil
}

func (k *block) listStar(table string, replace map[string]syntax.Node) error {
	scope, found := k.table(table)
	if table == "" {
		scope = k.columns
	} else if !found {
		return fault.Invalid.Errorf("FROM has no table %s", syntax.QuoteName(table))
	}
	for _, entry := range scope {
		if expr := replace[entry.Name]; expr != nil && !entry.Hidden {
			k.items = append(k.items, &item{SelectItem: syntax.SelectItem{Expr: expr}})
		} else if !entry.Hidden {
			k.items = append(k.items, &item{entry: entry})
		}
	}
	return nil
}

func (k *block) item(i *item) (binding.Entry, error) {
	if i.entry.Expr != nil {
		if k.groups == nil && aggregates(i.Calls) {
			return i.entry, k.misplacedAggregate(i.entry.Name)
		}
		return i.entry, nil
	}
	i.busy = true
	entry, err := k.entry(i.Expr)
	if i.busy = false; err != nil {
		return entry, err
	}
	if i.Alias != "" {
		entry.Name = i.Alias
	}
	i.entry = entry
	return entry, binding.CheckName(entry.Name)
}

// entry binds an expression and names it.
func (k *block) entry(n syntax.Node) (binding.Entry, error) {
	switch n := n.(type) {
	case *syntax.Group:
		return k.entry(n.Inner)
	case *syntax.Name, *syntax.Field:
		if entry, err := k.column(n); entry.Expr != nil || err != nil {
			return entry, err
		}
	}
	expr, err := k.expressions().Expr(n)
	if err != nil {
		return binding.Entry{}, err
	}
	return entryOf(title(k.text, n), binding.Typed(expr)), nil
}

func (k *block) outputs() (binding.Scope, error) {
	k.clause = selectList
	scope := make(binding.Scope, len(k.items))
	for i, item := range k.items {
		entry, err := k.item(item)
		if err == nil {
			entry.Expr, err = k.grouped(entry.Expr)
		}
		if err != nil {
			return nil, err
		}
		scope[i] = entryOf(entry.Name, entry.Expr)
	}
	return scope, nil
}

// ordinal returns the index of the column that a number counts to.
func ordinal(clause string, n *syntax.Number, columns int) (int, error) {
	position, err := strconv.Atoi(n.Text)
	if err != nil || position < 1 || position > columns {
		return 0, fault.Invalid.Errorf("%s counts the columns from 1 to %d, so %.40s is none of them", clause, columns, n.Text)
	}
	return position - 1, nil
}

func sortKey(n syntax.OrderItem, expr sqlfilter.Expr, name string) (plan.SortKey, error) {
	return plan.SortKey{Expr: expr, Descending: n.Descending, NullsFirst: n.NullsFirst}, sqlfilter.CheckOrder(expr, name)
}

func (k *block) sortKeys(order []syntax.OrderItem) (keys []plan.SortKey, err error) {
	if len(order) > limits.Columns {
		return nil, fault.Invalid.Errorf("ORDER BY takes at most %d terms", limits.Columns)
	}
	k.clause = "ORDER BY"
	for _, n := range order {
		exprs, err := k.sortTerm(n.Expr)
		if err != nil {
			return nil, err
		}
		for _, expr := range exprs {
			name := k.sortName(n.Expr, expr)
			if expr, err = k.grouped(expr); err != nil {
				return nil, err
			}
			key, err := sortKey(n, expr, name)
			if err != nil {
				return nil, err
			}
			keys = append(keys, key)
		}
	}
	return keys, nil
}

// sortName spells a term of ORDER BY as it could be written inside an expression, which a position or ALL cannot be.
func (k *block) sortName(n syntax.Node, expr sqlfilter.Expr) string {
	i := slices.IndexFunc(k.items, func(i *item) bool { return i.entry.Expr == expr })
	switch {
	case i < 0:
		return source(k.text, n)
	case k.items[i].Expr != nil:
		return source(k.text, k.items[i].Expr)
	}
	if name, ok := n.(*syntax.Name); ok && !strings.EqualFold(name.Text, "ALL") {
		return source(k.text, n)
	}
	if entry := k.items[i].entry; len(k.tables) > 1 && entry.Table != "" {
		return fullName(entry)
	}
	return syntax.QuoteName(k.items[i].entry.Name)
}

// sortTerm reads a bare name as a column of the result before one of the input.
func (k *block) sortTerm(n syntax.Node) ([]sqlfilter.Expr, error) {
	results := make(binding.Scope, len(k.items))
	for i, item := range k.items {
		results[i] = entryOf(item.entry.Name, item.entry.Expr)
	}
	switch n := n.(type) {
	case *syntax.Group:
		return k.sortTerm(n.Inner)
	case *syntax.Number:
		position, err := ordinal("ORDER BY", n, len(results))
		return []sqlfilter.Expr{results[position].Expr}, err
	case *syntax.String:
		return nil, fault.Invalid.Errorf("ORDER BY %.80s is text and would sort nothing; write %.80s for a column",
			source(k.text, n), syntax.QuoteExact(n.Text))
	case *syntax.Name:
		if !n.Quoted && strings.EqualFold(n.Text, "ALL") {
			return expressionsIn(results), nil
		}
		if isSpelled(results, n) {
			entry, err := binding.Binder{Scope: results}.Resolve(n)
			return []sqlfilter.Expr{entry.Expr}, err
		}
	}
	expr, err := k.expressions().Expr(n)
	return []sqlfilter.Expr{expr}, err
}

func expressionsIn(scope binding.Scope) []sqlfilter.Expr {
	exprs := make([]sqlfilter.Expr, len(scope))
	for i, entry := range scope {
		exprs[i] = entry.Expr
	}
	return exprs
}

// orderResult sorts the rows of a UNION, of VALUES or of a query in parentheses.
func (k *block) orderResult(r result, order []syntax.OrderItem) (result, error) {
	k.columns = r.scope
	if err := k.listStar("", nil); err != nil {
		return r, err
	}
	keys, err := k.sortKeys(order)
	r.node = &plan.Sort{Input: k.attach(r.node), Keys: keys}
	return r, err
}
