package sqlfilter_test

import (
	"slices"
	"strings"
	"testing"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/sqlfilter"
)

// FuzzPath checks that any path is refused cleanly, or else can be printed and
// evaluated, and keeps its meaning when normalised.
func FuzzPath(f *testing.F) {
	for _, seed := range []string{
		"city=Paris or not id between 1 and 2.5", "id.in.(1, 2)/city.like.P%", `"Cost Total $".gt.5`,
		"select:*,-id%2F2 as h,try_cast(zip as decimal(9,2))/h<-1e0", "name not ilike '%!_a' escape '!'",
		"at<2022-02-28T22:45:00Z and day+qty>date '2024-01-01'", "ref*x::int%qty in (1,null,id) is not true",
		"limit:3/offset:1", "abs(blank)=length(upper(from))", ".git",
	} {
		f.Add(seed)
	}
	table, batch := sample(f)
	f.Fuzz(func(t *testing.T, path string) {
		scope, filters, err := bindPath(table, strings.Split(path, "/")...)
		if err != nil {
			if kind := fault.KindOf(err); kind != fault.Invalid && kind != fault.NotFound {
				t.Fatalf("%v is of kind %q", err, kind)
			}
			return
		}
		var e sqlfilter.Evaluator
		for _, entry := range scope {
			v, err := e.Eval(entry.Expr, batch)
			if err == nil && (v.Len() != batch.Rows || v.Type != entry.Type || !v.Type.Valid()) {
				t.Fatalf("%s gave %d rows of %s", entry.Expr, v.Len(), v.Type)
			}
		}
		for _, filter := range filters {
			want, err := e.Select(t.Context(), filter, batch, nil)
			normal := sqlfilter.ExprOf(sqlfilter.Normalize(filter))
			if err == nil && !slices.Equal(selected(t, normal, batch), want) || normal.String() == "" {
				t.Fatalf("%s and %s differ", filter, normal)
			}
		}
	})
}
