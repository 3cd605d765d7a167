package function

import (
	"math"

	"example.com/tablefs/format/types"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/syntax"
)

// Form is a call that builds its own expression from arguments of any type.
type Form struct {
	Fewest, Most int
	Lazy         bool // only its first argument is computed for every row
	Build        func(clock *sqlfilter.Clock, args []sqlfilter.Expr) (sqlfilter.Expr, error)
}

var Forms = map[string]Form{
	syntax.CaseCall:     {3, math.MaxInt, true, sqlfilter.NewCase},
	syntax.CaseOfCall:   {4, math.MaxInt, true, newCaseOf},
	syntax.DistinctCall: {2, 2, false, newDistinct},
	"if":                {3, 3, true, sqlfilter.NewCase},
	"coalesce":          {1, math.MaxInt, true, sqlfilter.NewCoalesce},
	"ifnull":            {2, 2, true, sqlfilter.NewCoalesce},
	"nullif":            {2, 2, false, newNullIf},
	"greatest":          {1, math.MaxInt, false, extreme("greatest", 1)},
	"least":             {1, math.MaxInt, false, extreme("least", -1)},
	"now":               {Build: sqlfilter.CurrentTimestamp},
	"current_timestamp": {Build: sqlfilter.CurrentTimestamp},
	"current_date":      {Build: sqlfilter.CurrentDate},
	"today":             {Build: sqlfilter.CurrentDate},
	"timezone":          {2, 2, false, sqlfilter.AtTimeZone},
	"mod": {2, 2, false, func(_ *sqlfilter.Clock, args []sqlfilter.Expr) (sqlfilter.Expr, error) {
		return sqlfilter.NewArithmetic(syntax.Remainder, args[0], args[1])
	}},
}

func newCaseOf(clock *sqlfilter.Clock, args []sqlfilter.Expr) (_ sqlfilter.Expr, err error) {
	operand, args := args[0], args[1:]
	for i := 0; i+1 < len(args); i += 2 {
		if args[i], err = clock.Compare(syntax.Equal, operand, args[i]); err != nil {
			return nil, err
		}
	}
	return sqlfilter.NewCase(clock, args)
}

func newNullIf(clock *sqlfilter.Clock, args []sqlfilter.Expr) (sqlfilter.Expr, error) {
	equal, err := clock.Compare(syntax.Equal, args[0], args[1])
	if err != nil {
		return nil, err
	}
	return sqlfilter.NewCase(clock, []sqlfilter.Expr{equal, sqlfilter.NewConstant(args[0].Type(), types.NullValue), args[0]})
}

// newDistinct is <> where that has an answer, and otherwise asks whether just one side is null.
func newDistinct(clock *sqlfilter.Clock, args []sqlfilter.Expr) (sqlfilter.Expr, error) {
	differ, err := clock.Compare(syntax.NotEqual, args[0], args[1])
	if err != nil {
		return nil, err
	}
	for i, arg := range args {
		if args[i], err = sqlfilter.NewIs(arg, types.NullValue); err != nil {
			return nil, err
		}
	}
	oneIsNull, err := sqlfilter.NewComparison(syntax.NotEqual, args[0], args[1])
	if err != nil {
		return nil, err
	}
	return sqlfilter.NewCoalesce(clock, []sqlfilter.Expr{differ, oneIsNull})
}

// extreme is greatest or least, which pass over nulls.
func extreme(name string, wanted int) func(*sqlfilter.Clock, []sqlfilter.Expr) (sqlfilter.Expr, error) {
	return func(clock *sqlfilter.Clock, args []sqlfilter.Expr) (sqlfilter.Expr, error) {
		args, err := clock.Unify(args...)
		if err != nil {
			return nil, err
		}
		if err := sqlfilter.CheckNotNested(args[0]); err != nil {
			return nil, err
		}
		o := sqlfilter.NewCall(name, args[0].Type(), args)
		o.SeesNulls, o.Picks = true, true
		o.Kernel = func(c *sqlfilter.Call) error {
			for row := range c.Out.Len() {
				best := types.NullValue
				for _, arg := range c.Args {
					if v := arg.Value(row); !v.Null && (best.Null || types.Compare(v, best)*wanted > 0) {
						best = v
					}
				}
				c.Out.Set(row, best)
			}
			return nil
		}
		return o.Build()
	}
}
