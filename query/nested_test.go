package query_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/tablefs/format"
	"example.com/tablefs/format/formattest"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/query"
	"example.com/tablefs/sqlfilter/syntax"
)

func firstColumn(t *testing.T, plan *query.Plan) (values []types.Value) {
	t.Helper()
	must(t, plan.Batches(t.Context(), func(batch *vector.Batch) error {
		for row := range batch.Rows {
			values = append(values, batch.Columns[0].Value(row))
		}
		return nil
	}))
	return values
}

// stepInto takes a random step into every tree.
func stepInto(random *rand.Rand, t types.Type, trees []formattest.Tree) (string, types.Type, []formattest.Tree) {
	var suffix string
	var find func(formattest.Tree) int
	into := t.Element()
	switch t.Kind {
	case types.Struct:
		i := random.IntN(len(t.Fields()))
		suffix, into = "."+syntax.QuoteName(t.Fields()[i].Name), t.Fields()[i].Type
		find = func(formattest.Tree) int { return i }
	case types.Map:
		key := formattest.Key(random, t.Key())
		suffix = "[" + syntax.QuoteString(types.Text(t.Key(), key)) + "]"
		find = func(tree formattest.Tree) int { return slices.Index(tree.Keys, key) }
	default:
		position := random.IntN(7) - 2
		suffix = fmt.Sprintf("[%d]", position)
		find = func(tree formattest.Tree) int {
			if position < 0 {
				return len(tree.Members) + position
			}
			return position - 1
		}
	}
	members := make([]formattest.Tree, len(trees))
	for row, tree := range trees {
		members[row].Null = true
		if i := find(tree); i >= 0 && i < len(tree.Members) {
			members[row] = tree.Members[i]
		}
	}
	return suffix, into, members
}

func flatten(t types.Type, trees []formattest.Tree) []types.Value {
	values := make([]types.Value, len(trees))
	for i, tree := range trees {
		values[i] = tree.Flat(t)
	}
	return values
}

func TestPartsOfNestedColumnsMatchTheModel(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 1))
		whole, all := formattest.NestedType(random, 3), make([]formattest.Tree, 300)
		for i := range all {
			all[i] = formattest.RandomTree(random, whole)
		}
		schema := types.Schema{{ID: 1, Name: "n", Type: whole}}
		tt := newTable(t, schema, []int64{100 << 10, 64 << 20}[random.IntN(2)])
		tt.load(schema, [][]types.Value{flatten(whole, all)}, 1+random.IntN(300), formattest.Options(random))
		for range 6 {
			path, typ, trees := "", whole, all
			for len(typ.Fields()) > 0 && random.IntN(8) > 0 {
				var suffix string
				suffix, typ, trees = stepInto(random, typ, trees)
				path += suffix
			}
			// The second is computed from the JSON, and the first read from the children.
			for _, base := range []string{"n", fmt.Sprintf("(n::string::%s)", whole)} {
				checkPart(tt, base+path, typ, flatten(typ, trees), flatten(whole, all), random)
			}
		}
	}
}

func checkPart(tt *testTable, part string, t types.Type, parts, wholes []types.Value, random *rand.Rand) {
	filters := map[string]func(types.Value) bool{
		"true":                func(types.Value) bool { return true },
		part + " is null":     func(v types.Value) bool { return v.Null },
		part + " is not null": func(v types.Value) bool { return !v.Null },
	}
	if some := parts[random.IntN(len(parts))]; !some.Null && t.Kind != types.Double {
		literal := syntax.QuoteString(types.Text(t, some))
		filters[part+" = "+literal] = func(v types.Value) bool { return v == some }
		filters[part+" <> "+literal] = func(v types.Value) bool { return !v.Null && v != some }
		if !t.IsNested() && part[0] == 'n' {
			filters[part+".le."+literal] = func(v types.Value) bool { return types.Compare(v, some) <= 0 }
		}
	}
	for filter, passes := range filters {
		for selected, values := range map[string][]types.Value{part: parts, "n": wholes} {
			var want []types.Value
			for row, value := range values {
				if passes(parts[row]) {
					want = append(want, value)
				}
			}
			if got := firstColumn(tt.t, tt.plan(filter, "select:"+selected)); !slices.Equal(got, want) {
				tt.t.Fatalf("%s where %s:\ngot  %v\nwant %v", selected, filter, got, want)
			}
		}
	}
}

