package sqlfilter

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/spelling"
	"example.com/tablefs/sqlfilter/syntax"
)

// function is a scalar function. Unless it sees nulls, it is null wherever an argument is.
type function struct {
	parameters []parameter
	optional   int  // how many of the last parameters may be left out
	repeats    bool // the last parameter may be given many times
	seesNulls  bool
	prepare    preparer
}

// preparer chooses a function's result type and kernel for the arguments of one call.
type preparer func(args []Expr, clock *Clock) (types.Type, kernel, error)

type parameter struct {
	name    string
	accepts func(types.Type) bool
	castTo  types.Kind // Null to take the argument as it is
}

var (
	aNumber  = parameter{name: "number", accepts: types.Type.IsNumber}
	aDouble  = parameter{name: "number", accepts: types.Type.IsNumber, castTo: types.Double}
	aCount   = parameter{name: "integer", accepts: isWhole, castTo: types.BigInt}
	someText = parameter{name: "text", accepts: types.Type.IsString}
	asText   = parameter{name: "value", accepts: func(types.Type) bool { return true }, castTo: types.String}
	aTime    = parameter{name: "date or timestamp", accepts: types.Type.IsTime}
)

func isWhole(t types.Type) bool { return t.IsExact() && t.Scale == 0 }

// simple is a function with one result type and one kernel.
func simple(result types.Kind, k kernel, parameters ...parameter) function {
	return function{parameters: parameters, prepare: func([]Expr, *Clock) (types.Type, kernel, error) {
		return types.Of(result), k, nil
	}}
}

func (f function) withOptional(n int) function {
	f.optional = n
	return f
}

var functions = merged(textFunctions, buildingFunctions, regexpFunctions, numberFunctions, logarithmFunctions,
	dateFunctions, parseFunctions, partFunctions())

func merged(groups ...map[string]function) map[string]function {
	all := map[string]function{}
	for _, group := range groups {
		maps.Copy(all, group)
	}
	return all
}

func (b *binder) call(n *syntax.Call) (Expr, error) {
	f, isFunction := functions[n.Name]
	form, isForm := forms[n.Name]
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
	case strings.EqualFold(b.source(n), n.Name) && len(b.scope.spelledAs(n.Name)) > 0: // a column named current_date
		return b.bindAsSQL(&syntax.Name{Span: n.Span, Text: b.source(n)})
	case isForm:
		return b.form(form, n)
	}
	args, err := bindAll(n.Args, b.bind)
	if err != nil {
		return nil, err
	}
	expr, err := f.apply(n.Name, args, b.clock)
	if err != nil {
		return nil, fault.Invalid.Errorf("cannot compute %s: %w", b.source(n), err)
	}
	return expr, nil
}

// Aggregates are the names of the functions that a query computes over groups of rows.
var Aggregates = []string{"avg", "count", "max", "median", "min", "stddev", "stddev_pop", "stddev_samp", "sum", "var_pop", "var_samp", "variance"}

// suggestFunction ends a message with the function that a misspelt name is near to.
func suggestFunction(name string) string {
	names := slices.Concat(Aggregates, slices.Sorted(maps.Keys(functions)), slices.Sorted(maps.Keys(forms)))
	names = slices.DeleteFunc(names, func(known string) bool { return known != strings.ToLower(known) })
	if i, found := spelling.Nearest(name, names); found {
		return "; the nearest is " + names[i]
	}
	return "; docs/filters.md lists those that are"
}

func (f function) apply(name string, args []Expr, clock *Clock) (Expr, error) {
	misuse := func() error { return fmt.Errorf("the function is %s(%s)", name, f.signature()) }
	if len(args) < len(f.parameters)-f.optional || len(args) > len(f.parameters) && !f.repeats {
		return nil, misuse()
	}
	for i, arg := range args {
		p := f.parameters[min(i, len(f.parameters)-1)]
		var err error
		if p.name == aTime.name {
			if arg, err = adaptLiteral(arg, types.Of(types.Timestamp)); err != nil {
				return nil, err
			}
		}
		if !p.accepts(arg.Type()) && arg.Type().Kind != types.Null {
			return nil, misuse()
		}
		if args[i] = arg; p.castTo != types.Null {
			if args[i], err = newCast(arg, types.Of(p.castTo), false); err != nil {
				return nil, err
			}
		}
	}
	result, k, err := f.prepare(args, clock)
	if err != nil {
		return nil, err
	}
	o := newCall(name, result, args)
	o.kernel, o.seesNulls, o.perEntry = k, f.seesNulls, !f.seesNulls
	return o.build()
}

// newCall is an operation that is spelled as a function, and has yet to be given its kernel.
func newCall(name string, result types.Type, args []Expr) *operation {
	return &operation{
		node:          newNode(result, args...),
		spell:         func() string { return name + "(" + join(args, ", ", Expr.String) + ")" },
		selfContained: true,
	}
}

func (f function) signature() string {
	names := make([]string, len(f.parameters))
	for i, p := range f.parameters {
		if names[i] = p.name; i >= len(names)-f.optional {
			names[i] = "[" + p.name + "]"
		}
	}
	if f.repeats {
		names = append(names, "...")
	}
	return strings.Join(names, ", ")
}

// fixed returns an argument that must be the same for every row.
func fixed(arg Expr, what string) (types.Value, error) {
	c, ok := arg.(*constant)
	if !ok {
		return types.Value{}, fmt.Errorf("%s must be a constant", what)
	}
	return c.value, nil
}
