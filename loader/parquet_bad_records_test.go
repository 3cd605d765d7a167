package loader_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"example.com/tablefs/loader"
)

func TestParquetValuesThatNoTypeHoldsAreBadRecords(t *testing.T) {
	type row struct {
		N    int64    `parquet:"n"`
		At   int64    `parquet:"at,timestamp(nanosecond)"`
		S    string   `parquet:"s,dict"`
		Tags []string `parquet:"tags,list"`
	}
	var file bytes.Buffer
	must(t, parquet.Write(&file, []row{
		{1, 1000, "a", []string{"x"}},
		{2, 1001, "b", nil},
		{3, 2000, "c\xff", nil},
		{4, 3000, "a", []string{"y", "\xfe", "\xfd"}},
		{5, 4000, "e", []string{"z"}},
	}))
	const (
		epoch       = "1970-01-01 00:00:00.00000"
		first, last = "n|at|s|tags/1|" + epoch + `1+00|a|["x"]/`, "5|" + epoch + `4+00|e|["z"]`
	)
	for policy, want := range map[string]struct{ rows, aside string }{
		"ignore": {rows: first + last},
		"force":  {rows: first + "2||b|[]/3|" + epoch + "2+00||[]/4|" + epoch + "3+00|a|/" + last},
		"redirect": {first + last, "n,at,s,tags\n2," + epoch + "1001+00,b,[]\n3," + epoch + "2+00,c\xff,[]\n" +
			"4," + epoch + "3+00,a,\"[\"\"y\"\",\"\"\xfe\"\",\"\"\xfd\"\"]\"\n"},
	} {
		for _, options := range []loader.Options{{}, tiny} {
			got := (&table{options: options}).set(t, "bad_records="+policy)
			aside, err := got.loadAside("a.parquet", file.String())
			must(t, err)
			if rows := got.show(t); rows != want.rows || aside != want.aside || got.last.BadRows != 3 {
				t.Errorf("%s: %d bad\nrows %q\nwant %q\naside %q\nwant  %q", policy, got.last.BadRows, rows, want.rows, aside, want.aside)
			}
			if cause := `line 2, column "at": the timestamp is finer`; !strings.Contains(strings.Join(got.last.Notes, ";"), cause) {
				t.Errorf("%s: the notes %q lack %s", policy, got.last.Notes, cause)
			}
		}
	}
	if _, err := new(table).loadAside("a.parquet", file.String()); err == nil || !strings.Contains(err.Error(), "bad_records") {
		t.Errorf("by default, got %v", err)
	}
}
