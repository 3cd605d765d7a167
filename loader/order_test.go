package loader_test

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/disk"
	"example.com/tablefs/loader"
)

func (t *table) sortedRequest(tb testing.TB, text string) loader.Request {
	request := t.request(sourceOf(text))
	request.Options.RunBytes = 400
	request.Scratch = func() (disk.File, error) { return disk.Unnamed(tb.TempDir()) }
	return request
}

func TestLoadsAreSortedByTheFinalTypes(t *testing.T) {
	numbers := "k,n\n10,1\n9,2\n,3\n100,4\n9,5\n"
	for _, c := range []struct{ properties, text, want string }{
		{"sort_columns=K", numbers, "k|n/9|2/9|5/10|1/100|4/|3"},
		{"sort_columns=k", numbers + "9.5,6\n", "k|n/9.0|2/9.0|5/9.5|6/10.0|1/100.0|4/|3"},
		{"sort_columns=k sort_scope=global_sort", numbers + "x,6\n", "k|n/10|1/100|4/9|2/9|5/x|6/|3"},
		{"sort_columns=k sort_scope=no_sort", numbers, "k|n/10|1/9|2/|3/100|4/9|5"},
		{"sort_columns=k bad_records=ignore", numbers + "1,2,3,4\n2,7\n", "k|n/2|7/9|2/9|5/10|1/100|4/|3"},
		{"sort_columns=k,n", "k,n\n,2\n,1\n", "k|n/|1/|2"},
		{"sort_columns=k", "k,n\n", "k|n"},
		{"sort_columns=z", numbers, `cannot load a.csv: sort_columns names "z", which is not among the columns "k", "n"; correct the property with ALTER TABLE`},
	} {
		tbl := (&table{options: tiny}).set(t, c.properties)
		result, err := loader.Load(context.Background(), tbl.sortedRequest(t, c.text))
		got := fmt.Sprint(err)
		if err == nil {
			tbl.accept(result)
			got = tbl.show(t)
		}
		if got != c.want {
			t.Errorf("%s on %q:\n got %s\nwant %s", c.properties, c.text, got, c.want)
		}
	}
}

func TestBatchesAreBucketedAndSorted(t *testing.T) {
	number, text := types.Of(types.BigInt), types.Of(types.String)
	tbl := (&table{options: tiny}).set(t, "sort_columns=k bucket_columns=s bucket_number=3")
	tbl.schema, tbl.options.BlockBytes = types.Schema{{ID: 1, Name: "k", Type: number}, {ID: 2, Name: "s", Type: text}}, 100
	buckets := format.Buckets{Columns: []format.KeyColumn{{ID: 2, Type: text}}, Count: 3}
	var want [][]string
	result, err := loader.WriteBatches(context.Background(), tbl.sortedRequest(t, ""), func(yield func(*vector.Batch, error) bool) {
		for rows := range 15 {
			k, s := vector.Of(number), vector.Of(text)
			for range rows {
				row := []string{strconv.Itoa(len(want)*37%50 + 10), strings.Repeat("s", len(want)%11+1)}
				k.Append(types.Value{Int: int64(len(want)*37%50 + 10)})
				s.Append(types.Value{Text: row[1]})
				want = append(want, row)
			}
			if !yield(&vector.Batch{Rows: rows, Columns: []*vector.Vector{k, s}}, nil) {
				return
			}
		}
	})
	must(t, err)
	tbl.accept(result)
	bucket := func(row []string) int { return buckets.Of(types.Value{Text: row[1]}) }
	slices.SortStableFunc(want, func(a, b []string) int { return cmp.Or(bucket(a)-bucket(b), cmp.Compare(a[0], b[0])) })
	if got := tbl.rows(t); !reflect.DeepEqual(got, want) {
		t.Fatalf("got %v\nwant %v", got, want)
	}
	for _, written := range result.Files {
		file, err := format.Open("test", written.File, written.Footer, nil)
		must(t, err)
		for blocklet := range file.Blocklets() {
			rows := want[:file.BlockletRows(blocklet)]
			first, last := rows[0], rows[len(rows)-1]
			p, err := file.Placement(blocklet)
			must(t, err)
			if p.Bucket != bucket(first) || p.Bucket != bucket(last) || fmt.Sprint(p.Start[0].Int, p.End[0].Int) != first[0]+" "+last[0] {
				t.Errorf("%v does not describe %v", p, rows)
			}
			want = want[len(rows):]
		}
	}
}
