package sqlfilter

import (
	"unicode/utf8"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/sqlfilter/syntax"
)

// patternMatch is LIKE with a constant pattern.
type patternMatch struct {
	operation
	pattern *Pattern
}

func (b *binder) like(n *syntax.Like) (Expr, error) {
	operand, err := b.bind(n.Operand)
	if err != nil {
		return nil, err
	}
	if t := operand.Type(); !t.IsString() && t.Kind != types.Null {
		return nil, fault.Invalid.Errorf("LIKE needs text, but %s is a %s; use %[1]s::string", enclose(operand), t)
	}
	pattern, err := b.comparand(operand, syntax.Equal, n.Pattern)
	switch {
	case err != nil:
		return nil, err
	case !pattern.Type().IsString() && pattern.Type().Kind != types.Null:
		return nil, fault.Invalid.Errorf("a LIKE pattern is text, but %s is a %s", enclose(pattern), pattern.Type())
	case utf8.RuneCountInString(n.Escape) > 1:
		return nil, fault.Invalid.Errorf("ESCAPE takes one character, not %s", syntax.QuoteString(n.Escape))
	}
	return newLike(Unmarked(operand), pattern, n.Escape, n.IgnoreCase)
}

func newLike(operand, pattern Expr, escape string, ignoreCase bool) (Expr, error) {
	keyword, suffix := syntax.Op("LIKE"), ""
	if ignoreCase {
		keyword = "ILIKE"
	}
	if escape != "" {
		suffix = " ESCAPE " + syntax.QuoteString(escape)
	}
	spell := func() string { return infix(operand, keyword, pattern)() + suffix }
	fixed, isFixed := pattern.(*constant)
	if _, isConstant := operand.(*constant); !isFixed || isConstant || alwaysNull(operand) || alwaysNull(pattern) {
		kernel := matchEachPattern(escape, ignoreCase)
		return (&operation{node: newNode(boolean, operand, pattern), kernel: kernel, spell: spell}).build()
	}
	compiled, err := compilePattern(fixed.value.Text, escape, ignoreCase)
	if err != nil {
		return nil, fault.Invalid.Errorf("cannot use %s: %w", spell(), err)
	}
	return &patternMatch{operation{node: newNode(boolean, operand), kernel: compiled.matchAll, spell: spell}, compiled}, nil
}

func (p *Pattern) matchAll(c *call) error {
	for i := range c.out.Ints {
		c.out.Ints[i] = bit(!c.skips(i) && p.Match(c.args[0].Bytes(i)))
	}
	return nil
}

// matchEachPattern is the kernel for patterns that come from a column.
func matchEachPattern(escape string, ignoreCase bool) kernel {
	return func(c *call) error {
		var compiled *Pattern
		var source string
		return c.eachRow(func(i int) (_ types.Value, err error) {
			if text := c.args[1].Bytes(i); compiled == nil || source != string(text) {
				source = string(text)
				if compiled, err = compilePattern(source, escape, ignoreCase); err != nil {
					return types.Value{}, err
				}
			}
			return types.BoolValue(compiled.Match(c.args[0].Bytes(i))), nil
		})
	}
}