// textColumns reads rows of text as columns that are defined as in SQL.
func textColumns(t *testing.T, definitions []string, rows ...[]string) (schema types.Schema, columns [][]types.Value) {
	for i, definition := range definitions {
		name, spelling, _ := strings.Cut(definition, " ")
		statement, err := syntax.ParseStatement("ALTER TABLE t ALTER COLUMN c TYPE " + spelling)
		must(t, err)
		typ := statement.(*syntax.RetypeColumn).Type
		schema, columns = append(schema, types.Column{ID: types.ColumnID(i + 1), Name: name, Type: typ}), append(columns, nil)
		for _, row := range rows {
			value, err := types.Parse(typ, row[i])
			must(t, err)
			columns[i] = append(columns[i], value)
		}
	}
	return schema, columns
}

func TestAFieldPrunesAndSurvivesWidening(t *testing.T) {
	var rows [][]string
	for i := range 1000 {
		rows = append(rows, []string{fmt.Sprintf(`{"id":%d}`, i)})
	}
	old, oldColumns := textColumns(t, []string{"s struct<id int>"}, rows...)
	schema, columns := textColumns(t, []string{"s struct<id decimal(12,1), tags string[]>"}, []string{`{"tags":["x"],"id":5000.5}`})
	tt := newTable(t, schema, 64<<20)
	tt.load(old, oldColumns, 100, format.Options{PageRows: 10})
	tt.load(schema, columns, 100, format.Options{})
	for filter, want := range map[string]string{"s.id.eq.512": `{"id":512.0,"tags":null}`, "s.tags[1]=x": `{"id":5000.5,"tags":["x"]}`} {
		if got := firstColumn(t, tt.plan(filter)); len(got) != 1 || got[0].Text != want {
			t.Errorf("%s: got %v, want %s", filter, got, want)
		}
	}
	explanation, err := tt.plan("s.id=512", "select:s.id").Explain(t.Context())
	must(t, err)
	if !strings.Contains(explanation, "skips 10 of") || !strings.Contains(explanation, "pages read: 1 of") {
		t.Errorf("too much was read:\n%s", explanation)
	}
}

func TestSpellingsOfParts(t *testing.T) {
	schema, columns := textColumns(t,
		[]string{"id int", "s struct<f int, g int, t text, eq struct<x boolean>>", "s.g int", "a int[]", "m map<text,int>", "v varchar(3)", "b binary"},
		[]string{"1", `{"f":1,"g":2,"t":"abc","eq":{"x":true}}`, "3", "[1, 2]", `{"k.eq.":7}`, "abc", `\x00a`})
	tt := newTable(t, schema, 64<<20)
	tt.load(schema, columns, 10, format.Options{})
	for _, filter := range []string{
		"id.gt.0", "s.f.gt.0", "S.F=1", "id=s.f", "id.eq.a[1]", `"s".g=2`, `s."g"=2`, `"s.g"=3`, `s['g']=2`, `s."eq".x`, "a[2].in.2,3", "a=[1,2]",
		"m['k.eq.']=7", "m['k.eq.'].eq.7", "v=(s.t)", "v<>abcd", "v<>s.com", `b=\x00a`, `b<'A'`, `b::text='\x00a'`, "s.t like a%",
		"try_cast(v as char(2)) is null", "('[[5]]'::int[][])[1][1]=5", "a::text[]='[\"1\",\"2\"]'",
	} {
		if got := firstColumn(t, tt.plan(filter)); len(got) != 1 {
			t.Errorf("%s: got %d rows", filter, len(got))
		}
	}
	for filter, want := range map[string]string{
		"s.g=2": `write "s.g" for the column, or "s".g for the part`, "s.eq.x": `write s."eq".x for the field`,
		"v=s.t": "write v='s.t' for the value, or v=(s.t) for the part", "s.z=1": `s has no field "z"`, "m.k=1": "write m['k']",
		"a>[1]": "has no order", "a[id]=1": "write a constant", "a['x']=1": "takes a whole number", "id[1]=1": "only an ARRAY",
		"a=[1.5]": "not the JSON of", "a like x": "LIKE needs text", "length(b)=1": "length(text or array)", "a=v": "cannot compare",
	} {
		if _, err := tt.plan().Step(filter); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", filter, err, want)
		}
	}
}
