package sqlfilter

import (
	"math"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/sqlfilter/syntax"
)

// form is a call that builds its own expression from arguments of any type.
type form struct {
	fewest, most int
	lazy         bool // only its first argument is computed for every row
	build        func(clock *Clock, args []Expr) (Expr, error)
}

var forms = map[string]form{
	syntax.CaseCall:     {3, math.MaxInt, true, newCase},
	syntax.CaseOfCall:   {4, math.MaxInt, true, newCaseOf},
	syntax.DistinctCall: {2, 2, false, newDistinct},
	"if":                {3, 3, true, newCase},
	"coalesce":          {1, math.MaxInt, true, newCoalesce},
	"ifnull":            {2, 2, true, newCoalesce},
	"nullif":            {2, 2, false, newNullIf},
	"greatest":          {1, math.MaxInt, false, extreme("greatest", 1)},
	"least":             {1, math.MaxInt, false, extreme("least", -1)},
	"now":               {build: currentTimestamp},
	"current_timestamp": {build: currentTimestamp},
	"current_date":      {build: currentDate},
	"today":             {build: currentDate},
	"timezone":          {2, 2, false, atTimeZone},
	"mod": {2, 2, false, func(_ *Clock, args []Expr) (Expr, error) {
		return newArithmetic(syntax.Remainder, args[0], args[1])
	}},
}

func (b *binder) form(f form, n *syntax.Call) (Expr, error) {
	switch {
	case len(n.Args) < f.fewest:
		return nil, fault.Invalid.Errorf("cannot compute %s: too few arguments; %s needs %d", b.source(n), n.Name, f.fewest)
	case len(n.Args) > f.most:
		return nil, fault.Invalid.Errorf("cannot compute %s: too many arguments; %s takes %d", b.source(n), n.Name, f.most)
	}
	defer func(outer bool) { b.inBranch = outer }(b.inBranch)
	args, err := bindAll(n.Args, func(arg syntax.Node) (Expr, error) {
		expr, err := b.bind(arg)
		b.inBranch = b.inBranch || f.lazy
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
	return f.build(b.clock, args)
}

func newCaseOf(clock *Clock, args []Expr) (_ Expr, err error) {
	operand, args := args[0], args[1:]
	for i := 0; i+1 < len(args); i += 2 {
		if args[i], err = clock.compare(syntax.Equal, operand, args[i]); err != nil {
			return nil, err
		}
	}
	return newCase(clock, args)
}

func newNullIf(clock *Clock, args []Expr) (Expr, error) {
	equal, err := clock.compare(syntax.Equal, args[0], args[1])
	if err != nil {
		return nil, err
	}
	return newCase(clock, []Expr{equal, newConstant(args[0].Type(), types.NullValue), args[0]})
}

// newDistinct is <> where that has an answer, and otherwise asks whether just one side is null.
func newDistinct(clock *Clock, args []Expr) (Expr, error) {
	differ, err := clock.compare(syntax.NotEqual, args[0], args[1])
	if err != nil {
		return nil, err
	}
	for i, arg := range args {
		if args[i], err = newIs(arg, types.NullValue); err != nil {
			return nil, err
		}
	}
	oneIsNull, err := newComparison(syntax.NotEqual, args[0], args[1])
	if err != nil {
		return nil, err
	}
	return newCoalesce(clock, []Expr{differ, oneIsNull})
}

// extreme is greatest or least, which pass over nulls.
func extreme(name string, wanted int) func(*Clock, []Expr) (Expr, error) {
	return func(clock *Clock, args []Expr) (Expr, error) {
		args, err := clock.unify(args)
		if err != nil {
			return nil, err
		}
		if err := checkNotNested(args[0]); err != nil {
			return nil, err
		}
		o := newCall(name, args[0].Type(), args)
		o.seesNulls, o.picks = true, true
		o.kernel = func(c *call) error {
			for row := range c.out.Len() {
				best := types.NullValue
				for _, arg := range c.args {
					if v := arg.Value(row); !v.Null && (best.Null || types.Compare(v, best)*wanted > 0) {
						best = v
					}
				}
				c.out.Set(row, best)
			}
			return nil
		}
		return o.build()
	}
}
