package syntax_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"example.com/tablefs/format/types"
	"example.com/tablefs/sqlfilter/syntax"
)

// outline shows how a tree is nested.
func outline(node syntax.Node) string {
	switch n := node.(type) {
	case *syntax.Name:
		return n.Text
	case *syntax.Number:
		return "#" + n.Text
	case *syntax.Logical:
		return fmt.Sprintf("(%s %s %s)", outline(n.Terms[0]), n.Op, outline(n.Terms[1]))
	case *syntax.Comparison:
		return fmt.Sprintf("(%s %s %s)", outline(n.Left), n.Op, outline(n.Right))
	case *syntax.Binary:
		return fmt.Sprintf("(%s %s %s)", outline(n.Left), n.Op, outline(n.Right))
	case *syntax.Not:
		return "not" + outline(n.Operand)
	case *syntax.Is:
		return "is" + outline(n.Operand)
	case *syntax.Signed:
		return "sign(" + outline(n.Operand) + ")"
	case *syntax.Cast:
		return fmt.Sprintf("%s(%s)", n.To, outline(n.Operand))
	}
	return fmt.Sprintf("%T", node)
}

func TestPrecedence(t *testing.T) {
	for text, want := range map[string]string{
		"a or b and not c=d":  "(a OR (b AND not(c = d)))",
		"a-b-c*d%e":           "((a - b) - ((c * d) % e))",
		"a+1!=b is not null":  "notis((a + #1) <> b)",
		"-a::int*-2.5e-3":     "(sign(INT(a)) * #-2.5e-3)",
		"2nd_place<Sepal.Len": "(2nd_place < Sepal.Len)",
		"date>.5":             "(date > #.5)",
	} {
		node, err := syntax.ParseExpr(text)
		if got := outline(node); err != nil || got != want {
			t.Errorf("%s: got %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestRowCounts(t *testing.T) {
	for name, want := range map[string]syntax.Step{
		"limit:0": &syntax.Limit{}, "LIMIT: 10": &syntax.Limit{Rows: 10}, "offset:20": &syntax.Offset{Rows: 20},
		"limit:": nil, "limit:1e3": nil, "limit:99999999999999999999": nil,
	} {
		if got, err := syntax.ParseStep(name); !reflect.DeepEqual(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func parseType(text string) (types.Type, error) {
	statement, err := syntax.ParseStatement("ALTER TABLE t ALTER COLUMN c TYPE " + text)
	if err != nil {
		return types.Type{}, err
	}
	return statement.(*syntax.RetypeColumn).Type, nil
}

func TestParseType(t *testing.T) {
	for text, want := range map[string]types.Type{
		"bigint": types.Of(types.BigInt), "Numeric( 9, 2 )": types.DecimalOf(9, 2), "decimal(38)": types.DecimalOf(38, 0),
		"double precision": types.Of(types.Double), "varchar(10)": {Kind: types.Varchar, Length: 10},
		"char(2)": {Kind: types.Char, Length: 2}, "varchar": types.Of(types.String), "blob": types.Of(types.Binary),
		"array<array<int>>": types.ArrayOf(types.ArrayOf(types.Of(types.Int))), "int[][]": types.ArrayOf(types.ArrayOf(types.Of(types.Int))),
		"map<text,null[]>": types.MapOf(types.Of(types.String), types.ArrayOf(types.Type{})), "struct()": types.StructOf(),
		`struct<"a b": date>`:      types.StructOf(types.Field{Name: "a b", Type: types.Of(types.Date)}),
		"timestamp with time zone": types.Of(types.TimestampTZ),
	} {
		if got, err := parseType(text); err != nil || got != want {
			t.Errorf("%s: got %s, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "uuid", "char(0)", "array", "array<int)", "map<int[],int>", "struct(a int, a int)",
		"int" + strings.Repeat("[]", 33), strings.Repeat("array<", 1e5), "int int", "decimal(39)", "decimal(2,3)", "decimal(265,1)", "decimal(1.5)"} {
		if got, err := parseType(text); err == nil {
			t.Errorf("%s: got %s, want an error", text, got)
		}
	}
}

func TestQuotedTextReadsBack(t *testing.T) {
	for _, text := range []string{"a", "Order", "null", "Cost Total $", `a"b`, "it's", "2016", "a.b", "é", "x'); DROP TABLE t;--", "a\nb", ""} {
		node, err := syntax.ParseExpr(syntax.QuoteName(text))
		if name, ok := node.(*syntax.Name); err != nil || !ok || name.Text != text {
			t.Errorf("name %q: got %v, %v", text, node, err)
		}
		node, err = syntax.ParseExpr(syntax.QuoteString(text))
		if literal, ok := node.(*syntax.String); err != nil || !ok || literal.Text != text {
			t.Errorf("string %q: got %v, %v", text, node, err)
		}
	}
}
