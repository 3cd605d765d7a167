package sqlfilter

import (
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/sqlfilter/predicate"
	"example.com/tablefs/sqlfilter/syntax"
)

// patternMatch is LIKE with a constant pattern.
type patternMatch struct {
	Operation
	pattern *predicate.Pattern
}

func NewLike(operand, pattern Expr, escape string, ignoreCase bool) (Expr, error) {
	keyword, suffix := syntax.Op("LIKE"), ""
	if ignoreCase {
		keyword = "ILIKE"
	}
	if escape != "" {
		suffix = " ESCAPE " + syntax.QuoteString(escape)
	}
	spell := func() string { return Infix(operand, keyword, pattern)() + suffix }
	fixed, isFixed := pattern.(*Constant)
	if _, isConstant := operand.(*Constant); !isFixed || isConstant || alwaysNull(operand) || alwaysNull(pattern) {
		kernel := matchEachPattern(escape, ignoreCase)
		return (&Operation{Node: NewNode(Boolean, operand, pattern), Kernel: kernel, Spell: spell}).Build()
	}
	compiled, err := predicate.CompilePattern(fixed.Value.Text, escape, ignoreCase)
	if err != nil {
		return nil, fault.Invalid.Errorf("cannot use %s: %w", spell(), err)
	}
	return &patternMatch{Operation{Node: NewNode(Boolean, operand), Kernel: matchAll(compiled), Spell: spell}, compiled}, nil
}

func matchAll(p *predicate.Pattern) Kernel {
	return func(c *Call) error {
		for i := range c.Out.Ints {
			c.Out.Ints[i] = vector.Bit(!c.Skips(i) && p.Match(c.Args[0].Bytes(i)))
		}
		return nil
	}
}

// matchEachPattern is the kernel for patterns that come from a column.
func matchEachPattern(escape string, ignoreCase bool) Kernel {
	return func(c *Call) error {
		var compiled *predicate.Pattern
		var source string
		return c.EachRow(func(i int) (_ types.Value, err error) {
			if text := c.Args[1].Bytes(i); compiled == nil || source != string(text) {
				source = string(text)
				if compiled, err = predicate.CompilePattern(source, escape, ignoreCase); err != nil {
					return types.Value{}, err
				}
			}
			return types.BoolValue(compiled.Match(c.Args[0].Bytes(i))), nil
		})
	}
}
