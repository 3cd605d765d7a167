package query

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/sqlfilter"
)

// explainTree runs the query, and describes its operators and then each scan that ran.
func (e *execution) explainTree(ctx context.Context) ([]string, error) {
	e.trace = new(trace)
	stream, _ := e.result()
	var rows atomic.Int64
	err := e.consume(ctx, stream, func(_, _ int, batch *vector.Batch) error {
		rows.Add(int64(batch.Rows))
		return nil
	})
	if err != nil {
		return nil, err
	}
	lines := appendTree([]string{fault.OneLine("select " + spellAll(plan.AssignedExprs(e.query.Outputs), ", "))}, e.query.Root, "  ")
	for _, scan := range e.trace.scans {
		report, err := scan.report()
		if err != nil {
			return nil, err
		}
		lines = append(append(lines, ""), report...)
	}
	return append(lines, "", fmt.Sprintf("rows returned: %d", rows.Load())), nil
}

func appendTree(lines []string, node plan.Node, indent string) []string {
	if line := describeNode(node); line != "" {
		lines, indent = append(lines, indent+fault.OneLine(line)), indent+"  "
	}
	for _, input := range node.Inputs() {
		lines = appendTree(lines, input, indent)
	}
	return lines
}

// describeNode has no line for a node that only drops columns.
func describeNode(node plan.Node) string {
	switch n := node.(type) {
	case *plan.Scan:
		return fmt.Sprintf("scan %s, version %d", n.Table, n.Snapshot.Version()) + clause(", filter ", spellAll(n.Filters, " AND "))
	case *plan.Values:
		return fmt.Sprintf("values, %d in all", len(n.Rows))
	case *plan.Filter:
		return "filter " + spellAll(n.Conditions, " AND ")
	case *plan.Project:
		return clause("compute ", spellAll(plan.AssignedExprs(n.Compute), ", "))
	case *plan.Aggregate:
		return describeAggregate(n)
	case *plan.Join:
		return describeJoin(n)
	case *plan.Sort:
		return describeSort(n)
	case *plan.Limit:
		if n.Rows == noLimit {
			return fmt.Sprintf("offset %d", n.Offset)
		} else if n.Offset > 0 {
			return fmt.Sprintf("limit %d offset %d", n.Rows, n.Offset)
		}
		return fmt.Sprintf("limit %d", n.Rows)
	}
	return "union all"
}

func describeAggregate(n *plan.Aggregate) string {
	var calls []string
	for _, call := range n.Calls {
		argument := "*"
		if call.Argument != nil {
			argument = call.Argument.String()
		}
		if call.Distinct {
			argument = "DISTINCT " + argument
		}
		calls = append(calls, call.Function+"("+argument+")")
	}
	return "aggregate" + clause(" ", strings.Join(calls, ", ")) + clause(" by ", spellAll(plan.AssignedExprs(n.Keys), ", "))
}

var joinNames = map[plan.JoinKind]string{
	plan.Inner: "inner", plan.Left: "left", plan.Right: "right", plan.Full: "full", plan.Semi: "semi",
	plan.Anti: "anti", plan.Exists: "exists", plan.In: "in", plan.Single: "scalar",
}

func describeJoin(n *plan.Join) string {
	var terms []string
	for _, key := range n.Keys {
		terms = append(terms, key.Left.String()+" = "+key.Right.String())
	}
	if n.Condition != nil {
		terms = append(terms, "("+n.Condition.String()+")")
	}
	held := "second"
	if n.BuildLeft {
		held = "first"
	}
	return joinNames[n.Kind] + " join" + clause(" on ", strings.Join(terms, " AND ")) + ", holding its " + held + " input"
}

func describeSort(n *plan.Sort) string {
	terms := make([]string, len(n.Keys))
	for i, key := range n.Keys {
		if terms[i] = key.Expr.String(); key.Descending {
			terms[i] += " DESC"
		}
		if key.NullsFirst {
			terms[i] += " NULLS FIRST"
		}
	}
	if n.Top > 0 {
		return fmt.Sprintf("top %d by %s", n.Top, strings.Join(terms, ", "))
	}
	return "sort by " + strings.Join(terms, ", ")
}

func clause(lead, text string) string {
	if text == "" {
		return ""
	}
	return lead + text
}

func spellAll(exprs []sqlfilter.Expr, separator string) string {
	spelled := make([]string, len(exprs))
	for i, expr := range exprs {
		if spelled[i] = expr.String(); separator == " AND " && len(exprs) > 1 && len(sqlfilter.Disjuncts(expr)) > 1 {
			spelled[i] = "(" + spelled[i] + ")"
		}
	}
	return strings.Join(spelled, separator)
}
