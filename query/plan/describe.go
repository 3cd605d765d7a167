package plan

import (
	"strings"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/sqlfilter"
)

func clause(lead, text string) string {
	if text == "" {
		return ""
	}
	return lead + text
}

// Spell writes some expressions out.
func Spell(exprs []sqlfilter.Expr, separator string) string {
	spelled := make([]string, len(exprs))
	for i, expr := range exprs {
		if spelled[i] = expr.String(); separator == " AND " && len(exprs) > 1 && len(sqlfilter.Disjuncts(expr)) > 1 {
			spelled[i] = "(" + spelled[i] + ")"
		}
	}
	return strings.Join(spelled, separator)
}

// Describe has a line for a node and each below it, indented from indent on.
func Describe(node Node, indent string) (lines []string) {
	if line := node.String(); line != "" {
		lines, indent = []string{indent + fault.OneLine(line)}, indent+"  "
	}
	for _, input := range node.Inputs() {
		lines = append(lines, Describe(input, indent)...)
	}
	return lines
}
