package binding

import (
	"strings"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/function"
	"example.com/tablefs/sqlfilter/syntax"
)

// An INTERVAL is not a type: it exists only as what is added to a date or a timestamp.

func asInterval(n syntax.Node) *syntax.Call {
	switch n := n.(type) {
	case *syntax.Group:
		return asInterval(n.Inner)
	case *syntax.Call:
		if n.Name == syntax.IntervalCall {
			return n
		}
	}
	return nil
}

// bindBinary binds the operators from || to %.
func bindBinary(b Binder, n *syntax.Binary) (sqlfilter.Expr, error) {
	left, right := asInterval(n.Left), asInterval(n.Right)
	switch {
	case right != nil && (n.Op == syntax.Add || n.Op == syntax.Subtract):
		return b.on(n.Left, func(start sqlfilter.Expr) (sqlfilter.Expr, error) { return bindShift(b, start, n.Op, right) })
	case left != nil && n.Op == syntax.Add:
		return b.on(n.Right, func(start sqlfilter.Expr) (sqlfilter.Expr, error) { return bindShift(b, start, n.Op, left) })
	}
	operands, err := bindAll([]syntax.Node{n.Left, n.Right}, b.Expr)
	if err != nil {
		return nil, err
	}
	if n.Op == syntax.Concat {
		return function.NewConcat(operands[0], operands[1])
	}
	return sqlfilter.NewArithmetic(n.Op, operands[0], operands[1])
}

func bindShift(b Binder, start sqlfilter.Expr, op syntax.Op, n *syntax.Call) (sqlfilter.Expr, error) {
	start, err := sqlfilter.AdaptLiteral(start, types.Of(types.Timestamp))
	if err != nil {
		return nil, err
	}
	if t := start.Type(); !t.IsTime() && t.Kind != types.Null {
		return nil, fault.Invalid.Errorf("an INTERVAL needs a date or a timestamp, but %s is a %s", sqlfilter.Enclose(start), t)
	}
	count, unit, spelled, err := bindInterval(b, n)
	if err != nil {
		return nil, err
	}
	z, sign := sqlfilter.Zone{}, 1-2*vector.Bit(op == syntax.Subtract)
	if unit.Months != 0 || unit.Days != 0 {
		z = b.Clock.ZoneOf(start)
	}
	return (&sqlfilter.Operation{
		Node:  sqlfilter.NewNode(types.Of(max(start.Type().Kind, types.Timestamp)), start, count),
		Spell: func() string { return sqlfilter.Enclose(start) + " " + string(op) + " INTERVAL " + spelled },
		Kernel: func(c *sqlfilter.Call) error {
			return c.EachTime(func(row int) int64 {
				return z.Add(sqlfilter.Micros(c.Args[0].Type, c.Args[0].Value(row)), sign*c.Args[1].Ints[row], unit)
			})
		},
	}).Build()
}

// bindInterval returns an INTERVAL as a count of some length, and its spelling.
func bindInterval(b Binder, n *syntax.Call) (count sqlfilter.Expr, unit syntax.Unit, spelled string, err error) {
	name := "second"
	if word, ok := n.Args[len(n.Args)-1].(*syntax.String); ok && len(n.Args) == 2 {
		name = syntax.UnitName(word.Text)
	}
	if quoted, ok := n.Args[0].(*syntax.String); ok {
		text := quoted.Text
		if len(n.Args) == 2 {
			text += " " + name
		}
		if unit, ok = sqlfilter.ParseInterval(text); !ok {
			err = fault.Invalid.Errorf("cannot read %s; write the likes of INTERVAL 3 DAY or INTERVAL '1 year 2 months 03:00:00', "+
				"with a fraction only of hours or less", b.source(n))
		}
		return sqlfilter.NewConstant(types.Of(types.BigInt), types.Value{Int: 1}), unit, syntax.QuoteString(text), err
	}
	if count, err = b.bindAsSQL(n.Args[0]); err != nil {
		return nil, unit, "", err
	}
	if len(n.Args) < 2 || !function.IsWhole(count.Type()) && count.Type().Kind != types.Null {
		return nil, unit, "", fault.Invalid.Errorf("%s needs a whole number and a unit, as in INTERVAL 3 DAY", b.source(n))
	}
	unit, _ = syntax.ParseUnit(name)
	spelled = "(" + count.String() + ") " + strings.ToUpper(name)
	count, err = sqlfilter.NewCast(count, types.Of(types.BigInt), false)
	return count, unit, spelled, err
}
