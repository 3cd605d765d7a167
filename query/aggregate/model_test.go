package aggregate_test

import (
	"fmt"
	"math"
	"math/big"
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/sqlfilter"
)

func positiveZero(t types.Type, v types.Value) types.Value {
	if t.Kind == types.Double && v.Int == types.NegativeZeroKey {
		v.Int = 0
	}
	return v
}

// model aggregates a row at a time. Keys and arguments are plain columns.
func model(node *plan.Aggregate, columns [][]types.Value) (result [][]types.Value) {
	numbers, members := map[string]int{}, [][]int{}
	if len(node.Keys) == 0 {
		numbers["[]"], members, result = 0, [][]int{nil}, [][]types.Value{nil}
	}
	for row := range columns[0] {
		var key []types.Value
		for _, k := range node.Keys {
			key = append(key, positiveZero(k.Expr.Type(), columns[k.Expr.(*sqlfilter.ColumnRef).Index][row]))
		}
		name := fmt.Sprint(key)
		if _, known := numbers[name]; !known {
			numbers[name], members, result = len(members), append(members, nil), append(result, key)
		}
		members[numbers[name]] = append(members[numbers[name]], row)
	}
	for group, rows := range members {
		for _, call := range node.Calls {
			result[group] = append(result[group], modelCall(call, columns, rows))
		}
	}
	return result
}

func modelCall(call plan.Call, columns [][]types.Value, rows []int) types.Value {
	if call.Argument == nil {
		return types.Value{Int: int64(len(rows))}
	}
	t, distinct := call.Argument.Type(), call.Distinct && call.Function != "min" && call.Function != "max"
	var xs []types.Value
	for _, row := range rows {
		if x := columns[call.Argument.(*sqlfilter.ColumnRef).Index][row]; !x.Null && distinct {
			xs = append(xs, positiveZero(t, x))
		} else if !x.Null {
			xs = append(xs, x)
		}
	}
	if slices.SortFunc(xs, types.Compare); distinct {
		xs = slices.Compact(xs)
	}
	switch n := len(xs); {
	case call.Function == "count":
		return types.Value{Int: int64(n)}
	case n == 0, n == 1 && call.Function == "stddev":
		return types.NullValue
	case call.Function == "min":
		return xs[0]
	case call.Function == "max":
		return xs[n-1]
	case call.Function == "median" && !t.IsNumber() && !t.IsTime():
		return xs[(n-1)/2]
	case call.Function == "median":
		xs = []types.Value{xs[(n-1)/2], xs[n/2]}
	}
	return modelMoments(call, xs)
}

func exactly(t types.Type, x types.Value) *big.Float {
	f := new(big.Float).SetPrec(2300)
	if t.Kind == types.Double {
		return f.SetFloat64(x.Float())
	}
	return f.SetInt(x.Int128().Big())
}

func modelMoments(call plan.Call, xs []types.Value) types.Value {
	t, result, spread := call.Argument.Type(), call.Column.Type(), call.Function == "stddev" || call.Function == "var_pop"
	total, special := new(big.Float).SetPrec(2300), 0.0
	for i, x := range xs {
		if spread && t.Kind != types.Double {
			x = types.FloatValue(types.DecimalFloat(x, int(t.Scale)))
			xs[i] = x
			total.Add(total, exactly(result, x))
		} else if f := x.Float(); t.Kind == types.Double && (math.IsNaN(f) || math.IsInf(f, 0)) {
			special += f
		} else {
			total.Add(total, exactly(t, x))
		}
	}
	if special != 0 && spread {
		return types.FloatValue(math.NaN())
	} else if special != 0 {
		return types.FloatValue(special)
	}
	if t.Kind == types.Date {
		total.Mul(total, big.NewFloat(types.MicrosPerDay))
	}
	if call.Function != "sum" {
		total.Quo(total, big.NewFloat(float64(len(xs))))
	}
	switch {
	case spread:
		return modelSpread(call.Function == "stddev", xs, total)
	case result.Kind == types.Double:
		f, _ := total.Float64()
		return types.FloatValue(f / math.Pow10(int(t.Scale)))
	case result.IsTime():
		total.Add(total, big.NewFloat(0.5*float64(total.Sign())))
	}
	whole, _ := total.Int(nil)
	narrowed, _ := types.Int128OfBig(whole)
	return narrowed.Value()
}

func modelSpread(sampleRoot bool, xs []types.Value, mean *big.Float) types.Value {
	squares := new(big.Float).SetPrec(100)
	for _, x := range xs {
		d := new(big.Float).SetPrec(100).Sub(big.NewFloat(x.Float()), mean)
		squares.Add(squares, d.Mul(d, d))
	}
	if sampleRoot {
		squares.Sqrt(squares.Quo(squares, big.NewFloat(float64(len(xs)-1))))
	} else {
		squares.Quo(squares, big.NewFloat(float64(len(xs))))
	}
	f, _ := squares.Float64()
	return types.FloatValue(f)
}
