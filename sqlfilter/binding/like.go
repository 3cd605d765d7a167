package binding

import (
	"unicode/utf8"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/syntax"
)

func (b *binder) like(n *syntax.Like) (sqlfilter.Expr, error) {
	operand, err := b.bind(n.Operand)
	if err != nil {
		return nil, err
	}
	if t := operand.Type(); !t.IsString() && t.Kind != types.Null {
		return nil, fault.Invalid.Errorf("LIKE needs text, but %s is a %s; use %[1]s::string", sqlfilter.Enclose(operand), t)
	}
	pattern, err := b.comparand(operand, syntax.Equal, n.Pattern)
	switch {
	case err != nil:
		return nil, err
	case !pattern.Type().IsString() && pattern.Type().Kind != types.Null:
		return nil, fault.Invalid.Errorf("a LIKE pattern is text, but %s is a %s", sqlfilter.Enclose(pattern), pattern.Type())
	case utf8.RuneCountInString(n.Escape) > 1:
		return nil, fault.Invalid.Errorf("ESCAPE takes one character, not %s", syntax.QuoteString(n.Escape))
	}
	return sqlfilter.NewLike(sqlfilter.Unmarked(operand), pattern, n.Escape, n.IgnoreCase)
}
