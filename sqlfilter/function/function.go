package function

import (
	"fmt"
	"maps"
	"strings"

	"example.com/tablefs/format/types"
	"example.com/tablefs/sqlfilter"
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
type preparer func(args []sqlfilter.Expr, clock *sqlfilter.Clock) (types.Type, sqlfilter.Kernel, error)

type parameter struct {
	name    string
	accepts func(types.Type) bool
	castTo  types.Kind // Null to take the argument as it is
}

var (
	aNumber  = parameter{name: "number", accepts: types.Type.IsNumber}
	aDouble  = parameter{name: "number", accepts: types.Type.IsNumber, castTo: types.Double}
	aCount   = parameter{name: "integer", accepts: IsWhole, castTo: types.BigInt}
	someText = parameter{name: "text", accepts: types.Type.IsString}
	asText   = parameter{name: "value", accepts: func(types.Type) bool { return true }, castTo: types.String}
	aTime    = parameter{name: "date or timestamp", accepts: types.Type.IsTime}
)

func IsWhole(t types.Type) bool { return t.IsExact() && t.Scale == 0 }

// simple is a function with one result type and one kernel.
func simple(result types.Kind, k sqlfilter.Kernel, parameters ...parameter) function {
	return function{parameters: parameters, prepare: func([]sqlfilter.Expr, *sqlfilter.Clock) (types.Type, sqlfilter.Kernel, error) {
		return types.Of(result), k, nil
	}}
}

func (f function) withOptional(n int) function {
	f.optional = n
	return f
}

var Functions = merged(textFunctions, buildingFunctions, regexpFunctions, numberFunctions, logarithmFunctions,
	dateFunctions, parseFunctions, partFunctions())

func merged(groups ...map[string]function) map[string]function {
	all := map[string]function{}
	for _, group := range groups {
		maps.Copy(all, group)
	}
	return all
}

func (f function) Apply(name string, args []sqlfilter.Expr, clock *sqlfilter.Clock) (sqlfilter.Expr, error) {
	misuse := func() error { return fmt.Errorf("the function is %s(%s)", name, f.signature()) }
	if len(args) < len(f.parameters)-f.optional || len(args) > len(f.parameters) && !f.repeats {
		return nil, misuse()
	}
	for i, arg := range args {
		p := f.parameters[min(i, len(f.parameters)-1)]
		var err error
		if p.name == aTime.name {
			if arg, err = sqlfilter.AdaptLiteral(arg, types.Of(types.Timestamp)); err != nil {
				return nil, err
			}
		}
		if !p.accepts(arg.Type()) && arg.Type().Kind != types.Null {
			return nil, misuse()
		}
		if args[i] = arg; p.castTo != types.Null {
			if args[i], err = sqlfilter.NewCast(arg, types.Of(p.castTo), false); err != nil {
				return nil, err
			}
		}
	}
	result, k, err := f.prepare(args, clock)
	if err != nil {
		return nil, err
	}
	o := sqlfilter.NewCall(name, result, args)
	o.Kernel, o.SeesNulls, o.PerEntry = k, f.seesNulls, !f.seesNulls
	return o.Build()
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
func fixed(arg sqlfilter.Expr, what string) (types.Value, error) {
	c, ok := arg.(*sqlfilter.Constant)
	if !ok {
		return types.Value{}, fmt.Errorf("%s must be a constant", what)
	}
	return c.Value, nil
}
