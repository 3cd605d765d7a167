package binding

import (
	"maps"
	"slices"
	"strings"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/spelling"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/function"
	"example.com/tablefs/sqlfilter/syntax"
)

func bindCall(b Binder, n *syntax.Call) (sqlfilter.Expr, error) {
	f, isFunction := function.Functions[n.Name]
	form, isForm := function.Forms[n.Name]
	switch {
	case slices.Contains(Aggregates, n.Name):
		return nil, fault.Invalid.Errorf("the aggregate function %s is not supported", n.Name)
	case n.Name == syntax.IntervalCall:
		return nil, fault.Invalid.Errorf("%s can only be added to or subtracted from a date or a timestamp", b.source(n))
	case !isFunction && !isForm:
		return nil, fault.Invalid.Errorf("the function %s is not supported%s", n.Name, suggestFunction(n.Name))
	case n.BeforeSign != nil:
		return nil, fault.Invalid.Errorf("cannot compute %s: %s is a keyword; a column of that name needs \"double quotes\"",
			b.source(n), n.BeforeSign.Text)
	case n.Star || n.Distinct:
		return nil, fault.Invalid.Errorf("cannot compute %s: only an aggregate takes * or DISTINCT", b.source(n))
	case strings.EqualFold(b.source(n), n.Name) && len(b.Scope.spelledAs(n.Name)) > 0: // a column named current_date
		return b.bindAsSQL(&syntax.Name{Span: n.Span, Text: b.source(n)})
	case isForm:
		return bindForm(b, form, n)
	}
	args, err := bindAll(n.Args, b.Expr)
	if err != nil {
		return nil, err
	}
	expr, err := f.Apply(n.Name, args, b.Clock)
	if err != nil {
		return nil, fault.Invalid.Errorf("cannot compute %s: %w", b.source(n), err)
	}
	return expr, nil
}

// suggestFunction ends a message with the function that a misspelt name is near to.
func suggestFunction(name string) string {
	names := slices.Concat(Aggregates, slices.Sorted(maps.Keys(function.Functions)), slices.Sorted(maps.Keys(function.Forms)))
	names = slices.DeleteFunc(names, func(known string) bool { return known != strings.ToLower(known) })
	if i, found := spelling.Nearest(name, names); found {
		return "; the nearest is " + names[i]
	}
	return "; docs/filters.md lists those that are"
}

// Aggregates are the names of the functions that a query computes over groups of rows.
var Aggregates = []string{"avg", "count", "max", "median", "min", "stddev", "stddev_pop", "stddev_samp", "sum", "var_pop", "var_samp", "variance"}

func bindForm(b Binder, f function.Form, n *syntax.Call) (sqlfilter.Expr, error) {
	switch {
	case len(n.Args) < f.Fewest:
		return nil, fault.Invalid.Errorf("cannot compute %s: too few arguments; %s needs %d", b.source(n), n.Name, f.Fewest)
	case len(n.Args) > f.Most:
		return nil, fault.Invalid.Errorf("cannot compute %s: too many arguments; %s takes %d", b.source(n), n.Name, f.Most)
	}
	args, err := bindAll(n.Args, func(arg syntax.Node) (sqlfilter.Expr, error) {
		expr, err := b.Expr(arg)
		b.inBranch = b.inBranch || f.Lazy
		return expr, err
	})
	if err != nil {
		return nil, err
	}
	if n.Name == "greatest" || n.Name == "least" {
		if err := b.checkCompared(n.Args, args); err != nil {
			return nil, err
		}
	}
	return f.Build(b.Clock, args)
}
