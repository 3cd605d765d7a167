package bind

import (
	"strings"

	"example.com/tablefs/internal/limits"
	"example.com/tablefs/sqlfilter/syntax"
)

func source(text string, n syntax.Node) string { return text[n.Where().Start:n.Where().End] }

// title names a computed column: calls and operators as DuckDB does, the rest as they were typed.
func title(text string, n syntax.Node) string {
	name := spell(text, n)
	if len(name) > limits.NameBytes {
		return strings.ToValidUTF8(name[:limits.NameBytes-len("...")], "") + "..."
	}
	return name
}

func spell(text string, n syntax.Node) string {
	infix := func(left syntax.Node, op syntax.Op, right syntax.Node) string {
		return "(" + title(text, left) + " " + string(op) + " " + title(text, right) + ")"
	}
	switch n := n.(type) {
	case *syntax.Group:
		return spell(text, n.Inner)
	case *syntax.Binary:
		return infix(n.Left, n.Op, n.Right)
	case *syntax.Comparison:
		return infix(n.Left, n.Op, n.Right)
	case *syntax.String:
		return source(text, n)
	case *syntax.Call:
		if name, ok := spellCall(text, n); ok {
			return name
		}
	}
	return strings.Join(strings.Fields(source(text, n)), " ")
}

func spellCall(text string, n *syntax.Call) (string, bool) {
	if n.Filter != nil || len(n.Args) == 0 {
		return "count_star()", n.Filter == nil && n.Name == "count"
	}
	typed := source(text, n)
	// The parser also makes calls out of forms such as EXTRACT(year FROM day).
	if open := strings.IndexByte(typed, '('); open < 0 || !strings.EqualFold(strings.TrimSpace(typed[:open]), n.Name) {
		return "", false
	}
	arguments := make([]string, len(n.Args))
	for i, argument := range n.Args {
		arguments[i] = title(text, argument)
	}
	if n.Distinct {
		arguments[0] = "DISTINCT " + arguments[0]
	}
	return n.Name + "(" + strings.Join(arguments, ", ") + ")", true
}
