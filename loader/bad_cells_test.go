package loader_test

import (
	"bytes"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"

	"example.com/tablefs/loader"
)

func TestBadRowsOfBinaryFilesBecomeCSV(t *testing.T) {
	type row struct {
		ID int64  `parquet:"id"`
		N  string `parquet:"n"`
		S  string `parquet:"s"`
	}
	rows := []row{{1, "10", "a"}, {2, "lots", "b, c"}, {3, "30", "d"}, {4, "few", "e"}, {5, "50", "f"}}
	var columnar, workbook bytes.Buffer
	must(t, parquet.Write(&columnar, rows))
	book := excelize.NewFile()
	must(t, book.SetSheetRow("Sheet1", "A1", &[]string{"id", "n", "s"}))
	for i, r := range rows {
		must(t, book.SetSheetRow("Sheet1", "A"+string(rune('2'+i)), &[]any{r.ID, r.N, r.S}))
	}
	must(t, book.Write(&workbook))

	for name, content := range map[string]string{"a.parquet": columnar.String(), "a.xlsx": workbook.String()} {
		for policy, want := range map[string]struct{ rows, aside string }{
			"redirect": {"id|n|s/0|0|z/1|10|a/3|30|d/5|50|f", "id,n,s\n2,lots,\"b, c\"\n4,few,e\n"},
			"force":    {"id|n|s/0|0|z/1|10|a/2||b, c/3|30|d/4||e/5|50|f", ""},
		} {
			for _, options := range []loader.Options{tiny, {}} {
				got := (&table{options: options}).set(t, "bad_records="+policy)
				must(t, got.load("id,n,s\n0,0,z\n"))
				aside, err := got.loadAside(name, content)
				if err != nil || aside != want.aside || got.show(t) != want.rows || got.last.BadRows != 2 {
					t.Errorf("%s with %s: set aside %q and loaded %s, %v", name, policy, aside, got.show(t), err)
				}
			}
		}
	}
}
