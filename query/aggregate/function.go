package aggregate

import (
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
)

var functions = map[string]function{
	"avg":         avg,
	"count":       count,
	"max":         extreme(greatest),
	"median":      median,
	"min":         extreme(least),
	"stddev":      spread{sample: true, root: true}.function(),
	"stddev_pop":  spread{root: true}.function(),
	"stddev_samp": spread{sample: true, root: true}.function(),
	"sum":         sum,
	"var_pop":     spread{}.function(),
	"var_samp":    spread{sample: true}.function(),
	"variance":    spread{sample: true}.function(),
}

// function is an aggregate function.
type function struct {
	// result gives the type of the result, or false if the argument is not one of takes.
	result func(argument types.Type) (types.Type, bool)
	takes  string
	// bind asks for the states that the function needs.
	bind func(argument) finisher
	// ignoresRepeats says that DISTINCT changes nothing.
	ignoresRepeats bool
}

// finisher fills out, which has its type and length, from a batch of states.
type finisher func(out *vector.Vector, states []*vector.Vector) error

var (
	bigint = types.Of(types.BigInt)
	double = types.Of(types.Double)
)

// Is reports whether a name, in lower case, is that of an aggregate function.
func Is(name string) bool {
	_, ok := functions[name]
	return ok
}

// ResultType is the type of a function's result. For count(*) the argument is the zero Type.
func ResultType(name string, argument types.Type) (types.Type, error) {
	f, ok := functions[name]
	if !ok {
		return types.Type{}, fault.Invalid.Errorf("%s is not an aggregate function", name)
	}
	result, ok := f.result(argument)
	if !ok {
		return types.Type{}, fault.Invalid.Errorf("%s takes %s, not a %s; use CAST to convert it", name, f.takes, argument)
	}
	return result, nil
}

func isNumeric(t types.Type) bool { return t.IsNumber() || t.Kind == types.Null }

// eachGroup sets every row of out from the number of its values, or to null if that is below fewest.
func eachGroup(out *vector.Vector, counts []int64, fewest int64, value func(i int, n int64) (types.Value, error)) error {
	for i, n := range counts {
		if n < fewest {
			out.SetNull(i)
			continue
		}
		v, err := value(i, n)
		if err != nil {
			return err
		}
		out.Set(i, v)
	}
	return nil
}
