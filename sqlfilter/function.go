package sqlfilter

import (
	"maps"
	"slices"
	"strings"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/sqlfilter/syntax"
)

// function is a scalar function that is null wherever an argument is.
type function struct {
	parameters []parameter
	result     func(args []Expr) types.Type
	kernel     kernel
}

type parameter struct {
	name    string
	accepts func(types.Type) bool
}

var functions = map[string]function{
	"abs":    absFunction,
	"length": lengthFunction,
	"lower":  lowerFunction,
	"upper":  upperFunction,
}

var aggregates = []string{"avg", "count", "max", "median", "min", "stddev", "sum"}

var (
	aNumber  = parameter{"number", types.Type.IsNumber}
	someText = parameter{"text", types.Type.IsString}
)

func returns(kind types.Kind) func([]Expr) types.Type {
	return func([]Expr) types.Type { return types.Of(kind) }
}

func (b *binder) call(n *syntax.Call) (Expr, error) {
	f, known := functions[n.Name]
	switch {
	case slices.Contains(aggregates, n.Name):
		return nil, fault.Invalid.Errorf("the aggregate function %s is not supported", n.Name)
	case !known:
		return nil, fault.Invalid.Errorf("the function %s is not supported; the functions are %s",
			n.Name, strings.Join(slices.Sorted(maps.Keys(functions)), ", "))
	}
	args, err := bindAll(n.Args, b.bind)
	if err != nil {
		return nil, err
	}
	fits := func(p parameter, arg Expr) bool { return p.accepts(arg.Type()) || arg.Type().Kind == types.Null }
	if n.Star || n.Distinct || !slices.EqualFunc(f.parameters, args, fits) {
		return nil, fault.Invalid.Errorf("cannot compute %s: the function is %s(%s)", b.source(n), n.Name, f.signature())
	}
	return (&operation{
		node:          newNode(f.result(args), args...),
		kernel:        f.kernel,
		spell:         func() string { return n.Name + "(" + join(args, ", ", Expr.String) + ")" },
		selfContained: true,
	}).build()
}

func (f function) signature() string {
	names := make([]string, len(f.parameters))
	for i, p := range f.parameters {
		names[i] = p.name
	}
	return strings.Join(names, ", ")
}
